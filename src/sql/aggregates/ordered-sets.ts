import { type Expression, FALSE, literal, logical, TRUE } from '../../expressions/expression.js';
import { CHECKED_FRACTION } from '../../functions/checks.js';
import { attributeOf, computed, reference } from '../../plan/attribute.js';
import { numbering, partitionCount } from '../../plan/window.js';
import { splitArray } from '../../types/array.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';
import { arrayConstructor } from '../scalars/bind-array.js';
import { notDistinct, testNull } from '../scalars/predicates.js';
import { coalesce, when } from '../scalars/terms.js';
import { canCoerce, coerce, unify } from '../typing/coercion.js';
import { callFunction, callOperator } from '../typing/overloads.js';
import { addAggregate, type BoundAggregate, countDistinctRows, onlyIf } from './aggregate-calls.js';
import { Aggregation } from './aggregation.js';

// The aggregates that take WITHIN GROUP, written in terms of windows and plain aggregates, so that they spill as those do.

type OrderedSet = (aggregation: Aggregation, call: BoundAggregate, direct: readonly Expression[]) => Expression;

const ONE = literal(1, 'integer');
const asDouble = (value: Expression) => coerce(value, 'double precision');

function noSuchCall({ name, args, order }: BoundAggregate): Error {
  const types = [...(args ?? []), ...order.map(({ expression }) => expression)].map(({ type }) => type);
  return sqlError('undefined_function', `function ${name}(${types.join(', ')}) does not exist`);
}

function ranked(
  aggregation: Aggregation,
  { order: [{ descending }], filter }: BoundAggregate,
  sorted: Expression,
  byFrequency = false,
) {
  const { feed, collect } = aggregation.feed(['ranked', sorted, descending, filter, byFrequency], () => {
    const value = computed(onlyIf(filter, sorted));
    const [count, frequency] = [partitionCount(attributeOf(value)), partitionCount(attributeOf(value))];
    const ranking = { value, descending, position: numbering('row_number'), count, frequency };
    const order = [
      { expression: reference(frequency), descending: true, nullsFirst: false },
      { expression: reference(value), descending, nullsFirst: false },
    ];
    return { ranking, order: byFrequency ? order : [] };
  });
  const { value, position, count } = feed.ranking;
  return {
    count: asDouble(reference(count)),
    first: (term = reference(value)) => collect('first', term, term.type),
    /** The value at a place among the group's, from 0. */
    at: (place: Expression) =>
      collect(
        'first',
        when(callOperator('=', asDouble(reference(position)), callOperator('+', place, ONE)), reference(value)),
        sorted.type,
      ),
  };
}

/** Applies `percentile` to one fraction, or to each of a constant array. */
function eachFraction(
  aggregation: Aggregation,
  call: BoundAggregate,
  direct: readonly Expression[],
  percentile: (fraction: Expression) => Expression,
): Expression {
  if (direct.length !== 1 || call.order.length !== 1) throw noSuchCall(call);
  const [given] = direct;
  const checked = (fraction: Expression) => percentile(callFunction(CHECKED_FRACTION, [fraction]));
  if (!TYPES[given.type].element) return checked(given);
  const fractions = coerce(given, 'double precision[]');
  if (fractions.kind !== 'literal' || fractions.text === null)
    throw unsupported('an array of fractions that is not a constant');
  const values = splitArray(fractions.text).map((text) =>
    checked(coerce(literal(text, 'unknown'), 'double precision')),
  );
  const { order, filter } = call;
  const present = addAggregate(aggregation, {
    name: 'count',
    args: [order[0].expression],
    distinct: false,
    filter,
    order: [],
  });
  return when(callOperator('>=', present, ONE), arrayConstructor(values));
}

