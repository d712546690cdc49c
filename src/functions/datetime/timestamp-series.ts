import { isInfiniteTimestamp } from '../../types/datetime.js';
import { type Decimal, whole } from '../../types/decimal.js';
import { limitError, sqlError, unsupported } from '../../types/errors.js';
import { infinitySign, type Interval, intervalFields, intervalSpan } from '../../types/interval.js';
import { LIMITS } from '../../types/limits.js';
import { exactSeries } from '../series.js';
import { listedRows, type RowSet, type SetFunction } from '../set-function.js';
import { addInterval, TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

/** Each value depends on the one before: a month after January 31 is February 28, and a month after that March 28. */
function monthlySeries(first: Decimal, isWithin: (value: Decimal) => boolean, step: Interval): RowSet {
  const values: Decimal[] = [];
  for (let value = first; isWithin(value); value = addInterval(value, step)) {
    if (values.push(value) > LIMITS.monthlySeriesRows) {
      throw limitError(
        'program_limit_exceeded',
        `a series in steps of months may have at most ${LIMITS.monthlySeriesRows} rows`,
      );
    }
  }
  return listedRows(['timestamp'], [values]);
}

function timestampSeries(first: Decimal, last: Decimal, stepValue: string): RowSet {
  const step = intervalFields(stepValue);
  const span = intervalSpan(stepValue).units;
  if (span === 0n) throw sqlError('invalid_parameter_value', 'step size cannot equal zero');
  if (infinitySign(step) !== 0) throw sqlError('invalid_parameter_value', 'step size cannot be infinite');
  const isWithin = ({ units }: Decimal) => (span > 0n ? units <= last.units : units >= last.units);
  if (isWithin(first) && [first, last].some(isInfiniteTimestamp)) throw unsupported('a series without end');
  if (step.months !== 0 || !isWithin(first)) return monthlySeries(first, isWithin, step);
  return exactSeries(first, last, whole(span));
}

export const TIMESTAMP_SERIES: readonly SetFunction[] = TIMESTAMP_TYPES.map((type) => ({
  name: 'generate_series',
  args: [type, type, 'interval'],
  columns: [{ type }],
  summary: 'The timestamps from the first argument to the second, in steps of the third.',
  body: timestampSeries,
}));
