import { isVolatile } from '../../expressions/expression.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { isWhole } from '../../types/sql-type.js';
import { estimate, estimateJoin } from '../estimate.js';
import { type JoinKey, keysOfJoin } from '../join-keys.js';
import { isLean, storedOrderOf } from './known-order.js';

/** A morsel of the right side is held whole, with the end of its last run. */
const LONGEST_RUN = 8192;

/** Every pair that agrees in the merged key is tried, where a hash of all the keys would find fewer. */
const LONGEST_RUN_WITH_MORE_KEYS = 32;

/** A sieve pays if it leaves less than this share of a side that has at least so many rows. */
const SIFTED = { share: 0.25, rows: 100_000 };

/** Whether a hash table of the smaller side would sift out most of the larger, which is faster than merging it. */
function isBetterSifted({ type, left, right }: LogicalOf<'join'>, key: JoinKey): boolean {
  const sides = [estimate(left), estimate(right)];
  const large = Number(sides[1].rows > sides[0].rows);
  const keepsLarge = large === 0 && type !== 'inner' && type !== 'semi';
  if (keepsLarge || key.nullSafe || !isWhole(key.sides[0].type) || sides[large].rows < SIFTED.rows) return false;
  const turned: JoinKey = { ...key, sides: [key.sides[large], key.sides[1 - large]] };
  return estimateJoin('semi', sides[large], sides[1 - large], [turned], []).rows < sides[large].rows * SIFTED.share;
}

/** If both sides ascend in a key, the rows that match a left row lie together, and at a place that only moves forward. */
export function mergeJoin(node: LogicalOf<'join'>): Logical {
  const { type, left, right, condition } = node;
  if (node.lookup || type === 'full' || isVolatile(condition) || !isLean(right)) return node;
  const keys = keysOfJoin(node);
  const choices = keys.flatMap(({ sides }, key) => {
    const stored = storedOrderOf(left, sides[0]) && storedOrderOf(right, sides[1]);
    return stored && sides[0].type === sides[1].type ? [{ key, ...stored }] : [];
  });
  const best = choices.sort((a, b) => a.longestRun - b.longestRun).at(0);
  if (!best || best.longestRun > (keys.length > 1 ? LONGEST_RUN_WITH_MORE_KEYS : LONGEST_RUN)) return node;
  if (isBetterSifted(node, keys[best.key])) return node;
  return { ...node, merges: { key: best.key, column: best.column } };
}

export function isMergeJoin(node: Logical): boolean {
  return node.kind === 'join' && node.merges !== undefined;
}
