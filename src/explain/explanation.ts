import { planQuery, RULES } from '../optimizer/optimize.js';
import type { Budgets } from '../plan/budgets.js';
import type { ResultColumn } from '../plan/logical.js';
import type { NodeId, Plan } from '../plan/physical.js';
import type { Explained } from '../sql/statements/bind-query.js';
import type { ExplainOptions } from '../sql/statements/explain-options.js';
import { labelsOf } from './labels.js';
import { type Origin, type Outline, outlineOf } from './outline.js';

/** What an EXPLAIN knows before its query runs. */
export interface Explanation {
  readonly options: ExplainOptions;
  readonly outline: Outline;
  readonly planningMs: number;
}

export function explain(
  { query, options, named }: Explained,
  budgets: Budgets,
): { plan: Plan; explanation: Explanation } {
  const origins = new Map<NodeId, Origin>();
  const start = performance.now();
  const { root } = planQuery(query, budgets, RULES, (logical, lowered) => {
    if (!origins.has(lowered.node.id)) origins.set(lowered.node.id, { logical, ...lowered });
  });
  const planningMs = performance.now() - start;
  const outline = outlineOf(root, origins, labelsOf(query.plan, named), options.verbose);
  return {
    plan: { root, budgets: options.trace ? { ...budgets, batchRows: 1 } : budgets },
    explanation: { options, outline, planningMs },
  };
}

export function reportColumn({ format }: ExplainOptions): ResultColumn {
  return { name: 'QUERY PLAN', type: format };
}

/** The plan that returns the lines of a report. */
export function reportPlan(lines: readonly string[], { format }: ExplainOptions, budgets: Budgets): Plan {
  return { root: { kind: 'Values', id: 1, types: [format], inputs: [], rows: lines.map((line) => [line]) }, budgets };
}
