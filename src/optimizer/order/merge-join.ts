import { isVolatile } from '../../expressions/expression.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { keysOfJoin } from '../join-keys.js';
import { isLean, storedOrderOf } from './known-order.js';

/** A morsel of the right side is held whole, with the end of its last run. */
const LONGEST_RUN = 8192;

/** Every pair that agrees in the merged key is tried, where a hash of all the keys would find fewer. */
const LONGEST_RUN_WITH_MORE_KEYS = 32;

/** If both sides ascend in a key, the rows that match a left row lie together, and at a place that only moves forward. */
export function mergeJoin(node: LogicalOf<'join'>): Logical {
  const { type, left, right, condition } = node;
  if (type === 'full' || isVolatile(condition) || !isLean(right)) return node;
  const keys = keysOfJoin(node);
  const choices = keys.flatMap(({ sides }, key) => {
    const stored = storedOrderOf(left, sides[0]) && storedOrderOf(right, sides[1]);
    return stored && sides[0].type === sides[1].type ? [{ key, ...stored }] : [];
  });
  const best = choices.sort((a, b) => a.longestRun - b.longestRun).at(0);
  if (!best || best.longestRun > (keys.length > 1 ? LONGEST_RUN_WITH_MORE_KEYS : LONGEST_RUN)) return node;
  return { ...node, merges: { key: best.key, column: best.column } };
}

export function isMergeJoin(node: Logical): boolean {
  return node.kind === 'join' && node.merges !== undefined;
}
