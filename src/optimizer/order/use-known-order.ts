import type { Logical } from '../../plan/logical.js';
import { mapInputs } from '../../plan/traverse.js';
import { dropSort, dropWindowSort } from './drop-sort.js';
import { mergeJoin } from './merge-join.js';
import { streamAggregate } from './stream-aggregate.js';

function improved(node: Logical): Logical {
  if (node.kind === 'sort') return dropSort(node);
  if (node.kind === 'window') return dropWindowSort(node);
  if (node.kind === 'aggregate') return streamAggregate(node);
  return node.kind === 'join' ? mergeJoin(node) : node;
}

const results = new WeakMap<Logical, Logical>();

/**
 * Three rules in one pass, since each keeps an order that the others can use above it. It must be the last: any other
 * could disturb an order that it relies on. They may call it, to see what will become of a plan.
 */
export function useKnownOrder(plan: Logical): Logical {
  const result = results.get(plan) ?? improved(mapInputs(plan, useKnownOrder));
  results.set(plan, result).set(result, result);
  return result;
}
