import type * as pg from 'libpg-query';
import { type Expression, literal } from '../../../expressions/expression.js';
import type { Logical, ResultColumn } from '../../../plan/logical.js';
import { limitError } from '../../../types/errors.js';
import { LIMITS } from '../../../types/limits.js';
import { plainClause, type Surroundings } from '../../clause.js';
import { locationOf, refuse } from '../../parse.js';
import { ExpressionBinder } from '../../scalars/bind-expression.js';
import { when } from '../../scalars/terms.js';
import { Scope } from '../../scope.js';
import { SelectList } from '../../select/select-list.js';
import { rowScope, type Target } from './target.js';

/** The changed rows, as RETURNING sees them. */
export interface ChangedRows {
  readonly plan: Logical;
  readonly before?: readonly Expression[];
  readonly after?: readonly Expression[];
  /** The items of FROM or USING. */
  readonly others?: Scope;
  /** Holds for the rows that are changed, if not all are. */
  readonly guard?: Expression;
}

export interface Returning {
  readonly plan: Logical;
  readonly returned?: readonly Expression[];
  readonly returning?: readonly ResultColumn[];
}

export function bindReturning(
  surroundings: Surroundings,
  { table, name }: Target,
  { plan, before, after, others = Scope.EMPTY, guard }: ChangedRows,
  node: pg.ReturningClause | undefined,
): Returning {
  if (!node) return { plan };
  refuse({ 'RETURNING WITH': node.options });
  const nulls = table.columns.map(({ type }) => literal(null, type.name));
  let scope = rowScope(table, name, after ?? before ?? nulls).beside(others);
  for (const [version, row = nulls] of Object.entries({ old: before, new: after }))
    if (!scope.tables.includes(version)) scope = scope.beside(rowScope(table, version, row, true));

  const clause = { ...plainClause('RETURNING', surroundings, scope), guards: guard && (() => [guard]) };
  const list = new SelectList(new ExpressionBinder(clause));
  for (const item of node.exprs ?? []) {
    if ('ResTarget' in item) surroundings.binding.nested(locationOf(item), () => list.addTarget(item.ResTarget));
    if (list.targets.length > LIMITS.columns)
      throw limitError('too_many_columns', `RETURNING may have at most ${LIMITS.columns} columns`);
  }
  const returned = list.targets.map(({ expression }) => (guard ? when(guard, expression) : expression));
  return {
    plan: clause.subqueries.attach(plan, returned),
    returned,
    returning: list.targets.map((target) => ({ name: target.name, type: target.expression.type })),
  };
}
