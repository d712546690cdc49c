import {
  dayOfYear,
  HOUR_MICROS,
  isoWeekOf,
  isoYearOf,
  isoYearStart,
  MINUTE_MICROS,
  ordinalPeriod,
  toCivil,
  weekdayOf,
} from '../../../types/calendar.js';
import { DAY_NAMES, MONTH_NAMES } from '../../../types/datetime-input/words.js';
import { isInfiniteTimestamp, splitTimestamp } from '../../../types/datetime.js';
import type { Decimal } from '../../../types/decimal.js';
import { sqlError, unsupported } from '../../../types/errors.js';
import { infinitySign, intervalFields } from '../../../types/interval.js';
import { julianDay } from '../fields.js';
import { type Pattern, type PatternName, ROMAN_MONTHS, templateOf } from './template.js';

/** A timestamp or interval in fields. Those of an interval may be negative. */
interface Fields {
  /** A timestamp's year BC is positive too. */
  readonly year: number;
  readonly century: number;
  readonly month: number;
  readonly day: number;
  readonly dayOfYear: number;
  readonly hour: number;
  readonly pastHour: number;
  /** Absent from an interval. */
  readonly calendar?: { readonly days: number; readonly zone: string };
}

type Writer = (fields: Fields, pattern: Pattern) => string;

function withOrdinal(number: string, { ordinal }: Pattern): string {
  if (!ordinal) return number;
  const suffix = (number.at(-2) === '1' ? undefined : ['th', 'st', 'nd', 'rd'].at(Number(number.at(-1)))) ?? 'th';
  return number + (ordinal === 'TH' ? suffix.toUpperCase() : suffix);
}

/** `width` counts the sign. */
function padded(value: number, width: number): string {
  return value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
}

/** A number of at least so many digits. There is room for a sign besides where `signOf` is negative. */
function number(digits: number, read: (fields: Fields) => number, signOf = read): Writer {
  return (fields, pattern) =>
    withOrdinal(padded(read(fields), pattern.prefix === 'FM' ? 0 : digits + Number(signOf(fields) < 0)), pattern);
}

const unsigned = () => 0;

function fraction(digits: number): Writer {
  return ({ pastHour }, pattern) =>
    withOrdinal(padded(Math.trunc((pastHour % 1e6) / 10 ** (6 - digits)), digits), pattern);
}

function calendarOf({ calendar }: Fields): NonNullable<Fields['calendar']> {
  if (calendar) return calendar;
  throw sqlError('invalid_datetime_format', 'invalid format specification for an interval value');
}

/** PostgreSQL answers these for an interval by taking its fields for a date. */
function ofDay(read: (days: number) => number): (fields: Fields) => number {
  return ({ calendar }) => {
    if (!calendar) throw unsupported('an ISO week or Julian day in to_char of an interval');
    return read(calendar.days);
  };
}

function inCaseOf({ text, name }: Pattern, word: string): string {
  return text === name ? word.toUpperCase() : text === name.toLowerCase() ? word.toLowerCase() : word;
}

function names(nameOf: (days: number) => string, isShort: boolean): Writer {
  return (fields, pattern) => {
    const name = inCaseOf(pattern, nameOf(calendarOf(fields).days));
    return isShort ? name.slice(0, 3) : name.padEnd(pattern.prefix ? 0 : 9);
  };
}

function years(digits: number, read: (fields: Fields) => number): Writer {
  if (digits === 4) return number(digits, read);
  return number(digits, (fields) => read(fields) % 10 ** digits, read);
}

function romanMonth({ year, month }: Fields, pattern: Pattern): string {
  if (year === 0 && month === 0) return '';
  const index = month > 0 ? month - 1 : month < 0 ? month : year > 0 ? -1 : 0;
  return inCaseOf(pattern, ROMAN_MONTHS[(index + 12) % 12]).padEnd(pattern.prefix === 'FM' ? 0 : 4);
}

const dotted = (word: string, pattern: Pattern) =>
  inCaseOf(pattern, pattern.name.includes('.') ? `${word[0]}.${word[1]}.` : word);
const meridiem: Writer = ({ hour }, pattern) => dotted(hour % 24 >= 12 ? 'PM' : 'AM', pattern);
const era: Writer = (fields, pattern) => dotted(toCivil(calendarOf(fields).days).year > 0 ? 'AD' : 'BC', pattern);
const zone =
  (write: (name: string, pattern: Pattern) => string): Writer =>
  (fields, pattern) =>
    write(calendarOf(fields).zone, pattern);
