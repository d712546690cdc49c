import { conjuncts, type Expression, logical, readsOnly } from '../expressions/expression.js';
import { type Logical, outputIds } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';
import { estimateRows } from './estimate.js';
import { joinKey } from './join-keys.js';

function isInnerJoin(node: Logical): node is Extract<Logical, { kind: 'join' }> {
  return node.kind === 'join' && node.type === 'inner';
}

function flatten(node: Logical, predicates: Expression[]): Logical[] {
  if (!isInnerJoin(node)) return [orderJoins(node)];
  const inputs = [...flatten(node.left, predicates), ...flatten(node.right, predicates)];
  predicates.push(...conjuncts(node.condition));
  return inputs;
}

/**
 * Inner joins commute and associate, so a group of them may run in any order. The largest input streams, and the others
 * become hash tables: next is the smallest that an equality ties to those so far, so no cross product is made needlessly.
 */
export function orderJoins(node: Logical): Logical {
  if (!isInnerJoin(node)) return mapInputs(node, orderJoins);
  let predicates: Expression[] = [];
  const [largest, ...rest] = flatten(node, predicates)
    .map((plan) => ({ plan, ids: outputIds(plan), rows: estimateRows(plan) }))
    .sort((a, b) => b.rows - a.rows);
  let { plan } = largest;
  const joined = largest.ids;
  while (rest.length > 0) {
    const tied = rest.findLastIndex(({ ids }) => predicates.some((predicate) => joinKey(predicate, joined, ids)));
    const [next] = rest.splice(tied, 1);
    for (const id of next.ids) joined.add(id);
    const ready = predicates.filter((predicate) => readsOnly(predicate, joined));
    predicates = predicates.filter((predicate) => !ready.includes(predicate));
    plan = { kind: 'join', type: 'inner', left: plan, right: next.plan, condition: logical('and', ready) };
  }
  return plan;
}
