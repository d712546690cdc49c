import { js } from '../codegen/code.js';
import { isInfiniteTimestamp } from '../types/datetime.js';
import { add, compareDecimals, type Decimal, isSpecial, special, whole, ZERO } from '../types/decimal.js';
import { sqlError } from '../types/errors.js';
import { infinitySign, intervalFields, intervalSpan } from '../types/interval.js';
import { COLUMN_TYPES, type ElementType, type TypeName } from '../types/sql-type.js';
import type { FunctionGroup } from './function-group.js';
import { polymorphic } from './polymorphic.js';
import { type ScalarFunction, whenNarrow } from './scalar-function.js';
import type { Placeholder } from './signature.js';
import type { WindowFunction } from './window-function.js';

function ranking(name: string, returns: TypeName, summary: string, ...args: TypeName[]): WindowFunction {
  return { name, args, returns, summary };
}

/** A function that returns its first argument, of any type, as it is in another row. */
function fetching(name: string, args: readonly (TypeName | Placeholder)[], summary?: string): WindowFunction[] {
  return polymorphic({ name, args, summary }, (returns) => ({ returns }), COLUMN_TYPES as readonly ElementType[]);
}

function shifting(name: string, direction: string): WindowFunction[] {
  const summary = `The value so many rows ${direction} in the partition, one by default; past its edge, the third argument or NULL.`;
  return [
    ...fetching(name, ['anyelement']),
    ...fetching(name, ['anyelement', 'integer']),
    ...fetching(name, ['anycompatible', 'integer', 'anycompatible'], summary),
  ];
}

export const WINDOW_FUNCTIONS: readonly WindowFunction[] = [
  ranking('row_number', 'bigint', "The row's place in its partition, from 1."),
  ranking('rank', 'bigint', "The row number of the row's first peer, so that ties leave gaps."),
  ranking('dense_rank', 'bigint', "The place of the row's peer group in its partition, from 1."),
  ranking('percent_rank', 'double precision', "The share of the partition's other rows that sort before this one."),
  ranking('cume_dist', 'double precision', "The share of the partition's rows that do not sort after this one."),
  ranking(
    'ntile',
    'integer',
    "The row's bucket, when its partition is cut into so many of near equal size.",
    'integer',
  ),
  ...shifting('lag', 'earlier'),
  ...shifting('lead', 'later'),
  ...fetching('first_value', ['anyelement'], "The value in the frame's first row."),
  ...fetching('last_value', ['anyelement'], "The value in the frame's last row."),
  ...fetching('nth_value', ['anyelement', 'integer'], "The value in the frame's nth row, or NULL if it has fewer."),
];

// A frame with offsets is worked out on a number line, of numerics or of doubles, where nothing overflows.

/** An offset itself, if it is valid. */
export const FRAME_OFFSET = 'frame offset';
/** A moment or an interval in microseconds. */
export const MICROSECONDS = 'frame microseconds';
/** An interval's microseconds without its days and months, which PostgreSQL ignores beside a time of day. */
export const CLOCK_PART = 'frame clock part';
/** Whether an interval's length depends on the date from which it is counted. */
export const HAS_MONTHS = 'frame has months';
/** A position plus a signed offset. If those are opposite infinities, the third argument. */
export const FRAME_LIMIT = 'frame limit';

function checkedOffset<T>(offset: T | null, isValid: (offset: T) => boolean): T {
  if (offset === null) throw sqlError('null_value_not_allowed', "a frame's offset must not be null");
  if (isValid(offset)) return offset;
  throw sqlError('invalid_preceding_or_following_size', "a frame's offset must not be negative or NaN");
}

function isNotANumber(value: Decimal): boolean {
  return isSpecial(value) && value.units === 0n;
}

function ofInterval(name: string, finite: (interval: string) => Decimal): ScalarFunction {
  const body = (interval: string) => {
    const sign = infinitySign(intervalFields(interval));
    return sign === 0 ? finite(interval) : special(sign * Infinity);
  };
  return { name, args: ['interval'], returns: 'numeric', body };
}

const FRAME_ARITHMETIC: readonly ScalarFunction[] = [
  {
    name: FRAME_OFFSET,
    args: ['numeric'],
    returns: 'numeric',
    nulls: 'both',
    body: (offset: Decimal | null) =>
      checkedOffset(offset, (value) => !isNotANumber(value) && compareDecimals(value, ZERO) >= 0),
  },
  {
    name: FRAME_OFFSET,
    args: ['double precision'],
    returns: 'double precision',
    nulls: 'both',
    body: (offset: number | null) => checkedOffset(offset, (value) => value >= 0),
  },
  ...(['timestamp', 'timestamptz', 'time'] as const).map((type): ScalarFunction => ({
    name: MICROSECONDS,
    args: [type],
    returns: 'numeric',
    inline: whenNarrow((_, [moment]) => moment),
    body: (moment: Decimal) => (isInfiniteTimestamp(moment) ? special(Number(moment.units) * Infinity) : moment),
  })),
  ofInterval(MICROSECONDS, intervalSpan),
  ofInterval(CLOCK_PART, (interval) => whole(intervalFields(interval).micros)),
  {
    name: HAS_MONTHS,
    args: ['interval'],
    returns: 'boolean',
    body(interval: string) {
      const fields = intervalFields(interval);
      return Number(fields.months !== 0 && infinitySign(fields) === 0);
    },
  },
  {
    name: FRAME_LIMIT,
    args: ['numeric', 'numeric', 'numeric'],
    returns: 'numeric',
    body(position: Decimal, offset: Decimal, otherwise: Decimal) {
      const limit = add(position, offset);
      return isNotANumber(limit) && !isNotANumber(position) ? otherwise : limit;
    },
  },
  {
    name: FRAME_LIMIT,
    args: ['double precision', 'double precision', 'double precision'],
    returns: 'double precision',
    inline: (emit, [{ value: position }, { value: offset }, otherwise]) =>
      emit.number(
        js`(Math.abs(${offset}) === Infinity && ${position} === -(${offset}) ? ${otherwise.value} : ${position} + ${offset})`,
      ),
  },
];

export const WINDOWS: FunctionGroup = {
  title: 'Window functions',
  scalars: FRAME_ARITHMETIC,
  windows: WINDOW_FUNCTIONS,
};