const monthName = (days: number) => MONTH_NAMES[toCivil(days).month - 1];
const dayName = (days: number) => DAY_NAMES[weekdayOf(days)];
const year = (fields: Fields) => fields.year;
const isoYear = ofDay((days) => Math.abs(ordinalPeriod(isoYearOf(days))));
const hour12 = number(
  2,
  ({ hour }) => hour % 12 || 12,
  ({ hour }) => hour,
);
const daySeconds = number(0, ({ hour, pastHour }) => hour * 3600 + Math.trunc(pastHour / 1e6));
const quarter = number(0, ({ month }) => Math.trunc((month - 1) / 3) + 1);

const WRITERS: Record<PatternName, Writer> = {
  AD: era,
  'A.D.': era,
  BC: era,
  'B.C.': era,
  AM: meridiem,
  'A.M.': meridiem,
  PM: meridiem,
  'P.M.': meridiem,
  CC: number(2, ({ century }) => century),
  'Y,YYY': ({ year }, pattern) => withOrdinal(`${Math.trunc(year / 1000)},${padded(year % 1000, 3)}`, pattern),
  YYYY: years(4, year),
  YYY: years(3, year),
  YY: years(2, year),
  Y: number(0, ({ year }) => year % 10),
  IYYY: years(4, isoYear),
  IYY: years(3, isoYear),
  IY: years(2, isoYear),
  I: years(1, isoYear),
  Q: (fields, pattern) => (fields.month === 0 ? '' : quarter(fields, pattern)),
  MONTH: names(monthName, false),
  MON: names(monthName, true),
  MM: number(2, ({ month }) => month),
  RM: romanMonth,
  WW: number(2, ({ dayOfYear }) => Math.trunc((dayOfYear - 1) / 7) + 1, unsigned),
  W: number(0, ({ day }) => Math.trunc((day - 1) / 7) + 1),
  IW: number(2, ofDay(isoWeekOf)),
  J: number(0, ofDay(julianDay)),
  DAY: names(dayName, false),
  DY: names(dayName, true),
  DDD: number(3, ({ dayOfYear }) => dayOfYear, unsigned),
  DD: number(2, ({ day }) => day, unsigned),
  D: number(0, (fields) => weekdayOf(calendarOf(fields).days) + 1),
  IDDD: number(
    3,
    ofDay((days) => days - isoYearStart(isoYearOf(days)) + 1),
  ),
  ID: number(0, (fields) => weekdayOf(calendarOf(fields).days) || 7),
  HH: hour12,
  HH12: hour12,
  HH24: number(2, ({ hour }) => hour),
  MI: number(2, ({ pastHour }) => Math.trunc(pastHour / MINUTE_MICROS)),
  SS: number(2, ({ pastHour }) => Math.trunc(pastHour / 1e6) % 60),
  SSSS: daySeconds,
  SSSSS: daySeconds,
  MS: fraction(3),
  US: fraction(6),
  FF1: fraction(1),
  FF2: fraction(2),
  FF3: fraction(3),
  FF4: fraction(4),
  FF5: fraction(5),
  FF6: fraction(6),
  TZ: zone((name, pattern) => inCaseOf(pattern, name)),
  TZH: zone(() => '+00'),
  TZM: zone(() => '00'),
  OF: zone((_, { prefix }) => (prefix === 'FM' ? '+0' : '+00')),
  FX: () => '',
};

function write(fields: Fields, format: string): string {
  let text = '';
  for (const item of templateOf(format)) text += item.kind === 'pattern' ? WRITERS[item.name](fields, item) : item.text;
  return text;
}

export function timestampToChar(value: Decimal, format: string, zone: string): string | null {
  if (format === '' || isInfiniteTimestamp(value)) return null;
  const [days, micros] = splitTimestamp(value);
  const { year, month, day } = toCivil(days);
  const fields = {
    year: Math.abs(ordinalPeriod(year)),
    century: ordinalPeriod(year, 100),
    month,
    day,
    dayOfYear: dayOfYear(days),
    hour: Math.floor(micros / HOUR_MICROS),
    pastHour: micros % HOUR_MICROS,
    calendar: { days, zone },
  };
  return write(fields, format);
}

export function intervalToChar(value: string, format: string): string | null {
  const interval = intervalFields(value);
  if (format === '' || infinitySign(interval) !== 0) return null;
  const { months, days, micros } = interval;
  const fields = {
    year: Math.trunc(months / 12),
    century: Math.trunc(months / 1200),
    month: months % 12,
    day: days,
    dayOfYear: (months * 30 + days) | 0,
    hour: Number(micros / BigInt(HOUR_MICROS)),
    pastHour: Number(micros % BigInt(HOUR_MICROS)),
  };
  return write(fields, format);
}
