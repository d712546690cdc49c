import type { Budgets } from '../plan/budgets.js';
import type { Logical, Query } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import { transformPlans } from '../plan/traverse.js';
import { decorrelate } from './decorrelate/decorrelate.js';
import { groupEarly } from './group-early.js';
import { inlineShared } from './inline-shared.js';
import { limitWindows } from './limit-windows.js';
import type { Observer } from './lower/lowered.js';
import { lower } from './lower/lowering.js';
import { narrowComparisons } from './narrow-comparisons.js';
import { orderConjuncts } from './order-conjuncts.js';
import { useKnownOrder } from './order/use-known-order.js';
import { orderJoins } from './order-joins.js';
import { pushFilters } from './push-filters.js';
import { pushLimits } from './push-limits.js';
import { reduceBuildSides } from './reduce-build-sides.js';
import { useNotNull } from './use-not-null.js';
import { useTopK } from './use-top-k.js';

export type Rule = (plan: Logical) => Logical;

/** In order. Each is optional: a plan gives the same rows without it. The use of known order stays last. */
export const RULES: readonly Rule[] = [
  inlineShared,
  narrowComparisons,
  useNotNull,
  pushFilters,
  orderJoins,
  reduceBuildSides,
  groupEarly,
  orderConjuncts,
  pushLimits,
  useTopK,
  limitWindows,
  useKnownOrder,
];

/** Applies a rule to the plan and to each shared plan in it. Only inlining looks at them all together. */
function applyRule(plan: Logical, rule: Rule): Logical {
  return rule === inlineShared ? rule(plan) : transformPlans(plan, rule);
}

export function planQuery(query: Query, budgets: Budgets, rules = RULES, observe?: Observer): Plan {
  // An endless recursion under a LIMIT must not be spooled. Early filters leave subqueries fewer bindings.
  const early = [inlineShared, ...rules.filter((rule) => rule === pushFilters)];
  const plan = rules.reduce(applyRule, decorrelate(early.reduce(applyRule, query.plan)));
  return { root: lower({ ...query, plan }, observe), budgets };
}
