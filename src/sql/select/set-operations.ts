import type * as pg from 'libpg-query';
import { type Expression, literal, TRUE } from '../../expressions/expression.js';
import { type Attribute, attributeOf, computed, idsOf, newId, reference, unchanged } from '../../plan/attribute.js';
import {
  type AggregateCall,
  type Branch,
  extended,
  filtered,
  type Logical,
  projected,
  type Query,
} from '../../plan/logical.js';
import { planTooLarge } from '../../plan/traverse.js';
import { sqlError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { distinctRows, groupedBy, stacked } from '../aggregates/grouping.js';
import type { BoundQuery, Recursion, Surroundings } from '../clause.js';
import { required } from '../parse.js';
import { negated } from '../scalars/predicates.js';
import { when } from '../scalars/terms.js';
import { unify } from '../typing/coercion.js';
import { sharedModifiers, withModifiers } from '../typing/modifiers.js';
import { callOperator } from '../typing/overloads.js';
import { forbidRecursion } from '../with/recursion-rules.js';
import { bindSetCall } from './set-calls.js';

type BindSide = (side: pg.SelectStmt | undefined) => BoundQuery;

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

/** The statement, and before it the UNIONs of its own kind down its left side that have no clauses of their own. */
function chainOf(statement: pg.SelectStmt): pg.SelectStmt[] {
  const continues = ({ op, all, sortClause, limitCount, limitOffset, withClause, lockingClause }: pg.SelectStmt) =>
    op === 'SETOP_UNION' &&
    op === statement.op &&
    all === statement.all &&
    !(sortClause ?? limitCount ?? limitOffset ?? withClause ?? lockingClause);
  const chain = [statement];
  for (let left = required(statement.larg); continues(left); left = required(left.larg)) chain.push(left);
  if (chain.length > LIMITS.planNodes) throw planTooLarge();
  return chain.reverse();
}

/** Types are matched two sides at a time, as in PostgreSQL. While they stay the same, a chain is one flat list. */
function bindUnion(bindSide: BindSide, statement: pg.SelectStmt, recursion: Recursion | undefined): Query {
  const { all = false } = statement;
  const chain = chainOf(statement);
  let first = bindSide(chain[0].larg);
  let branches: readonly Branch[] = [];
  for (const link of chain) {
    if (link === statement) recursion?.start(first);
    const second = bindSide(link.rarg);
    const recursive = recursion?.finish(first, second, all);
    if (recursive) return recursive;
    const { plans, columns } = alignSides(first, second, 'UNION');
    const [before, added] = plans.map((plan) => ({ plan, ids: idsOf(columns) }));
    const isFlat = branches.length > 0 && columns.every(({ type }, at) => type === first.columns[at].type);
    branches = [...(isFlat ? branches : [before]), added];
    const rows: Logical = { kind: 'append', columns, branches };
    first = { plan: all ? rows : distinctRows(rows), columns };
  }
  return first;
}

export function bindSetOperation(surroundings: Surroundings, statement: pg.SelectStmt, recursion?: Recursion): Query {
  const { all = false, larg, rarg } = statement;
  const operation = required(statement.op).replace('SETOP_', '');
  const bindSide: BindSide = (side) =>
    surroundings.binding.nested(undefined, () => surroundings.bindSelect(surroundings, required(side)));
  if (operation === 'UNION') return bindUnion(bindSide, statement, recursion);
  const { plans, columns } = alignSides(bindSide(larg), bindSide(rarg), operation);
  for (const plan of plans.slice(all ? 0 : operation === 'EXCEPT' ? 1 : 2)) forbidRecursion(plan, operation);
  return { plan: intersectOrExcept(plans, columns, operation === 'INTERSECT', all), columns };
}
