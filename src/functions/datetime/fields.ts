import {
  DAY_MICROS,
  dayOfYear,
  HOUR_MICROS,
  isoWeekOf,
  isoYearOf,
  JULIAN_EPOCH,
  MINUTE_MICROS,
  modulo,
  monthIndexOf,
  monthStart,
  ordinalPeriod,
  weekdayOf,
  yearOf,
} from '../../types/calendar.js';
import { type Unit, unitNamed } from '../../types/datetime-input/words.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import type { Interval } from '../../types/interval.js';
import type { TypeName } from '../../types/sql-type.js';

export type Field = Unit | 'dow' | 'isodow' | 'doy' | 'isoyear' | 'julian' | 'epoch';

const OTHER_FIELDS = new Map<string, Field>([
  ...(['dow', 'isodow', 'doy', 'isoyear', 'julian', 'epoch'] as const).map((field) => [field, field] as const),
  ['j', 'julian'],
  ['jd', 'julian'],
  ['mm', 'minute'],
]);

export function unknownUnit(name: string, type: TypeName): Error {
  return sqlError('invalid_parameter_value', `unit ${quoted(name)} not recognized for type ${type}`);
}

export function unsupportedUnit(name: string, type: TypeName): Error {
  return unsupported(`unit ${quoted(name)} for type ${type}`);
}

export function findField(name: string): Field | undefined {
  return unitNamed(name) ?? OTHER_FIELDS.get(name.toLowerCase());
}

/** The fields that depend on the day alone. */
export const DAY_FIELDS: Partial<Record<Field, (days: number) => number>> = {
  day: (days) => days - monthStart(monthIndexOf(days)) + 1,
  week: isoWeekOf,
  month: (days) => modulo(monthIndexOf(days), 12) + 1,
  quarter: (days) => Math.floor(modulo(monthIndexOf(days), 12) / 3) + 1,
  year: (days) => ordinalPeriod(yearOf(days)),
  decade: (days) => Math.floor(yearOf(days) / 10),
  century: (days) => ordinalPeriod(yearOf(days), 100),
  millennium: (days) => ordinalPeriod(yearOf(days), 1000),
  isoyear: (days) => ordinalPeriod(isoYearOf(days)),
  dow: weekdayOf,
  isodow: (days) => weekdayOf(days) || 7,
  doy: dayOfYear,
};

export function julianDay(days: number): number {
  return days + JULIAN_EPOCH;
}

/** A field of a clock is `micros % period` in units of `size`. Seconds and less keep their fraction, of `scale` places. */
export interface ClockField {
  readonly period: number;
  readonly size: number;
  readonly scale: number;
}

export const CLOCK_FIELDS: Partial<Record<Field, ClockField>> = {
  microsecond: { period: MINUTE_MICROS, size: 1, scale: 0 },
  millisecond: { period: MINUTE_MICROS, size: 1, scale: 3 },
  second: { period: MINUTE_MICROS, size: 1, scale: 6 },
  minute: { period: HOUR_MICROS, size: MINUTE_MICROS, scale: 0 },
  // A time may be 24:00.
  hour: { period: 2 * DAY_MICROS, size: HOUR_MICROS, scale: 0 },
};

export function clockUnits({ period, size }: ClockField, micros: number): number {
  return Math.trunc((micros % period) / size);
}

/** The fields of an interval from hours up. */
export const INTERVAL_FIELDS: Partial<Record<Field, (interval: Interval) => number>> = {
  hour: ({ micros }) => Number(micros / BigInt(HOUR_MICROS)),
  day: ({ days }) => days,
  week: ({ days }) => Math.trunc(days / 7),
  month: ({ months }) => months % 12,
  quarter: ({ months }) => Math.trunc((months % 12) / 3) + (months < 0 ? -1 : 1),
  year: ({ months }) => Math.trunc(months / 12),
  decade: ({ months }) => Math.trunc(months / 120),
  century: ({ months }) => Math.trunc(months / 1200),
  millennium: ({ months }) => Math.trunc(months / 12_000),
};