const percentileDisc: OrderedSet = (aggregation, call, direct) =>
  eachFraction(aggregation, call, direct, (fraction) => {
    const { count, at } = ranked(aggregation, call, call.order[0].expression);
    const place = callOperator('-', callFunction('ceil', [callOperator('*', fraction, count)]), ONE);
    return at(when(callOperator('=', fraction, literal(0, 'integer')), fraction, place));
  });

const percentileCont: OrderedSet = (aggregation, call, direct) =>
  eachFraction(aggregation, call, direct, (fraction) => {
    const { expression } = call.order[0];
    if (expression.type !== 'interval' && !canCoerce(expression.type, 'double precision')) throw noSuchCall(call);
    const { count, first, at } = ranked(
      aggregation,
      call,
      expression.type === 'interval' ? expression : asDouble(expression),
    );
    const place = callOperator('*', fraction, callOperator('-', count, ONE));
    const [low, high] = ['floor', 'ceil'].map((name) => at(callFunction(name, [place])));
    const share = first(callOperator('-', place, callFunction('floor', [place])));
    const between = callOperator('+', low, callOperator('*', callOperator('-', high, low), share));
    return when(callOperator('=', share, literal(0, 'integer')), low, between);
  });

const mode: OrderedSet = (aggregation, call, direct) => {
  if (direct.length !== 0 || call.order.length !== 1) throw noSuchCall(call);
  return ranked(aggregation, call, call.order[0].expression, true).first();
};

/** Whether a row sorts before the hypothetical one, or with `orTies` not after it. */
function precedes(call: BoundAggregate, direct: readonly Expression[], orTies: boolean): Expression {
  if (direct.length !== call.order.length) throw noSuchCall(call);
  const sorts = call.order.reduceRight(
    (later: Expression, { expression, descending, nullsFirst }, at) => {
      const [value, other] = unify([expression, direct[at]], 'WITHIN GROUP');
      const before = coalesce(callOperator(descending ? '>' : '<', value, other), testNull(nullsFirst ? value : other));
      return when(notDistinct(value, other), later, before);
    },
    orTies ? TRUE : FALSE,
  );
  return logical('and', [...(call.filter ? [call.filter] : []), sorts]);
}

function countWhere(aggregation: Aggregation, filter: Expression | undefined): Expression {
  return addAggregate(aggregation, { name: 'count', args: null, distinct: false, filter, order: [] });
}

const ORDERED_SETS: Readonly<Record<string, OrderedSet | undefined>> = {
  percentile_disc: percentileDisc,
  percentile_cont: percentileCont,
  mode,
  rank: (aggregation, call, direct) => callOperator('+', countWhere(aggregation, precedes(call, direct, false)), ONE),
  dense_rank(aggregation, call, direct) {
    const values = call.order.map(({ expression }) => expression);
    return callOperator('+', countDistinctRows(aggregation, values, precedes(call, direct, false)), ONE);
  },
  percent_rank(aggregation, call, direct) {
    const [before, all] = [precedes(call, direct, false), call.filter].map((filter) =>
      asDouble(countWhere(aggregation, filter)),
    );
    return when(callOperator('=', all, literal(0, 'integer')), all, callOperator('/', before, all));
  },
  cume_dist(aggregation, call, direct) {
    const [through, all] = [precedes(call, direct, true), call.filter].map((filter) =>
      asDouble(callOperator('+', countWhere(aggregation, filter), ONE)),
    );
    return callOperator('/', through, all);
  },
};

export function isOrderedSet(name: string): boolean {
  return Object.hasOwn(ORDERED_SETS, name);
}

/** The call's `args` are its direct arguments, and its `order` is that of WITHIN GROUP. */
export function addOrderedSet(aggregation: Aggregation, call: BoundAggregate): Expression {
  const define = isOrderedSet(call.name) ? ORDERED_SETS[call.name] : undefined;
  if (!define) throw noSuchCall(call);
  aggregation.oncePerGroup.push(...(call.args ?? []));
  return define(aggregation, call, call.args ?? []);
}
