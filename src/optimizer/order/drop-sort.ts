import { isVolatile } from '../../expressions/expression.js';
import type { Ordering } from '../../plan/attribute.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { expressionsOf } from '../../plan/traverse.js';
import { sortKeysOf } from '../../plan/window.js';
import { checkOrder } from './known-order.js';

/** The same rows from last to first, if a scan can give them so. */
function reversed(node: Logical): Logical | undefined {
  if (node.kind === 'scan') return { ...node, backward: node.backward ? undefined : true };
  if ((node.kind !== 'filter' && node.kind !== 'project') || expressionsOf(node).some(isVolatile)) return undefined;
  const input = reversed(node.input);
  return input && { ...node, input };
}

function withWindowsSorting(node: Logical): Logical {
  if (node.kind === 'join' && node.lookup) return { ...node, left: withWindowsSorting(node.left) };
  if (!('input' in node) || node.kind === 'aggregate') return node;
  const input = withWindowsSorting(node.input);
  return node.kind === 'window' && !node.isPresorted ? { ...node, input, mustSort: true } : { ...node, input };
}

/**
 * The input as a sort would leave it, if that takes no sort. A sort keeps ties in their order, so it changes nothing in
 * rows that are in order already. Rows in the opposite order need only be read backward, provided that none tie.
 */
function alreadySorted(input: Logical, keys: readonly Ordering[]): Logical | undefined {
  if (checkOrder(input, keys) !== 'unknown') return withWindowsSorting(input);
  const backward = reversed(input);
  return backward && checkOrder(backward, keys) === 'unique' ? backward : undefined;
}

export function dropSort(node: LogicalOf<'sort'>): Logical {
  const input = alreadySorted(node.input, node.keys);
  if (!input) return node;
  return node.top === undefined ? input : { kind: 'limit', input, offset: 0, count: node.top };
}

/** A window that needs only the first rows of each partition keeps its TopK, which spills far fewer. */
export function dropWindowSort(node: LogicalOf<'window'>): Logical {
  const input = node.top === undefined && alreadySorted(node.input, sortKeysOf(node));
  return input ? { ...node, input, isPresorted: true } : node;
}
