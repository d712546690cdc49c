import { checkedDate, isInfiniteDate } from '../../types/datetime.js';
import { sqlError } from '../../types/errors.js';
import type { TypeName } from '../../types/sql-type.js';
import type { ScalarFunction } from '../scalar-function.js';

function addDays(date: number, days: number): number {
  return isInfiniteDate(date) ? date : checkedDate(date + days);
}

function daysBetween(later: number, earlier: number): number {
  if (isInfiniteDate(later) || isInfiniteDate(earlier)) {
    throw sqlError('datetime_field_overflow', 'cannot subtract infinite dates');
  }
  return later - earlier;
}

function needsInterval(name: string, ...args: TypeName[]): ScalarFunction {
  return { name, args, returns: 'unknown', missingFeature: 'type interval' };
}

export const DATES: readonly ScalarFunction[] = [
  { name: '+', args: ['date', 'integer'], returns: 'date', body: addDays },
  { name: '+', args: ['integer', 'date'], returns: 'date', body: (days: number, date: number) => addDays(date, days) },
  { name: '-', args: ['date', 'integer'], returns: 'date', body: (date: number, days: number) => addDays(date, -days) },
  { name: '-', args: ['date', 'date'], returns: 'integer', body: daysBetween },
  ...(['timestamp', 'timestamptz'] as const).map((type) => needsInterval('-', type, type)),
  ...(['date', 'timestamp', 'timestamptz'] as const).flatMap((type) => [
    needsInterval('+', type, 'unknown'),
    needsInterval('+', 'unknown', type),
  ]),
];
