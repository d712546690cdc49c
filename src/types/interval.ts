import { DAY_MICROS, HOUR_MICROS, MINUTE_MICROS } from './calendar.js';
import { reading } from './datetime-input/faults.js';
import { type Qualifier, readInterval } from './datetime-input/read-interval.js';
import { type Decimal, round, whole } from './decimal.js';
import { sqlError } from './errors.js';
import { formatClock } from './time.js';

/** The fields of an interval. A value of the type is their canonical text, as `formatInterval` writes it. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: bigint;
}

const DAY = BigInt(DAY_MICROS);
const HOUR = BigInt(HOUR_MICROS);

// As in PostgreSQL, the infinities have every field at its limit.
const LONGEST: Interval = { months: 2 ** 31 - 1, days: 2 ** 31 - 1, micros: 2n ** 63n - 1n };
const SHORTEST: Interval = { months: -(2 ** 31), days: -(2 ** 31), micros: -(2n ** 63n) };

export function infiniteInterval(sign: number): Interval {
  return sign < 0 ? SHORTEST : LONGEST;
}

/** 1 or -1 for an infinite interval, and 0 for a finite one. */
export function infinitySign({ months, days, micros }: Interval): number {
  const limit = infiniteInterval(months);
  return months === limit.months && days === limit.days && micros === limit.micros ? Math.sign(months) : 0;
}

export function intervalOutOfRange(): Error {
  return sqlError('datetime_field_overflow', 'interval out of range');
}

function fits({ months, days, micros }: Interval): boolean {
  return (months | 0) === months && (days | 0) === days && BigInt.asIntN(64, micros) === micros;
}

export function finiteInterval(months: number, days: number, micros: bigint): Interval {
  const interval = { months, days, micros };
  if (!fits(interval) || infinitySign(interval) !== 0) throw intervalOutOfRange();
  return interval;
}

export function formatInterval(interval: Interval): string {
  const { months, days, micros } = interval;
  if (infinitySign(interval) !== 0) return months < 0 ? '-infinity' : 'infinity';
  const parts: string[] = [];
  const plus = () => (parts.at(-1)?.[0] === '-' ? '+' : '');
  const write = (count: number, unit: string) => {
    if (count !== 0) parts.push(`${count > 0 ? plus() : ''}${count} ${unit}${count === 1 ? '' : 's'}`);
  };
  write(Math.trunc(months / 12), 'year');
  write(months % 12, 'mon');
  write(days, 'day');
  if (micros !== 0n || parts.length === 0) {
    const size = micros < 0n ? -micros : micros;
    parts.push((micros < 0n ? '-' : plus()) + formatClock(Number(size / HOUR), Number(size % HOUR)));
  }
  return parts.join(' ');
}

const CANONICAL =
  /^(?:(-?\d+) years? ?)?(?:([+-]?\d+) mons? ?)?(?:([+-]?\d+) days? ?)?(?:([+-]?)(\d{2,10}):(\d\d):(\d\d)\.?(\d*))?$/;

/** The inverse of `formatInterval`. */
export function intervalFields(value: string): Interval {
  const parts: (string | undefined)[] | null = CANONICAL.exec(value);
  if (!parts) return value === 'infinity' ? LONGEST : SHORTEST;
  const field = (group: number) => Number(parts[group] ?? 0);
  const pastHour = (field(6) * 60 + field(7)) * 1e6 + Number(parts[8]?.padEnd(6, '0') ?? 0);
  const size = BigInt(field(5)) * HOUR + BigInt(pastHour);
  return { months: field(1) * 12 + field(2), days: field(3), micros: parts[4] === '-' ? -size : size };
}

function isCanonical(text: string): boolean {
  const interval = text.length < 80 && intervalFields(text);
  return interval && fits(interval) && formatInterval(interval) === text;
}

/** The key by which intervals compare: microseconds, with 30 days to a month and 24 hours to a day. */
export function intervalSpan(value: string): Decimal {
  const { months, days, micros } = intervalFields(value);
  return whole(BigInt(months * 30 + days) * DAY + micros);
}

// The modifiers of an interval are a mask of its fields, as PostgreSQL's parser writes it, and the digits of its seconds.

const ALL_FIELDS = 0x7fff;
const FIELD_BITS = { second: 1 << 12, minute: 1 << 11, hour: 1 << 10, day: 1 << 3, month: 1 << 1, year: 1 << 2 };
const FINEST_FIRST = Object.keys(FIELD_BITS) as (keyof typeof FIELD_BITS)[];

function qualifierOf(mask: number): Qualifier {
  return {
    last: FINEST_FIRST.find((field) => mask & FIELD_BITS[field]) ?? 'second',
    minuteToSecond: mask === (FIELD_BITS.minute | FIELD_BITS.second),
  };
}

/** The modifiers decide the unit of a bare number, as in `interval '3' month`. `fitInterval` does the rest. */
export function parseInterval(text: string, modifiers: readonly number[] = [ALL_FIELDS]): string {
  // The least number of microseconds has a text that the full reader, like PostgreSQL's, takes for an overflow.
  if (isCanonical(text)) return text;
  const sum = reading('interval', text, () => readInterval(text, qualifierOf(modifiers[0])));
  if (typeof sum === 'number') return formatInterval(infiniteInterval(sum));
  const months = Number(sum.years * 12n + sum.months);
  if ((months | 0) !== months) throw intervalOutOfRange();
  return formatInterval({ months, days: Number(sum.days), micros: sum.micros });
}

/** Drops the fields after the qualifier's last, and rounds the seconds. */
export function fitInterval(value: string, [mask, digits = 6]: readonly number[]): string {
  const interval = intervalFields(value);
  if (infinitySign(interval) !== 0) return value;
  const { months, days, micros } = interval;
  const { last } = qualifierOf(mask);
  if (last === 'second') return formatInterval(finiteInterval(months, days, round(whole(micros), digits - 6).units));
  const step = last === 'minute' ? BigInt(MINUTE_MICROS) : last === 'hour' ? HOUR : undefined;
  return formatInterval({
    months: last === 'year' ? months - (months % 12) : months,
    days: last === 'year' || last === 'month' ? 0 : days,
    micros: step ? micros - (micros % step) : 0n,
  });
}
