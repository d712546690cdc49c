import type * as pg from 'libpg-query';
import { type Expression, literal, TRUE } from '../../expressions/expression.js';
import { type Computed, idsOf, reference } from '../../plan/attribute.js';
import { extended, filtered, type Logical, projected } from '../../plan/logical.js';
import { withinLimits } from '../../plan/traverse.js';
import { numbering } from '../../plan/window.js';
import { limitError, sqlError, unsupported } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { Aggregation, overGroups } from '../aggregates/aggregation.js';
import { distinctRows, groupingSets } from '../aggregates/grouping.js';
import { keyDependents } from '../aggregates/key-dependents.js';
import { Windowing } from '../aggregates/windowing.js';
import { Binding } from '../binding.js';
import { type BoundQuery, plainClause, type Relation, type SelectOptions, type Surroundings } from '../clause.js';
import { bindFrom } from '../from/bind-from.js';
import { relationOf } from '../from/relations.js';
import { locationOf, refuse, required } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { Scope } from '../scope.js';
import { Subqueries } from '../subqueries/subqueries.js';
import { modifiersOf } from '../typing/modifiers.js';
import { callOperator } from '../typing/overloads.js';
import { bindWith } from '../with/bind-with.js';
import { checkAggregated } from '../with/recursion-rules.js';
import { sortAndLimit } from './bind-limit.js';
import { bindValues } from './bind-values.js';
import { directionOf, keyValues, sortClauses, sortedBy, type SortItem, windowOver } from './ordering.js';
import { SelectList } from './select-list.js';
import { SetCalls } from './set-calls.js';
import { bindSetOperation } from './set-operations.js';

function expressionsOf(columns: readonly Computed[]): Expression[] {
  return columns.map(({ expression }) => expression);
}

/** The first row in order for each combination of the keys. */
function distinctOn(input: Logical, keys: readonly Computed[], order: readonly (SortItem & { id: number })[]): Logical {
  const isKey = ({ id }: { id: number }) => keys.some((key) => key.id === id);
  const leading = order.findIndex((item) => !isKey(item));
  if (leading >= 0 && new Set(idsOf(order.slice(0, leading))).size < new Set(keys).size) {
    throw sqlError(
      'invalid_column_reference',
      'SELECT DISTINCT ON expressions must match initial ORDER BY expressions',
    );
  }
  const position = numbering('row_number');
  const within = order.filter((item) => !isKey(item));
  const numbered = windowOver(input, keys.map(reference), within, [position]);
  return filtered(numbered, [callOperator('=', reference(position), literal(1, 'integer'))]);
}

