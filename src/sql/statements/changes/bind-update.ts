import type * as pg from 'libpg-query';
import { computed, reference } from '../../../plan/attribute.js';
import { extended } from '../../../plan/logical.js';
import type { Binding } from '../../binding.js';
import { plainClause, type Relation, type Surroundings } from '../../clause.js';
import { bindFrom } from '../../from/bind-from.js';
import { joinPlans } from '../../from/bind-join.js';
import { required } from '../../parse.js';
import { ExpressionBinder } from '../../scalars/bind-expression.js';
import { Scope } from '../../scope.js';
import { Defaults } from './defaults.js';
import { bindReturning } from './returning.js';
import { queryOfEffects, type RowChange } from './row-change.js';
import { bindSet } from './set-clause.js';
import { bindTarget, surroundingsOf, type Target } from './target.js';

/** The target's rows beside those of FROM or USING, where they pass WHERE. A row may occur more than once. */
function bindMatches(
  surroundings: Surroundings,
  target: Target,
  from: readonly pg.Node[] | undefined,
  where: pg.Node | undefined,
): Relation & { readonly others: Scope } {
  const others = from && bindFrom(surroundings, from);
  const scope = target.scope.beside(others?.scope ?? Scope.EMPTY);
  const clause = plainClause('WHERE', surroundings, scope);
  const pairs = others ? joinPlans('inner', target.plan, others.plan) : target.plan;
  const plan = where ? clause.subqueries.filter(pairs, new ExpressionBinder(clause).filter(where)) : pairs;
  return { plan, scope, others: others?.scope ?? Scope.EMPTY };
}

export function bindUpdate(binding: Binding, statement: pg.UpdateStmt): RowChange {
  const surroundings = surroundingsOf(binding, statement);
  const target = bindTarget(binding, required(statement.relation));
  const { table, row: before } = target;
  const {
    plan: matches,
    scope,
    others,
  } = bindMatches(surroundings, target, statement.fromClause, statement.whereClause);

  const clause = plainClause('UPDATE', surroundings, scope);
  const defaults = new Defaults(binding, table);
  const values = bindSet(new ExpressionBinder(clause), table, statement.targetList, (column) =>
    defaults.ofRows(column),
  );
  const columns = new Map(Array.from(values, ([position, value]) => [position, computed(value)]));
  const after = before.map((value, position) => {
    const column = columns.get(position);
    return column ? reference(column) : value;
  });
  const updated = extended(clause.subqueries.attach(defaults.numbering(matches), [...values.values()]), [
    ...columns.values(),
  ]);
  const changed = { plan: updated, before, after, others };
  const { plan, returned, returning } = bindReturning(surroundings, target, changed, statement.returningClause);
  const query = queryOfEffects(plan, { inserted: after, deleted: target.rowId, returned });
  return { command: 'UPDATE', table, ...query, returning, assigned: [...values.keys()], numbered: defaults.numbered };
}

export function bindDelete(binding: Binding, statement: pg.DeleteStmt): RowChange {
  const surroundings = surroundingsOf(binding, statement);
  const target = bindTarget(binding, required(statement.relation));
  const changed = {
    ...bindMatches(surroundings, target, statement.usingClause, statement.whereClause),
    before: target.row,
  };
  const { plan, returned, returning } = bindReturning(surroundings, target, changed, statement.returningClause);
  const query = queryOfEffects(plan, { deleted: target.rowId, returned });
  return { command: 'DELETE', table: target.table, ...query, returning };
}
