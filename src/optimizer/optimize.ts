import type { Budgets } from '../plan/budgets.js';
import type { Logical, Query } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import { lower } from './lower/lowering.js';
import { orderJoins } from './order-joins.js';
import { pushFilters } from './push-filters.js';
import { useTopK } from './use-top-k.js';

export type Rule = (plan: Logical) => Logical;

/** In order. Each is optional: a plan gives the same rows without it. */
export const RULES: readonly Rule[] = [pushFilters, orderJoins, useTopK];

export function planQuery(query: Query, budgets: Budgets, rules = RULES): Plan {
  return { root: lower({ ...query, plan: rules.reduce((plan, rule) => rule(plan), query.plan) }), budgets };
}
