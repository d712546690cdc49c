import { checkedDate, isInfiniteDate, isInfiniteTimestamp, parseDate } from '../../types/datetime.js';
import type { Decimal } from '../../types/decimal.js';
import { sqlError } from '../../types/errors.js';
import { infinitySign, intervalFields } from '../../types/interval.js';
import { DAY_OF_TIMESTAMP, UNCHANGED } from '../casts.js';
import type { ScalarFunction } from '../scalar-function.js';
import { TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

function addDays(date: number, days: number): number {
  return isInfiniteDate(date) ? date : checkedDate(date + days);
}

function daysBetween(later: number, earlier: number): number {
  if (isInfiniteDate(later) || isInfiniteDate(earlier)) {
    throw sqlError('datetime_field_overflow', 'cannot subtract infinite dates');
  }
  return later - earlier;
}

const DATE = { name: 'date', returns: 'date', summary: 'The same as a cast to `date`.' } as const;
const IS_FINITE = { name: 'isfinite', returns: 'boolean', summary: 'Whether the value is neither infinity.' } as const;

export const DATES: readonly ScalarFunction[] = [
  { name: '+', args: ['date', 'integer'], returns: 'date', body: addDays },
  { name: '+', args: ['integer', 'date'], returns: 'date', body: (days: number, date: number) => addDays(date, days) },
  { name: '-', args: ['date', 'integer'], returns: 'date', body: (date: number, days: number) => addDays(date, -days) },
  { name: '-', args: ['date', 'date'], returns: 'integer', body: daysBetween },
  { ...DATE, args: ['date'], ...UNCHANGED },
  { ...DATE, args: ['text'], body: parseDate },
  { ...IS_FINITE, args: ['date'], body: (days: number) => Number(!isInfiniteDate(days)) },
  { ...IS_FINITE, args: ['interval'], body: (value: string) => Number(infinitySign(intervalFields(value)) === 0) },
  ...TIMESTAMP_TYPES.flatMap((type): ScalarFunction[] => [
    { ...DATE, args: [type], ...DAY_OF_TIMESTAMP },
    { ...IS_FINITE, args: [type], body: (value: Decimal) => Number(!isInfiniteTimestamp(value)) },
  ]),
];
