import { explain, reportColumn, reportPlan } from '../explain/explanation.js';
import { planReport } from '../explain/plan-report.js';
import { withUniqueNames } from '../formats/result-format.js';
import { planQuery } from '../optimizer/optimize.js';
import type { Budgets } from '../plan/budgets.js';
import type { Circumstances, Parameter } from '../sql/binding.js';
import { bindRequest } from '../sql/statements/bind-query.js';
import type { Snapshot } from '../storage/snapshot.js';
import { outlineOfView } from '../views/explain-view.js';
import type { Definition } from './stored-forms.js';

/** The part of a cursor's definition that its SQL decides. An EXPLAIN that runs nothing is a list of values. */
export function planRequest(
  sql: string,
  parameters: readonly Parameter[],
  snapshot: Snapshot,
  budgets: Budgets,
  circumstances: Circumstances,
): Pick<Definition, 'plan' | 'columns' | 'explanation'> {
  const bound = bindRequest(sql, parameters, snapshot, circumstances);
  if (!('options' in bound)) return { plan: planQuery(bound, budgets), columns: withUniqueNames(bound.columns) };
  const { options } = bound;
  const columns = [reportColumn(options)];
  if ('view' in bound) {
    const explanation = {
      options: { ...options, summary: false },
      outline: outlineOfView(bound.view, snapshot),
      planningMs: 0,
    };
    return { plan: reportPlan(planReport(explanation), options, budgets), columns };
  }
  const explained = explain(bound, budgets);
  if (options.analyze || options.trace) return { ...explained, columns };
  return { plan: reportPlan(planReport(explained.explanation), options, budgets), columns };
}