/** One SELECT from its select list on. Its clauses are all bound first, and then planned in SQL's order of evaluation. */
class Select {
  private readonly subqueries = new Subqueries();
  private readonly aggregation = new Aggregation();
  private readonly setCalls = new SetCalls();
  private readonly windowing: Windowing;
  private readonly binder: ExpressionBinder;
  readonly list: SelectList;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly scope: Scope,
    private readonly statement: pg.SelectStmt,
  ) {
    const { subqueries, aggregation, setCalls } = this;
    const clause = { name: 'SELECT', surroundings, scope, subqueries, aggregation };
    this.windowing = new Windowing(statement.windowClause ?? [], (node, name) =>
      new ExpressionBinder({ ...clause, name }).bind(node),
    );
    this.binder = new ExpressionBinder({ ...clause, setCalls, windowing: this.windowing });
    this.list = new SelectList(this.binder);
  }

  plan(input: Logical): Logical {
    const { list, statement, subqueries } = this;
    const order = sortClauses(statement.sortClause).map((item) => {
      const column = list.column(required(item.node), 'ORDER BY');
      return { id: column.id, expression: reference(column), ...directionOf(item) };
    });
    const distinct = statement.distinctClause?.filter((node) => Object.keys(node).length > 0).flatMap(keyValues);
    if (list.hidden.length > 0 && statement.larg) throw unsupported('an expression in the ORDER BY of a set operation');
    if (list.hidden.length > 0 && distinct?.length === 0) {
      throw sqlError(
        'invalid_column_reference',
        'for SELECT DISTINCT, ORDER BY expressions must appear in select list',
      );
    }
    const keys = distinct?.map((node) => list.column(node, 'DISTINCT ON'));
    const { rows, results } = this.prepare(input, [...list.targets, ...list.hidden]);
    const withSubqueries = (plan: Logical, columns: readonly Computed[]) =>
      subqueries.attach(plan, expressionsOf(columns));
    const limited = (plan: Logical) => sortAndLimit(this.surroundings, this.scope, statement, plan, order);

    // As in PostgreSQL, a subquery that no key needs runs only for the rows that LIMIT keeps.
    const mayWait = ({ id, expression }: Computed) => !idsOf(order).includes(id) && subqueries.areUsedBy([expression]);
    if (statement.limitCount && !keys && results.some(mayWait)) {
      const first = results.filter((column) => !mayWait(column));
      const later = results.filter(mayWait);
      const kept = limited(extended(withSubqueries(rows, first), first));
      return sortedBy(extended(withSubqueries(kept, later), later), order);
    }
    const plan = projected(withSubqueries(rows, results), results);
    if (!keys) return limited(plan);
    return limited(keys.length > 0 ? distinctOn(plan, keys, order) : distinctRows(plan));
  }

  /** Groups, filters the groups, and runs the windows and set functions. The results are the columns over those rows. */
  private prepare(input: Logical, columns: readonly Computed[]): { rows: Logical; results: Computed[] } {
    const { list, statement, subqueries, aggregation, windowing, setCalls, scope } = this;
    const havingBinder = this.binder.within({ name: 'HAVING', windowing: undefined, setCalls: undefined });
    const having = statement.havingClause && havingBinder.filter(statement.havingClause);
    const sets = groupingSets(statement, (node) => list.groupKey(node));

    let plan = input;
    let adapt = (expression: Expression) => expression;
    if (having || statement.groupClause || !aggregation.isEmpty) {
      if (!aggregation.isEmpty) checkAggregated(input, scope);
      const direct = [...subqueries.columnsRead(aggregation.oncePerGroup)];
      if (sets.length > 1) {
        refuse({
          'a column as the direct argument of an aggregate over grouping sets': direct.some((id) => scope.ids.has(id)),
          'one value as two keys of grouping sets': list.repeatsKey,
        });
      }
      const reads = [...expressionsOf(list.keys), ...aggregation.reads];
      const later = [
        ...expressionsOf([...columns, ...windowing.inputs]),
        ...setCalls.argsOutside(reads),
        having ?? TRUE,
      ];
      const dependents = keyDependents(this.binder.clause, aggregation, sets, [...later, ...aggregation.oncePerGroup]);
      plan = aggregation.plan(subqueries.attach(setCalls.attach(plan, reads, subqueries), reads), list.keys, sets);
      adapt = (expression) => overGroups(expression, [...list.keys, ...dependents], scope);
      aggregation.oncePerGroup.forEach(adapt);
      subqueries.redirect(later, scope.ids, adapt);
      if (having) plan = subqueries.filter(plan, adapt(having));
    }
    const adapted = (items: readonly Computed[]) =>
      items.map(({ id, expression }) => ({ id, expression: adapt(expression) }));
    const [inputs, results] = [adapted(windowing.inputs), adapted(columns)];
    plan = windowing.plan(extended(subqueries.attach(plan, expressionsOf(inputs)), inputs));
    plan = setCalls.attach(plan, expressionsOf(results), subqueries, adapt);
    return { rows: plan, results };
  }
}

function bindSource(
  surroundings: Surroundings,
  statement: pg.SelectStmt,
  { assign, recursion }: SelectOptions,
): Relation {
  if (statement.valuesLists) return bindValues(surroundings, statement.valuesLists, assign);
  if (statement.larg) return relationOf(bindSetOperation(surroundings, statement, recursion));
  const { plan, scope } = bindFrom(surroundings, statement.fromClause);
  if (!statement.whereClause) return { plan, scope };
  const clause = plainClause('WHERE', surroundings, scope);
  return { plan: clause.subqueries.filter(plan, new ExpressionBinder(clause).filter(statement.whereClause)), scope };
}

export function bindSelect(outside: Surroundings, statement: pg.SelectStmt, options: SelectOptions = {}): BoundQuery {
  refuse({ 'SELECT INTO': statement.intoClause, 'FOR UPDATE or FOR SHARE': statement.lockingClause });
  const surroundings = statement.withClause ? bindWith(outside, statement.withClause) : outside;
  const { plan, scope } = bindSource(surroundings, statement, options);
  const select = new Select(surroundings, scope, statement);
  const { list } = select;
  if (statement.valuesLists ?? statement.larg) list.addColumns(scope.columns);
  for (const node of statement.targetList ?? []) {
    if ('ResTarget' in node)
      surroundings.binding.nested(locationOf(node), () => list.addTarget(node.ResTarget, options.assign));
    if (list.targets.length > LIMITS.columns) {
      throw limitError('too_many_columns', `a query may have at most ${LIMITS.columns} columns`);
    }
  }
  return {
    plan: withinLimits(select.plan(plan)),
    columns: list.targets.map(({ id, name, expression }) => ({
      id,
      name,
      type: expression.type,
      modifiers: modifiersOf(expression),
    })),
    untyped: list.targets.map(({ untyped }) => untyped),
  };
}

/** The surroundings of a statement's own query. */
export function outermost(binding: Binding): Surroundings {
  return { binding, namedQuery: () => undefined, bindSelect };
}
