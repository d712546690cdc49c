import { type TypeName, TYPES } from '../../types/sql-type.js';
import type { AccumulatorKind } from '../accumulators/accumulator.js';
import type { AggregateFunction } from '../aggregate-function.js';
import type { ScalarFunction } from '../scalar-function.js';

function simple(name: string, kind: AccumulatorKind, input: TypeName, output = input): AggregateFunction {
  return { name, args: [input], summary: SUMMARIES[name], define: (terms, value) => terms.part(kind, value, output) };
}

/** Unlike `/` it cannot underflow, and as in PostgreSQL the mean of -0 is 0. */
export const FLOAT_MEAN: ScalarFunction = {
  name: 'float mean',
  args: ['double precision', 'double precision'],
  returns: 'double precision',
  body: (sum: number, count: number) => (sum + 0) / count,
};

function exactMean(type: TypeName): AggregateFunction {
  return {
    name: 'avg',
    args: [type],
    summary: SUMMARIES.avg,
    define: (terms, value) =>
      terms.call('/', terms.part('exact sum', value, 'numeric'), terms.part('count', value, 'bigint')),
  };
}

function floatMean(type: TypeName): AggregateFunction {
  return {
    name: 'avg',
    args: [type],
    define: (terms, value) =>
      terms.call(
        FLOAT_MEAN.name,
        terms.part('double sum', terms.cast(value, 'double precision')),
        terms.part('count', value, 'bigint'),
      ),
  };
}

const EVERY_TYPE = (Object.keys(TYPES) as TypeName[]).filter((type) => type !== 'unknown');
const EXACT = ['smallint', 'integer', 'bigint', 'numeric'] as const;
const FLOATS = ['real', 'double precision'] as const;
const ORDERED = [...EXACT, ...FLOATS, 'text', 'date', 'timestamp', 'timestamptz'] as const;

const SUMMARIES: Readonly<Record<string, string>> = {
  count: 'The number of values that are not NULL, or as `count(*)` of rows.',
  any_value: 'One of the values that are not NULL.',
  sum: 'The sum.',
  avg: 'The mean.',
  min: 'The least value.',
  max: 'The greatest value.',
  bool_and: 'Whether all the values are true.',
  every: 'The same as `bool_and`.',
  bool_or: 'Whether any value is true.',
  bit_and: 'The bitwise AND of the values.',
  bit_or: 'The bitwise OR of the values.',
  bit_xor: 'The bitwise exclusive OR of the values.',
};

export const BASIC_AGGREGATES: readonly AggregateFunction[] = [
  ...EVERY_TYPE.map((type) => simple('count', 'count', type, 'bigint')),
  ...EVERY_TYPE.map((type) => simple('any_value', 'first', type)),
  ...EXACT.map((type) =>
    simple('sum', 'exact sum', type, type === 'smallint' || type === 'integer' ? 'bigint' : 'numeric'),
  ),
  simple('sum', 'real sum', 'real'),
  simple('sum', 'double sum', 'double precision'),
  ...EXACT.map(exactMean),
  ...FLOATS.map(floatMean),
  ...ORDERED.flatMap((type) => [simple('min', 'min', type), simple('max', 'max', type)]),
  simple('bool_and', 'min', 'boolean'),
  simple('every', 'min', 'boolean'),
  simple('bool_or', 'max', 'boolean'),
  ...(['and', 'or', 'xor'] as const).flatMap((operation) =>
    (['smallint', 'integer', 'bigint'] as const).map((type) => simple(`bit_${operation}`, `bit ${operation}`, type)),
  ),
];
