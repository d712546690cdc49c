import type { TypeName } from '../types/sql-type.js';
import type { AccumulatorKind } from './accumulators/accumulator.js';
import type { ScalarFunction } from './scalar-function.js';

/** One running value of an aggregate: the argument is cast to `input`, and the result has type `output`. */
export interface AggregatePart {
  readonly kind: AccumulatorKind;
  readonly input: TypeName;
  readonly output: TypeName;
}

/** One overload of an aggregate. Its value is that of its only part, or the operator `combine` on its two. */
export interface AggregateFunction {
  readonly name: string;
  readonly args: readonly [TypeName];
  readonly parts: readonly AggregatePart[];
  readonly combine?: string;
}

function simple(name: string, kind: AccumulatorKind, input: TypeName, output = input): AggregateFunction {
  return { name, args: [input], parts: [{ kind, input, output }] };
}

/** Unlike `/` it cannot underflow, and as in PostgreSQL the mean of -0 is 0. */
export const FLOAT_MEAN: ScalarFunction = {
  name: 'float mean',
  args: ['double precision', 'double precision'],
  returns: 'double precision',
  body: (sum: number, count: number) => (sum + 0) / count,
};

function average(type: TypeName, sum: AggregatePart): AggregateFunction {
  const combine = sum.output === 'numeric' ? '/' : FLOAT_MEAN.name;
  return { name: 'avg', args: [type], parts: [sum, { kind: 'count', input: type, output: 'bigint' }], combine };
}

const EXACT = ['smallint', 'integer', 'bigint', 'numeric'] as const;
const FLOATS = ['real', 'double precision'] as const;
const ORDERED = [...EXACT, ...FLOATS, 'text', 'date', 'timestamp', 'timestamptz'] as const;

export const AGGREGATES: readonly AggregateFunction[] = [
  ...[...ORDERED, 'boolean' as const].map((type) => simple('count', 'count', type, 'bigint')),
  ...EXACT.map((type) =>
    simple('sum', 'exact sum', type, type === 'smallint' || type === 'integer' ? 'bigint' : 'numeric'),
  ),
  simple('sum', 'real sum', 'real'),
  simple('sum', 'double sum', 'double precision'),
  ...EXACT.map((type) => average(type, { kind: 'exact sum', input: type, output: 'numeric' })),
  ...FLOATS.map((type) => average(type, { kind: 'double sum', input: 'double precision', output: 'double precision' })),
  // These stand for PostgreSQL's overloads on intervals, which make an untyped argument ambiguous.
  ...['sum', 'avg'].map((name): AggregateFunction => ({ name, args: ['unknown'], parts: [] })),
  ...ORDERED.flatMap((type) => [simple('min', 'min', type), simple('max', 'max', type)]),
  simple('bool_and', 'min', 'boolean'),
  simple('every', 'min', 'boolean'),
  simple('bool_or', 'max', 'boolean'),
];
