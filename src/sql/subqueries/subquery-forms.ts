import { call, type Expression, isNull, literal, logical, substitute, TRUE } from '../../expressions/expression.js';
import type { AccumulatorKind } from '../../functions/accumulators/accumulator.js';
import { AT_MOST_ONE } from '../../functions/checks.js';
import { isComparison } from '../../functions/comparison.js';
import { computed, newId, reference } from '../../plan/attribute.js';
import {
  type AggregateCall,
  extended,
  filtered,
  type Logical,
  ONE_ROW,
  type Query,
  share,
} from '../../plan/logical.js';
import { callsRandom, freeColumns } from '../../plan/traverse.js';
import { unsupported } from '../../types/errors.js';
import { type TypeName, TYPES } from '../../types/sql-type.js';
import { isTrueTest, testNull } from '../scalars/predicates.js';
import { coalesce, expandAggregate, when } from '../scalars/terms.js';
import { callOperator } from '../typing/overloads.js';
import { Subqueries } from './subqueries.js';

// Each kind of subquery expression, in terms of plans that give one row and of tests for a row.

/** Where a subquery is used. `guard` is the condition under which its value is wanted. */
export interface SubqueryUse {
  readonly subqueries: Subqueries;
  readonly guard: Expression | undefined;
}

const NULL = literal(null, 'boolean');

function hasExactlyOneRow(plan: Logical): boolean {
  if (plan.kind === 'project') return hasExactlyOneRow(plan.input);
  return plan.kind === 'aggregate' ? plan.keys.length === 0 : plan.kind === 'values' && plan.rows.length === 1;
}

/** Aggregates over all of a subquery's rows. */
function summarize<T>(
  { subqueries, guard }: SubqueryUse,
  input: Logical,
  define: (collect: (kind: AccumulatorKind, argument: Expression | null, type: TypeName) => Expression) => T,
): T {
  const aggregates: AggregateCall[] = [];
  const result = define((kind, argument, type) =>
    reference(aggregates[aggregates.push({ id: newId(), kind, argument, type }) - 1]),
  );
  subqueries.beside({ kind: 'aggregate', input, keys: [], aggregates }, guard);
  return result;
}

/** The values of a subquery's only row, or NULLs. A second row is an error only where a value is used. */
export function onlyRow(use: SubqueryUse, { plan, columns }: Query): Expression[] {
  const values = columns.map(reference);
  // A select list that the guard alone keeps from failing is left to the expression around it.
  if (plan.kind === 'project' && hasExactlyOneRow(plan.input) && !callsRandom(plan)) {
    if (plan.input === ONE_ROW || (use.guard && freeColumns(plan.input).size === 0)) {
      if (plan.input !== ONE_ROW) use.subqueries.beside(plan.input, use.guard);
      const list = new Map(plan.columns.map(({ id, expression }) => [id, expression]));
      return values.map((value) => substitute(value, list));
    }
  }
  if (hasExactlyOneRow(plan) || (plan.kind === 'limit' && plan.count === 1)) {
    use.subqueries.beside(plan, use.guard);
    return values;
  }
  return summarize(use, plan, (collect) => {
    const isSingle = call(AT_MOST_ONE, collect('count', null, 'bigint'));
    return values.map((value) => when(isSingle, collect('first', value, value.type)));
  });
}

export function rowsAsArray(use: SubqueryUse, { plan, columns }: Query): Expression {
  if (TYPES[columns[0].type].element) throw unsupported('an array of more than one dimension');
  const array = summarize(use, plan, (collect) => expandAggregate('array_agg', [reference(columns[0])], collect));
  return coalesce(array, literal('{}', 'unknown'));
}

/** The plan without what cannot change whether it has a row. */
function skeleton(plan: Logical): Logical {
  const isIdle =
    plan.kind === 'project' ||
    plan.kind === 'sort' ||
    plan.kind === 'window' ||
    (plan.kind === 'aggregate' && plan.keys.length > 0) ||
    (plan.kind === 'limit' && plan.offset === 0 && plan.count !== 0);
  if (isIdle) return skeleton(plan.input);
  return plan.kind === 'apply' && plan.type === 'mark' ? skeleton(plan.left) : plan;
}

export function hasRows({ subqueries, guard }: SubqueryUse, { plan }: Query): Expression {
  const rows = skeleton(plan);
  const first: Logical = freeColumns(rows).size > 0 ? rows : { kind: 'limit', input: rows, offset: 0, count: 1 };
  return subqueries.exists(first, TRUE, guard);
}

/** The ends of the subquery's values that settle whether a comparison holds for any of them. */
const DECISIVE: Readonly<Record<string, readonly ('min' | 'max')[] | undefined>> = {
  '<': ['max'],
  '<=': ['max'],
  '>': ['min'],
  '>=': ['min'],
  '<>': ['min', 'max'],
};

/**
 * Whether `test`, which compares `values` with the subquery's columns, holds for any row. If it holds for none but is
 * NULL for some, so is the answer. A WHERE clause drops that part unless it is under a NOT.
 */
export function holdsForAny(
  use: SubqueryUse,
  query: Query,
  values: readonly Expression[],
  test: Expression,
): Expression {
  const { subqueries, guard } = use;
  // A correlated plan has a cheaper way to run than once for all its readers.
  const rows = freeColumns(query.plan).size > 0 && !callsRandom(query.plan) ? query.plan : share(query.plan);
  const columns = query.columns.map(reference);
  const orNull = (holds: Expression, ...unknown: Expression[]) =>
    logical('or', [holds, logical('and', [logical('or', unknown), NULL])]);

  if (test.kind !== 'call' || !isComparison(test.name)) {
    const anyNull = (parts: readonly Expression[]) => logical('or', parts.map(testNull));
    const flag = computed(TRUE);
    const ifNullValue = logical('and', [call('=', anyNull(values), reference(flag)), isNull(test)]);
    if (values.length === 1)
      return orNull(subqueries.exists(rows, test, guard), subqueries.exists(rows, isNull(test), guard));
    return orNull(
      subqueries.exists(rows, test, guard),
      subqueries.exists(filtered(rows, [anyNull(columns)]), isNull(test), guard),
      subqueries.exists(extended(rows, [flag]), ifNullValue, guard),
    );
  }

  const {
    name,
    args: [value, member],
  } = test;
  const ends = DECISIVE[name];
  const found = ends ? undefined : subqueries.exists(rows, test, guard);
  return summarize(use, rows, (collect) => {
    const [all, present] = [null, member].map((argument) => collect('count', argument, 'bigint'));
    const atEnds = (ends ?? []).map((end) => isTrueTest(call(name, value, collect(end, member, member.type))));
    const hasAny = callOperator('>', all, literal(0, 'integer'));
    return orNull(found ?? logical('or', atEnds), call('>', all, present), logical('and', [testNull(value), hasAny]));
  });
}
