import { randomUUID } from 'node:crypto';
import type * as pg from 'libpg-query';
import { type Expression, literal, logical, TRUE } from '../../expressions/expression.js';
import { aggregateOverloads, scalarOverloads, setOverloads } from '../../functions/registry.js';
import { UUID_FROM } from '../../functions/system.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { addAggregate, type BoundAggregate, countDistinctRows } from '../aggregates/aggregate-calls.js';
import { Aggregation } from '../aggregates/aggregation.js';
import { addOrderedSet, isOrderedSet } from '../aggregates/ordered-sets.js';
import { isWindowFunction } from '../aggregates/windowing.js';
import { type Clause, enclosing } from '../clause.js';
import { builtInName, refuse } from '../parse.js';
import { directionOf, sortClauses } from '../select/ordering.js';
import { canCoerce, coerce, settled } from '../typing/coercion.js';
import { callFunction } from '../typing/overloads.js';
import { typeNamed } from '../typing/type-names.js';
import { wholeRow } from './bind-column.js';
import type { Binder } from './binder.js';
import { bindArguments } from './json-rows.js';
import { withoutNames } from './named-arguments.js';
import { typeOf } from './type-of.js';

const NO_COLLECTORS = { aggregation: undefined, windowing: undefined, setCalls: undefined, guards: undefined };

const OUTER_AGGREGATE = 'a subquery in an aggregate of an outer query';

/** An aggregate belongs to the nearest query whose columns it reads. */
function aggregationFor(clause: Clause, expressions: readonly Expression[], what: string): Aggregation {
  const read = [...clause.subqueries.columnsRead(expressions)];
  const owner =
    enclosing(clause).find((each) => read.some((id) => each.scope.ids.has(id) || each.aggregation?.has(id))) ?? clause;
  if (owner !== clause && clause.subqueries.areUsedBy(expressions)) {
    throw unsupported(OUTER_AGGREGATE);
  }
  const { aggregation } = owner;
  if (!aggregation) throw sqlError('grouping_error', `${what} are not allowed in ${owner.name}`);
  if (read.some((id) => aggregation.has(id)))
    throw sqlError('grouping_error', 'aggregate function calls cannot be nested');
  return aggregation;
}

/** Whether the expressions read one of these aggregates, or a column of a query inside the one that has them. */
function readsInside(clause: Clause, expressions: readonly Expression[], aggregation: Aggregation): boolean {
  const clauses = enclosing(clause);
  const deeper = clauses.slice(
    0,
    clauses.findIndex((each) => each.aggregation === aggregation),
  );
  if (deeper.length > 0 && clause.subqueries.areUsedBy(expressions)) throw unsupported(OUTER_AGGREGATE);
  return [...clause.subqueries.columnsRead(expressions)].some(
    (id) => aggregation.has(id) || deeper.some((each) => each.scope.ids.has(id) || each.aggregation?.has(id)),
  );
}

/** An aggregate among its arguments is allowed only if it belongs to another query, which is checked later. */
function argumentBinder(binder: Binder): Binder {
  return binder.within({
    ...NO_COLLECTORS,
    name: 'the argument of an aggregate',
    aggregation: binder.clause.aggregation,
  });
}

function bindAggregate(binder: Binder, name: string, node: pg.FuncCall): Expression {
  const filter = node.agg_filter && argumentBinder(binder).condition(node.agg_filter, 'FILTER');
  const inner = argumentBinder(binder).within({ guards: () => (filter && !node.agg_within_group ? [filter] : []) });
  const counted = name === 'count' && node.args?.length === 1 ? rowOf(inner, node.args[0]) : undefined;
  if (counted) return countRows(binder.clause, counted, node.agg_distinct ?? false, filter);
  const { called, args } = bindArguments(inner, name, node);
  const call: BoundAggregate = {
    name: called,
    args: node.agg_star ? null : args,
    distinct: node.agg_distinct ?? false,
    filter,
    order: sortClauses(node.agg_order, !node.agg_within_group).map((item) => ({
      expression: settled(inner.bind(item.node)),
      ...directionOf(item),
    })),
  };
  const aggregated = [
    ...(node.agg_within_group ? [] : (call.args ?? [])),
    ...call.order.map(({ expression }) => expression),
  ];
  const aggregation = aggregationFor(binder.clause, [...aggregated, call.filter ?? TRUE], 'aggregate functions');
  if (!node.agg_within_group && isOrderedSet(name)) {
    throw sqlError('wrong_object_type', `WITHIN GROUP is required for ordered-set aggregate ${name}`);
  }
  if (!node.agg_within_group) return addAggregate(aggregation, call);
  if (readsInside(binder.clause, args, aggregation))
    throw sqlError('grouping_error', 'a direct argument must not hold an aggregate, or a column of a deeper query');
  return addOrderedSet(aggregation, call);
}

