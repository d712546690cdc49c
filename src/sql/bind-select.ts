import type * as pg from 'libpg-query';
import { columnRef, columnsOf, type Expression, expressionKey } from '../expressions/expression.js';
import { evaluateConstant } from '../expressions/kernel.js';
import { type Computed, newId, type Ordering } from '../plan/attribute.js';
import type { Logical, Query } from '../plan/logical.js';
import type { Decimal } from '../types/decimal.js';
import { limitError, quoted, sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { Aggregation } from './aggregation.js';
import { ExpressionBinder } from './bind-expression.js';
import { FromBinder } from './bind-from.js';
import { type Assignment, bindValues } from './bind-values.js';
import type { Binding } from './binding.js';
import { coerceArgument, settled } from './coercion.js';
import { defaultColumnName } from './column-names.js';
import { modifiersOf } from './modifiers.js';
import { locationOf, namesOf, refuse, required } from './parse.js';
import { Scope, splitReference } from './scope.js';

interface Target extends Computed {
  readonly name: string;
}

function refuseUnsupported(statement: pg.SelectStmt): void {
  refuse({
    WITH: statement.withClause,
    'UNION, INTERSECT or EXCEPT': statement.larg,
    WINDOW: statement.windowClause,
    'SELECT INTO': statement.intoClause,
    'FOR UPDATE or FOR SHARE': statement.lockingClause,
    'DISTINCT ON': statement.distinctClause?.some((node) => Object.keys(node).length > 0),
    'WITH TIES': statement.limitOption === 'LIMIT_OPTION_WITH_TIES',
  });
}

/** Binds the clauses of one SELECT that come after FROM and WHERE. */
class SelectList {
  readonly targets: Target[] = [];
  /** What ORDER BY needs besides the targets. */
  readonly hidden: Computed[] = [];
  readonly aggregation: Aggregation;
  readonly binder: ExpressionBinder;

  constructor(
    private readonly binding: Binding,
    private readonly scope: Scope,
  ) {
    this.aggregation = new Aggregation(binding);
    this.binder = new ExpressionBinder(binding, scope, 'SELECT', this.aggregation);
  }

  addStar(table?: string): void {
    for (const { name, expression } of this.scope.star(table)) this.targets.push({ id: newId(), name, expression });
  }

  addTarget({ name, val }: pg.ResTarget, assign?: Assignment): void {
    const node = required(val);
    const fields = 'ColumnRef' in node ? (node.ColumnRef.fields ?? []) : [];
    if (fields.some((field) => 'A_Star' in field)) {
      if (this.scope === Scope.EMPTY) throw sqlError('syntax_error', 'SELECT * with no tables specified is not valid');
      return this.addStar(splitReference(namesOf(fields)).table);
    }
    const bound = this.binder.bind(node);
    const expression = assign && bound.type === 'unknown' ? assign(bound, this.targets.length) : settled(bound);
    this.targets.push({ id: newId(), name: name ?? defaultColumnName(node), expression });
  }

  /** The target that an item of GROUP BY or ORDER BY names or numbers. In GROUP BY, an input column's name wins. */
  private referenced(node: pg.Node, clause: 'GROUP BY' | 'ORDER BY'): Target | undefined {
    if ('A_Const' in node) {
      if (!node.A_Const.ival) throw sqlError('syntax_error', `non-integer constant in ${clause}`);
      const position = node.A_Const.ival.ival ?? 0;
      if (position >= 1 && position <= this.targets.length) return this.targets[position - 1];
      throw sqlError('invalid_column_reference', `${clause} position ${position} is not in select list`);
    }
    const names = 'ColumnRef' in node ? namesOf(node.ColumnRef.fields) : [];
    if (names.length !== 1 || (clause === 'GROUP BY' && this.scope.has(names[0]))) return undefined;
    const named = this.targets.filter(({ name }) => name === names[0]);
    if (new Set(named.map(({ expression }) => expressionKey(expression))).size <= 1) return named.at(0);
    throw sqlError('ambiguous_column', `${clause} ${quoted(names[0])} is ambiguous`);
  }

  groupKey(node: pg.Node): Computed {
    const binder = new ExpressionBinder(this.binding, this.scope, 'GROUP BY');
    const expression = this.referenced(node, 'GROUP BY')?.expression ?? settled(binder.bind(node));
    if ([...columnsOf([expression])].some((id) => this.aggregation.has(id))) {
      throw sqlError('grouping_error', 'aggregate functions are not allowed in GROUP BY');
    }
    return { id: newId(), expression };
  }

  ordering({ node, sortby_dir: direction, sortby_nulls: nulls }: pg.SortBy): Ordering {
    refuse({ 'ORDER BY ... USING': direction === 'SORTBY_USING' });
    const item = required(node);
    const { id } = this.binding.nested(
      locationOf(item),
      () => this.referenced(item, 'ORDER BY') ?? this.sortColumn(item),
    );
    const descending = direction === 'SORTBY_DESC';
    return {
      id,
      descending,
      nullsFirst: nulls === 'SORTBY_NULLS_DEFAULT' ? descending : nulls === 'SORTBY_NULLS_FIRST',
    };
  }

  private sortColumn(node: pg.Node): Computed {
    const expression = settled(this.binder.bind(node));
    const key = expressionKey(expression);
    const existing = [...this.targets, ...this.hidden].find((column) => expressionKey(column.expression) === key);
    if (existing) return existing;
    const column = { id: newId(), expression };
    this.hidden.push(column);
    return column;
  }
}

/** The value of LIMIT or OFFSET. */
function rowCount(
  binding: Binding,
  scope: Scope,
  node: pg.Node | undefined,
  clause: 'LIMIT' | 'OFFSET',
): number | null {
  if (!node) return null;
  return binding.nested(locationOf(node), () => {
    const expression = new ExpressionBinder(binding, scope, clause).bind(node);
    if (columnsOf([expression]).size > 0) {
      throw sqlError('invalid_column_reference', `argument of ${clause} must not contain variables`);
    }
    const value = evaluateConstant(coerceArgument(expression, 'bigint', clause)) as Decimal | null;
    if (value === null) return null;
    if (value.units >= 0n) return Math.min(Number(value.units), LIMITS.rowPosition);
    const condition =
      clause === 'LIMIT' ? 'invalid_row_count_in_limit_clause' : 'invalid_row_count_in_result_offset_clause';
    throw sqlError(condition, `${clause} must not be negative`);
  });
}

/** Groups by every column. The columns keep their ids, and the ones below get new ids. */
function distinct(binding: Binding, input: Logical, columns: readonly Computed[]): Logical {
  const inner = columns.map(({ expression }) => ({ id: newId(), expression }));
  const keys = columns.map(({ id, expression }, at) => ({ id, expression: columnRef(inner[at].id, expression.type) }));
  return { kind: 'aggregate', input: { kind: 'project', input, columns: inner }, keys, aggregates: [] };
}

/** With `assign`, the query feeds an INSERT, whose columns give untyped literals their types. */
export function bindSelect(binding: Binding, statement: pg.SelectStmt, assign?: Assignment): Query {
  refuseUnsupported(statement);
  const { valuesLists, whereClause, havingClause, groupClause = [] } = statement;
  const from = new FromBinder(binding, (subquery) => bindSelect(binding, subquery));
  const relation = valuesLists ? bindValues(binding, valuesLists, assign) : from.bind(statement.fromClause);
  const { scope } = relation;
  let { plan } = relation;
  if (whereClause) {
    plan = {
      kind: 'filter',
      input: plan,
      predicate: new ExpressionBinder(binding, scope, 'WHERE').condition(whereClause),
    };
  }

  const list = new SelectList(binding, scope);
  if (valuesLists) list.addStar();
  for (const node of statement.targetList ?? []) {
    if ('ResTarget' in node) binding.nested(locationOf(node), () => list.addTarget(node.ResTarget, assign));
    if (list.targets.length > LIMITS.columns)
      throw limitError('too_many_columns', `a query may have at most ${LIMITS.columns} columns`);
  }
  const order = (statement.sortClause ?? []).flatMap((node) => ('SortBy' in node ? [list.ordering(node.SortBy)] : []));
  const having = havingClause && list.binder.condition(havingClause, 'HAVING');
  const keys = groupClause.map((node) => binding.nested(locationOf(node), () => list.groupKey(node)));

  let columns: Computed[] = [...list.targets, ...list.hidden];
  if (having || keys.length > 0 || !list.aggregation.isEmpty) {
    const overGroups = (expression: Expression) => list.aggregation.overGroups(expression, keys, scope);
    plan = list.aggregation.plan(plan, keys);
    if (having) plan = { kind: 'filter', input: plan, predicate: overGroups(having) };
    columns = columns.map(({ id, expression }) => ({ id, expression: overGroups(expression) }));
  }
  if (statement.distinctClause && list.hidden.length > 0) {
    throw sqlError('invalid_column_reference', 'for SELECT DISTINCT, ORDER BY expressions must appear in select list');
  }
  plan = statement.distinctClause ? distinct(binding, plan, columns) : { kind: 'project', input: plan, columns };
  if (order.length > 0) plan = { kind: 'sort', input: plan, keys: order };

  const count = rowCount(binding, scope, statement.limitCount, 'LIMIT');
  const offset = rowCount(binding, scope, statement.limitOffset, 'OFFSET') ?? 0;
  if (count !== null || offset > 0) plan = { kind: 'limit', input: plan, offset, count };
  return {
    plan,
    columns: list.targets.map(({ id, name, expression }) => ({
      id,
      name,
      type: expression.type,
      modifiers: modifiersOf(expression),
    })),
  };
}
