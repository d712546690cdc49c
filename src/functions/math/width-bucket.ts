import {
  compareDecimals,
  compareNumbers,
  type Decimal,
  divideToScale,
  multiply,
  standIn,
  subtract,
  whole,
} from '../../types/decimal.js';
import { outOfRange, sqlError } from '../../types/errors.js';
import type { ScalarFunction } from '../scalar-function.js';

/** What differs between the two types. */
interface Arithmetic<T> {
  readonly asDouble: (value: T) => number;
  readonly compare: (a: T, b: T) => number;
  /** How many whole buckets lie between `from` and a value that is within the bounds. */
  readonly bucketsBefore: (value: T, from: T, to: T, count: number) => number;
}

const NUMERIC: Arithmetic<Decimal> = {
  asDouble: standIn,
  compare: compareDecimals,
  bucketsBefore: (value, from, to, count) =>
    Number(divideToScale(multiply(subtract(value, from), whole(count)), subtract(to, from), 0, 'truncate').units),
};

const DOUBLE: Arithmetic<number> = {
  asDouble: (value) => value,
  compare: compareNumbers,
  bucketsBefore(value, from, to, count) {
    const share = Number.isFinite(to - from)
      ? (value - from) / (to - from)
      : (value / 2 - from / 2) / (to / 2 - from / 2);
    return Math.min(Math.trunc(count * share), count - 1);
  },
};

function widthBucket<T>({ asDouble, compare, bucketsBefore }: Arithmetic<T>) {
  const invalid = (message: string) => sqlError('invalid_argument_for_width_bucket_function', message);
  return (value: T, from: T, to: T, count: number): number => {
    if (count <= 0) throw invalid('count must be greater than zero');
    if (Number.isNaN(asDouble(value))) throw invalid('the operand cannot be NaN');
    if (!Number.isFinite(asDouble(from)) || !Number.isFinite(asDouble(to))) throw invalid('the bounds must be finite');
    const direction = compare(to, from);
    if (direction === 0) throw invalid('lower bound cannot equal upper bound');
    if (compare(value, from) * direction < 0) return 0;
    if (compare(value, to) * direction < 0) return bucketsBefore(value, from, to, count) + 1;
    if (count === 2 ** 31 - 1) throw outOfRange('integer');
    return count + 1;
  };
}

export const WIDTH_BUCKET = (['numeric', 'double precision'] as const).map((type): ScalarFunction => ({
  name: 'width_bucket',
  args: [type, type, type, 'integer'],
  returns: 'integer',
  body: type === 'numeric' ? widthBucket(NUMERIC) : widthBucket(DOUBLE),
  summary: 'Which of so many equal buckets between two bounds holds the value; 0 or one more if it is outside.',
}));
