import { DAY_MICROS } from '../../types/calendar.js';
import { divisionByZero } from '../../types/errors.js';
import { roundHalfEven } from '../../types/float.js';
import {
  finiteInterval,
  formatInterval,
  infiniteInterval,
  infinitySign,
  type Interval,
  intervalFields,
  intervalOutOfRange,
  intervalSpan,
} from '../../types/interval.js';
import type { ScalarFunction } from '../scalar-function.js';

const DAY = BigInt(DAY_MICROS);
const DAY_SECONDS = 86_400;

function addIntervals(a: Interval, b: Interval, sign: 1 | -1): Interval {
  const [left, right] = [infinitySign(a), sign * infinitySign(b)];
  if (left * right < 0) throw intervalOutOfRange();
  if (left !== 0 || right !== 0) return infiniteInterval(left + right);
  return finiteInterval(a.months + sign * b.months, a.days + sign * b.days, a.micros + BigInt(sign) * b.micros);
}

export function negateInterval(interval: Interval): Interval {
  return addIntervals({ months: 0, days: 0, micros: 0n }, interval, -1);
}

function toSixPlaces(value: number): number {
  return roundHalfEven(value * 1e6) / 1e6;
}

/** Fractions of months spill into days, and those of days into seconds, with PostgreSQL's roundings. */
function scaleFields(interval: Interval, scale: (field: number) => number): Interval {
  const [months, days] = [scale(interval.months), scale(interval.days)];
  const spilledDays = toSixPlaces((months % 1) * 30);
  const spilledSeconds = toSixPlaces(((days % 1) + spilledDays - Math.trunc(spilledDays)) * DAY_SECONDS);
  const carriedDays = Math.trunc(spilledSeconds / DAY_SECONDS);
  const micros = roundHalfEven(scale(Number(interval.micros)) + (spilledSeconds - carriedDays * DAY_SECONDS) * 1e6);
  if (!Number.isFinite(micros)) throw intervalOutOfRange();
  return finiteInterval(Math.trunc(months), Math.trunc(days) + carriedDays + Math.trunc(spilledDays), BigInt(micros));
}

function infiniteProduct(sign: number): string {
  if (sign === 0 || Number.isNaN(sign)) throw intervalOutOfRange();
  return formatInterval(infiniteInterval(sign));
}

function multiply(value: string, factor: number): string {
  const interval = intervalFields(value);
  if (infinitySign(interval) === 0 && Number.isFinite(factor)) {
    return formatInterval(scaleFields(interval, (field) => field * factor));
  }
  return infiniteProduct(Math.sign(Number(intervalSpan(value).units)) * Math.sign(factor));
}

function divideInterval(interval: Interval, divisor: number): string {
  if (divisor === 0) throw divisionByZero();
  const sign = infinitySign(interval);
  if (sign !== 0) return infiniteProduct(sign / divisor);
  return formatInterval(scaleFields(interval, (field) => field / divisor));
}

/** Moves whole units from `small` to `large`, then one back if their signs differ. `rest` is what lies below `small`. */
function carry(large: bigint, small: bigint, size: bigint, rest = 0n): [large: bigint, small: bigint] {
  const [units, left] = [large + small / size, small % size];
  const below = left === 0n ? rest : left;
  const back = units > 0n && below < 0n ? 1n : units < 0n && below > 0n ? -1n : 0n;
  return [units - back, left + back * size];
}

export function justifyHours({ months, days, micros }: Interval): Interval {
  const [newDays, newMicros] = carry(BigInt(days), micros, DAY);
  return finiteInterval(months, Number(newDays), newMicros);
}

function justifyDays({ months, days, micros }: Interval): Interval {
  const [newMonths, newDays] = carry(BigInt(months), BigInt(days), 30n);
  return finiteInterval(Number(newMonths), Number(newDays), micros);
}

function justifyInterval(interval: Interval): Interval {
  const micros = interval.micros % DAY;
  const [months, days] = carry(BigInt(interval.months), BigInt(interval.days) + interval.micros / DAY, 30n, micros);
  return justifyHours({ months: Number(months), days: Number(days), micros });
}

function justifying(name: string, justify: (interval: Interval) => Interval, summary: string): ScalarFunction {
  const body = (value: string) => {
    const interval = intervalFields(value);
    return infinitySign(interval) === 0 ? formatInterval(justify(interval)) : value;
  };
  return { name, args: ['interval'], returns: 'interval', summary, body };
}

export const INTERVAL_ARITHMETIC: readonly ScalarFunction[] = [
  ...([1, -1] as const).map((sign): ScalarFunction => ({
    name: sign > 0 ? '+' : '-',
    args: ['interval', 'interval'],
    returns: 'interval',
    body: (a: string, b: string) => formatInterval(addIntervals(intervalFields(a), intervalFields(b), sign)),
  })),
  {
    name: '-',
    args: ['interval'],
    returns: 'interval',
    body: (value: string) => formatInterval(negateInterval(intervalFields(value))),
  },
  {
    name: '*',
    args: ['interval', 'double precision'],
    returns: 'interval',
    summary: 'Scales an interval; fractions of months become days, and fractions of days become hours.',
    body: multiply,
  },
  {
    name: '*',
    args: ['double precision', 'interval'],
    returns: 'interval',
    body: (factor: number, value: string) => multiply(value, factor),
  },
  {
    name: '/',
    args: ['interval', 'double precision'],
    returns: 'interval',
    summary: 'Divides an interval by a number.',
    body: (value: string, divisor: number) => divideInterval(intervalFields(value), divisor),
  },
  justifying('justify_hours', justifyHours, 'Turns each 24 hours into a day.'),
  justifying('justify_days', justifyDays, 'Turns each 30 days into a month.'),
  justifying('justify_interval', justifyInterval, 'Turns hours into days and days into months, all with one sign.'),
];