/** A row is NULL only if an outer join did not find it, whatever its values. */
interface Row {
  readonly values: readonly Expression[];
  readonly presence?: Expression;
}

function rowOf(binder: Binder, node: pg.Node): Row | undefined {
  if ('RowExpr' in node) return { values: binder.row(node).map(settled) };
  const columns = 'ColumnRef' in node ? wholeRow(binder.clause, node.ColumnRef) : undefined;
  if (!columns?.length || columns[0].isWholeRow) return undefined;
  return { values: columns.map(({ expression }) => expression), presence: columns[0].presence };
}

/** `count(t.*)`, or `count(DISTINCT (a, b))`. */
function countRows(clause: Clause, { values, presence }: Row, distinct: boolean, passes?: Expression): Expression {
  const filter = logical(
    'and',
    [presence, passes].filter((condition) => condition !== undefined),
  );
  const aggregation = aggregationFor(clause, [...values, filter], 'aggregate functions');
  if (distinct) return countDistinctRows(aggregation, values, filter);
  return addAggregate(aggregation, { name: 'count', args: null, distinct: false, filter, order: [] });
}

export function bindGrouping(binder: Binder, node: pg.GroupingFunc): Expression {
  const args = argumentBinder(binder).bindAll(node.args);
  if (args.length > 31) throw sqlError('too_many_arguments', 'GROUPING must have fewer than 32 arguments');
  return aggregationFor(binder.clause, args, 'grouping operations').grouping(args);
}

function bindScalar(binder: Binder, name: string, args: readonly Expression[]): Expression {
  const { name: clauseName, surroundings, setCalls, guards } = binder.clause;
  const { binding } = surroundings;
  if (args.length === 0 && /^(now|(transaction|statement)_timestamp)$/.test(name))
    return literal(binding.circumstances.now, 'timestamptz');
  const random = (): Expression => ({ kind: 'random', type: 'double precision', seed: binding.newSeed() });
  if (args.length === 0 && name === 'random') return random();
  if (args.length === 0 && (name === 'gen_random_uuid' || name === 'uuidv4'))
    return callFunction(UUID_FROM, [literal(randomUUID(), 'text'), random(), random()]);
  if (args.length === 1 && name === 'pg_typeof') return typeOf(args[0]);
  if (args.length === 1 && name === 'age') {
    const today = coerce(literal(binding.circumstances.now, 'timestamptz'), 'date', 'explicit');
    return callFunction(name, [coerce(today, args[0].type === 'timestamp' ? 'timestamp' : 'timestamptz'), args[0]]);
  }
  const type = args.length === 1 && scalarOverloads(name).length === 0 ? typeNamed(name) : undefined;
  if (type && canCoerce(args[0].type, type, 'explicit')) return coerce(args[0], type, 'explicit');
  if (setOverloads(name).length === 0) return callFunction(name, args);
  if (!setCalls || guards?.().length)
    throw unsupported(`a set-returning function in ${setCalls ? 'a conditional expression' : clauseName}`);
  return setCalls.add(name, args);
}

export function bindCall(binder: Binder, written: pg.FuncCall): Expression {
  const name = builtInName(written.funcname);
  const node = withoutNames(name, written);
  const { windowing, name: clauseName } = binder.clause;
  refuse({ VARIADIC: node.func_variadic });
  if (node.over) {
    if (windowing) return windowing.add(name, node);
    const isInAggregate = clauseName === 'the argument of an aggregate';
    throw sqlError(
      isInAggregate ? 'grouping_error' : 'windowing_error',
      `window functions are not allowed in ${clauseName}`,
    );
  }
  if (!node.agg_within_group && isWindowFunction(name)) {
    throw sqlError('wrong_object_type', `window function ${name} requires an OVER clause`);
  }
  if (aggregateOverloads(name).length > 0 || isOrderedSet(name)) return bindAggregate(binder, name, node);
  const result = bindScalar(binder, name, bindArguments(binder, name, node).args);
  if (!(node.agg_star ?? node.agg_distinct ?? node.agg_filter ?? node.agg_order)) return result;
  throw sqlError(
    'wrong_object_type',
    `*, DISTINCT, ORDER BY or FILTER specified, but ${name} is not an aggregate function`,
  );
}
