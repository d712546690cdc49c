import { isVolatile } from '../../expressions/expression.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { expressionsOf } from '../../plan/traverse.js';
import { checkOrder } from './known-order.js';

/** The same rows from last to first, if a scan can give them so. */
function reversed(node: Logical): Logical | undefined {
  if (node.kind === 'scan') return { ...node, backward: node.backward ? undefined : true };
  if ((node.kind !== 'filter' && node.kind !== 'project') || expressionsOf(node).some(isVolatile)) return undefined;
  const input = reversed(node.input);
  return input && { ...node, input };
}

function withWindowsSorting(node: Logical): Logical {
  if (!('input' in node) || node.kind === 'aggregate') return node;
  const input = withWindowsSorting(node.input);
  return node.kind === 'window' ? { ...node, input, mustSort: true } : { ...node, input };
}

/**
 * A sort keeps ties in their order, so it changes nothing in rows that are in order already. Rows in the opposite order
 * need only be read backward, provided that there are no ties.
 */
export function dropSort(node: LogicalOf<'sort'>): Logical {
  const isOrdered = checkOrder(node.input, node.keys) !== 'unknown';
  const input = isOrdered ? withWindowsSorting(node.input) : reversed(node.input);
  if (!input || (!isOrdered && checkOrder(input, node.keys) !== 'unique')) return node;
  return node.top === undefined ? input : { kind: 'limit', input, offset: 0, count: node.top };
}
