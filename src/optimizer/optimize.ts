import { type Budgets, fittedTo } from '../plan/budgets.js';
import type { Logical, Query } from '../plan/logical.js';
import type { Plan, PlanNode } from '../plan/physical.js';
import { transformPlans } from '../plan/traverse.js';
import { decorrelate } from './decorrelate/decorrelate.js';
import { groupEarly } from './group-early.js';
import { useIndexes } from './indexes/use-indexes.js';
import { inlineShared } from './inline-shared.js';
import { limitWindows } from './limit-windows.js';
import type { Observer } from './lower/lowered.js';
import { lower } from './lower/lowering.js';
import { narrowComparisons } from './narrow-comparisons.js';
import { orderConjuncts } from './order-conjuncts.js';
import { orderJoins } from './order-joins.js';
import { useKnownOrder } from './order/use-known-order.js';
import { goPartitionwise } from './partitions/go-partitionwise.js';
import { prunePartitions } from './partitions/prune-partitions.js';
import { pushFilters } from './push-filters.js';
import { pushLimits } from './push-limits.js';
import { reduceBuildSides } from './reduce-build-sides.js';
import { useNotNull } from './use-not-null.js';
import { useTopK } from './use-top-k.js';

export type Rule = (plan: Logical, budgets: Budgets) => Logical;

/** In order. Each is optional: a plan gives the same rows without it. None after the use of known order may disturb an order. */
export const RULES: readonly Rule[] = [
  inlineShared,
  narrowComparisons,
  useNotNull,
  pushFilters,
  prunePartitions,
  orderJoins,
  reduceBuildSides,
  groupEarly,
  orderConjuncts,
  pushLimits,
  useTopK,
  limitWindows,
  useIndexes,
  useKnownOrder,
  goPartitionwise,
];

/** Applies a rule to the plan and to each shared plan in it. Only inlining looks at them all together. */
function applyRule(plan: Logical, rule: Rule, budgets: Budgets): Logical {
  return rule === inlineShared ? rule(plan, budgets) : transformPlans(plan, (whole) => rule(whole, budgets));
}

function widthOf(node: PlanNode): number {
  return node.inputs.reduce((most, input) => Math.max(most, widthOf(input)), node.types.length);
}

export function planQuery(query: Query, budgets: Budgets, rules = RULES, observe?: Observer): Plan {
  // An endless recursion under a LIMIT must not be spooled. Early filters leave subqueries fewer bindings.
  const early = [inlineShared, ...rules.filter((rule) => rule === pushFilters)];
  const apply = (before: Logical, rule: Rule) => applyRule(before, rule, budgets);
  const plan = rules.reduce(apply, decorrelate(early.reduce(apply, query.plan)));
  const root = lower({ ...query, plan }, observe);
  return { root, budgets: fittedTo(budgets, widthOf(root)) };
}
