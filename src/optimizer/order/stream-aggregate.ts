import { isVolatile } from '../../expressions/expression.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { expressionsOf } from '../../plan/traverse.js';
import { isLean, storedOrderOf } from './known-order.js';

/** All rows with one value of the key are held at once. Longer runs leave few groups, which a hash table serves well. */
const LONGEST_RUN = { lean: 8192, other: 64 };

/** A group's rows agree in every key, so if one key ascends, a group ends no later than its run of that key. */
export function streamAggregate(node: LogicalOf<'aggregate'>): Logical {
  if (node.aggregates.some(({ kind }) => kind === 'concatenation') || expressionsOf(node).some(isVolatile)) return node;
  const choices = node.keys.flatMap(({ expression }, key) => {
    const stored = storedOrderOf(node.input, expression);
    return stored ? [{ key, ...stored }] : [];
  });
  const best = choices.sort((a, b) => a.longestRun - b.longestRun).at(0);
  if (!best || best.longestRun > LONGEST_RUN[isLean(node) ? 'lean' : 'other']) return node;
  return { ...node, streams: { key: best.key, column: best.column } };
}
