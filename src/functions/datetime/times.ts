import { DAY_MICROS, modulo } from '../../types/calendar.js';
import { isInfiniteTimestamp, splitTimestamp, toTimestamp } from '../../types/datetime.js';
import { type Decimal, whole, ZERO } from '../../types/decimal.js';
import { sqlError } from '../../types/errors.js';
import { formatInterval, infinitySign, intervalFields } from '../../types/interval.js';
import { cast } from '../casts.js';
import type { ScalarFunction } from '../scalar-function.js';
import { TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

function timeOfTimestamp(value: Decimal): Decimal | null {
  return isInfiniteTimestamp(value) ? null : whole(splitTimestamp(value)[1]);
}

function intervalOfTime({ units }: Decimal): string {
  return formatInterval({ months: 0, days: 0, micros: units });
}

/** Goes round the clock, and so ignores months and days. */
export function addToTime(time: Decimal, value: string, sign = 1): Decimal {
  const interval = intervalFields(value);
  if (infinitySign(interval) !== 0)
    throw sqlError('datetime_field_overflow', 'a time cannot take an infinite interval');
  return whole(modulo(Number(time.units) + sign * Number(interval.micros % BigInt(DAY_MICROS)), DAY_MICROS));
}

function onDate(days: number, time: Decimal): Decimal {
  return toTimestamp(days, Number(time.units));
}

export const TIMES: readonly ScalarFunction[] = [
  ...TIMESTAMP_TYPES.map((type): ScalarFunction => ({
    ...cast(type, 'time', 'assignment', { body: timeOfTimestamp }),
    nulls: 'result',
  })),
  cast('time', 'interval', 'implicit', { body: intervalOfTime }),
  cast('interval', 'time', 'assignment', { body: (value: string) => addToTime(ZERO, value) }),
  { name: '+', args: ['date', 'time'], returns: 'timestamp', summary: 'That time on that date.', body: onDate },
  {
    name: '+',
    args: ['time', 'date'],
    returns: 'timestamp',
    body: (time: Decimal, days: number) => onDate(days, time),
  },
  { name: '+', args: ['time', 'interval'], returns: 'time', body: addToTime },
  { name: '+', args: ['interval', 'time'], returns: 'time', body: (by: string, time: Decimal) => addToTime(time, by) },
  {
    name: '-',
    args: ['time', 'interval'],
    returns: 'time',
    body: (time: Decimal, by: string) => addToTime(time, by, -1),
  },
  {
    name: '-',
    args: ['time', 'time'],
    returns: 'interval',
    body: (a: Decimal, b: Decimal) => intervalOfTime(whole(a.units - b.units)),
  },
];
