import { type Decimal, divide, isSpecial, multiply, special, subtract, whole, ZERO } from '../../types/decimal.js';
import { type MomentValues, readMoments } from '../accumulators/moments.js';
import { packPair } from '../accumulators/packed-doubles.js';
import type { AggregateFunction, Term, Terms } from '../aggregate-function.js';
import { squareRoot } from '../math/fixed-point.js';
import type { ScalarFunction } from '../scalar-function.js';

const DOUBLE = 'double precision';

interface Spread {
  readonly name: string;
  /** What is taken off the count: 1 for a sample, 0 for a population. */
  readonly correction: 0 | 1;
  readonly isRoot: boolean;
  readonly summary: string;
}

const SPREADS: readonly Spread[] = [
  { name: 'var_samp', correction: 1, isRoot: false, summary: 'The variance of a sample.' },
  { name: 'variance', correction: 1, isRoot: false, summary: 'The same as `var_samp`.' },
  { name: 'var_pop', correction: 0, isRoot: false, summary: 'The variance of a population.' },
  { name: 'stddev_samp', correction: 1, isRoot: true, summary: 'The standard deviation of a sample.' },
  { name: 'stddev', correction: 1, isRoot: true, summary: 'The same as `stddev_samp`.' },
  { name: 'stddev_pop', correction: 0, isRoot: true, summary: 'The standard deviation of a population.' },
];

type Formula = (moments: MomentValues) => number | null;

/** Aggregates of y and x, in that order, over the rows that have both. */
const RELATIONS: readonly [name: string, formula: Formula, summary: string][] = [
  ['covar_pop', ({ n, xy }) => xy / n, 'The covariance of a population.'],
  ['covar_samp', ({ n, xy }) => (n < 2 ? null : xy / (n - 1)), 'The covariance of a sample.'],
  ['corr', ({ xx, yy, xy }) => (xx === 0 || yy === 0 ? null : xy / Math.sqrt(xx * yy)), 'The correlation coefficient.'],
  [
    'regr_slope',
    ({ xx, xy }) => (xx === 0 ? null : xy / xx),
    'The slope of the least-squares line of y, the first argument, on x.',
  ],
  [
    'regr_intercept',
    ({ n, x, y, xx, xy }) => (xx === 0 ? null : (y - (x * xy) / xx) / n),
    'The y of that line where x is 0.',
  ],
  [
    'regr_r2',
    ({ xx, yy, xy }) => (xx === 0 ? null : yy === 0 ? 1 : (xy * xy) / (xx * yy)),
    'The square of the correlation coefficient.',
  ],
  ['regr_avgx', ({ n, x }) => x / n, 'The mean of x, over the rows that have both values.'],
  ['regr_avgy', ({ n, y }) => y / n, 'The mean of y, over the rows that have both values.'],
  ['regr_sxx', ({ xx }) => xx, 'The sum of the squared distances of x from its mean.'],
  ['regr_syy', ({ yy }) => yy, 'The sum of the squared distances of y from its mean.'],
  ['regr_sxy', ({ xy }) => xy, 'The sum of the products of those two distances.'],
];

/** The internal function that turns an aggregate's parts into its value. */
const finalName = (name: string) => `final ${name}`;

function fromMoments(name: string, formula: Formula): ScalarFunction {
  const body = (packed: string) => formula(readMoments(packed));
  return { name: finalName(name), args: ['text'], returns: DOUBLE, nulls: 'result', body };
}

function spreadFinals({ name, correction, isRoot }: Spread): ScalarFunction[] {
  const exact = (count: Decimal, sum: Decimal, squares: Decimal) => {
    const divisor = whole(count.units * (count.units - BigInt(correction)));
    if (divisor.units === 0n) return null;
    if (isSpecial(sum)) return special(NaN);
    const dividend = subtract(multiply(count, squares), multiply(sum, sum));
    if (dividend.units <= 0n) return ZERO;
    const variance = divide(dividend, divisor);
    return isRoot ? squareRoot(variance, variance.scale) : variance;
  };
  const float: Formula = ({ n, xx }) => {
    if (n <= correction) return null;
    return isRoot ? Math.sqrt(xx / (n - correction)) : xx / (n - correction);
  };
  return [
    { name: finalName(name), args: ['bigint', 'numeric', 'numeric'], returns: 'numeric', nulls: 'result', body: exact },
    fromMoments(name, float),
  ];
}

function spreadOverloads({ name, summary }: Spread): AggregateFunction[] {
  const exact = (terms: Terms, value: Term) =>
    terms.call(
      finalName(name),
      terms.part('count', value, 'bigint'),
      terms.part('exact sum', value, 'numeric'),
      terms.part('square sum', value, 'numeric'),
    );
  const float = (terms: Terms, value: Term) =>
    terms.call(finalName(name), terms.part('moments', terms.cast(value, DOUBLE), 'text'));
  return [
    ...(['smallint', 'integer', 'bigint', 'numeric'] as const).map((type) => ({
      name,
      args: [type],
      summary,
      define: exact,
    })),
    ...(['real', DOUBLE] as const).map((type) => ({ name, args: [type], define: float })),
  ];
}

const PAIR: ScalarFunction = { name: 'packed pair', args: [DOUBLE, DOUBLE], returns: 'text', body: packPair };

export const STATISTICS_SCALARS: readonly ScalarFunction[] = [
  PAIR,
  ...SPREADS.flatMap(spreadFinals),
  ...RELATIONS.map(([name, formula]) => fromMoments(name, formula)),
];

export const STATISTICS: readonly AggregateFunction[] = [
  ...SPREADS.flatMap(spreadOverloads),
  ...RELATIONS.map(([name, , summary]): AggregateFunction => ({
    name,
    args: [DOUBLE, DOUBLE],
    summary,
    define: (terms, y, x) => terms.call(finalName(name), terms.part('moments', terms.call(PAIR.name, x, y))),
  })),
  {
    name: 'regr_count',
    args: [DOUBLE, DOUBLE],
    summary: 'The number of rows that have both values.',
    define: (terms, y, x) => terms.part('count', terms.call(PAIR.name, x, y), 'bigint'),
  },
];
