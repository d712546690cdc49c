import { columnsOf, conjuncts, contains, type Expression, logical, sizeOf } from '../expressions/expression.js';
import { filtered, type Logical } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';
import { TYPES } from '../types/sql-type.js';
import { estimate, estimateFilter } from './estimate.js';
import { cannotFail, split } from './predicates.js';

/** Text takes longer to test than numbers. */
function costOf(predicate: Expression): number {
  return sizeOf(predicate) * (contains(predicate, ({ type }) => TYPES[type].storage === 'text') ? 2 : 1);
}

/**
 * A filter tests each conjunct on the rows that passed those before it, so the ones that drop the most rows for their cost
 * go first. Conjuncts that can fail stay last and in their order, where the others still guard them.
 */
export function orderConjuncts(plan: Logical): Logical {
  const node = mapInputs(plan, orderConjuncts);
  if (node.kind !== 'filter' || node.predicate.kind !== 'and') return node;
  const [safe, risky] = split(conjuncts(node.predicate), cannotFail);
  const input = estimate(node.input);
  const byColumns = new Map<string, Expression[]>();
  for (const part of safe) {
    const reads = [...columnsOf([part])].join();
    byColumns.set(reads, [...(byColumns.get(reads) ?? []), part]);
  }
  const ranked = [...byColumns.values()].map((parts) => ({
    parts,
    gain: (1 - estimateFilter(input, parts).rows / input.rows) / costOf(logical('and', parts)),
  }));
  return filtered(node.input, [...ranked.sort((a, b) => b.gain - a.gain).flatMap(({ parts }) => parts), ...risky]);
}
