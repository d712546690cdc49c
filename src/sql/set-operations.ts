import type * as pg from 'libpg-query';
import { type Expression, literal, TRUE } from '../expressions/expression.js';
import { type Attribute, attributeOf, computed, newId, reference, unchanged } from '../plan/attribute.js';
import { type AggregateCall, extended, filtered, type Logical, projected, type Query } from '../plan/logical.js';
import { sqlError } from '../types/errors.js';
import type { BoundQuery, Recursion, Surroundings } from './clause.js';
import { unify } from './coercion.js';
import { distinctRows, groupedBy, stacked } from './grouping.js';
import { sharedModifiers, withModifiers } from './modifiers.js';
import { callOperator } from './overloads.js';
import { required } from './parse.js';
import { negated } from './predicates.js';
import { bindSetCall } from './set-calls.js';
import { when } from './terms.js';

function valuesOf({ columns, untyped }: BoundQuery): Expression[] {
  return columns.map((column, at) => untyped?.[at] ?? withModifiers(reference(column), column.modifiers));
}

/** The two sides with common types, both under the same new ids. */
export function alignSides(
  first: BoundQuery,
  second: BoundQuery,
  operation: string,
): { plans: Logical[]; columns: Query['columns'] } {
  if (first.columns.length !== second.columns.length) {
    throw sqlError('syntax_error', `each ${operation} query must have the same number of columns`);
  }
  const [a, b] = [valuesOf(first), valuesOf(second)];
  const pairs = a.map((value, at) => unify([value, b[at]], operation));
  const columns = first.columns.map(({ name }, at) => ({
    id: newId(),
    name,
    type: pairs[at][0].type,
    modifiers: sharedModifiers(pairs[at]),
  }));
  const plans = [first, second].map(({ plan }, side) =>
    projected(
      plan,
      columns.map(({ id }, at) => ({ id, expression: pairs[at][side] })),
    ),
  );
  return { plans, columns };
}

/** Counts each distinct row on each side, and returns it as often as the counts say. */
function intersectOrExcept(
  plans: readonly Logical[],
  columns: readonly Attribute[],
  intersects: boolean,
  all: boolean,
): Logical {
  const flags = plans.map(() => computed(TRUE));
  const counts = flags.map((flag): AggregateCall => ({
    id: newId(),
    type: 'bigint',
    kind: 'count',
    argument: reference(flag),
  }));
  const rows = stacked(
    plans.map((plan, side) => extended(plan, [flags[side]])),
    [...columns, ...flags.map(attributeOf)],
  );
  const groups = groupedBy(rows, columns.map(unchanged), counts);
  const [left, right] = counts.map(reference);
  const one = literal(1, 'integer');
  const isIn = (count: Expression) => callOperator('>=', count, one);
  if (!all) return filtered(groups, [isIn(left), negated(isIn(right), !intersects)]);
  const times = intersects ? when(callOperator('<', left, right), left, right) : callOperator('-', left, right);
  return {
    kind: 'expand',
    input: groups,
    calls: [bindSetCall('generate_series', [one, times]).call],
    ordinality: newId(),
  };
}

export function bindSetOperation(surroundings: Surroundings, statement: pg.SelectStmt, recursion?: Recursion): Query {
  const { all = false, larg, rarg } = statement;
  const operation = required(statement.op).replace('SETOP_', '');
  const bindSide = (side: pg.SelectStmt | undefined) =>
    surroundings.binding.nested(undefined, () => surroundings.bindSelect(surroundings, required(side)));
  const first = bindSide(larg);
  if (operation === 'UNION') recursion?.start(first);
  const second = bindSide(rarg);
  const recursive = recursion?.finish(first, second, all);
  if (recursive) return recursive;
  const { plans, columns } = alignSides(first, second, operation);
  if (operation !== 'UNION')
    return { plan: intersectOrExcept(plans, columns, operation === 'INTERSECT', all), columns };
  const rows = stacked(plans, columns);
  return { plan: all ? rows : distinctRows(rows), columns };
}
