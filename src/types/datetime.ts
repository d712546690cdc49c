import { DAY_MICROS, HOUR_MICROS, isValidDay, toCivil, toDays } from './calendar.js';
import { reading } from './datetime-input/faults.js';
import { type Moment, readMoment } from './datetime-input/read-moment.js';
import { type Decimal, round, whole } from './decimal.js';
import { sqlError } from './errors.js';
import { formatClock, pad } from './time.js';
import { UTC } from './zones/zone.js';

// A date counts days, and a timestamp microseconds, since 1970-01-01 UTC. The session time zone is always UTC.

export { DAY_MICROS };
export const DATE_INFINITY = 2 ** 31 - 1;
export const TIMESTAMP_INFINITY = 2n ** 64n;

const DAY = BigInt(DAY_MICROS);
const FIRST_DAY = toDays(-4713, 11, 24);
const LAST_DAY = toDays(5_874_897, 12, 31);
const FIRST_MICRO = BigInt(FIRST_DAY) * DAY;
const END_MICRO = BigInt(toDays(294_277, 1, 1)) * DAY;

/** PostgreSQL's own epoch, which shows in how it rounds and overflows. */
export const YEAR_2000 = BigInt(toDays(2000, 1, 1)) * DAY;

const PLAIN = /^([1-9]\d{3})-(\d\d)-(\d\d)(?:[ T]([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d{1,6})?)(?:Z|\+00)?)?$/;

/** The usual notation takes a short cut. */
function parseMoment(text: string, type: 'date' | 'timestamp' | 'timestamptz'): Moment {
  const parts: (string | undefined)[] = PLAIN.exec(text) ?? [];
  const field = (group: number) => Number(parts[group] ?? 0);
  if (!isValidDay(field(1), field(2), field(3))) return reading(type, text, () => readMoment(text, type));
  const micros = Math.round(((field(4) * 60 + field(5)) * 60 + field(6)) * 1e6);
  return { days: toDays(field(1), field(2), field(3)), micros, zone: UTC };
}

export function isInfiniteDate(days: number): boolean {
  return Math.abs(days) === DATE_INFINITY;
}

export function isInfiniteTimestamp({ units }: Decimal): boolean {
  return units === TIMESTAMP_INFINITY || units === -TIMESTAMP_INFINITY;
}

export function checkedDate(days: number): number {
  if (days < FIRST_DAY || days > LAST_DAY) throw sqlError('datetime_field_overflow', 'date out of range');
  return days;
}

export function timestampOutOfRange(): Error {
  return sqlError('datetime_field_overflow', 'timestamp out of range');
}

export function checkedTimestamp(units: bigint): Decimal {
  if (units < FIRST_MICRO || units >= END_MICRO) throw timestampOutOfRange();
  return whole(units);
}

export function infiniteTimestamp(sign: number): Decimal {
  return whole(sign < 0 ? -TIMESTAMP_INFINITY : TIMESTAMP_INFINITY);
}

/** The timestamp of a day that need not be in range, and that never stands for infinity. */
export function finiteTimestamp(days: number, micros: number): Decimal {
  return checkedTimestamp(BigInt(days) * DAY + BigInt(micros));
}

/** The whole seconds since 1970, by which a zone is asked. */
export function secondsOf(days: number, micros: number): number {
  return days * 86_400 + Math.floor(micros / 1e6);
}

/** The instant at which the zone's clocks show this date and time. */
export function instantOf({ days, micros, zone }: Moment): Decimal {
  return finiteTimestamp(days, micros - zone.offsetOfLocal(secondsOf(days, micros)) * 1e6);
}

/** The timestamp `micros` after the start of a day. An infinite day gives an infinite timestamp. */
export function toTimestamp(days: number, micros = 0): Decimal {
  return isInfiniteDate(days) ? infiniteTimestamp(days) : finiteTimestamp(days, micros);
}

/** The day of a timestamp, and the microseconds since its midnight. */
export function splitTimestamp(value: Decimal): [days: number, micros: number] {
  if (isInfiniteTimestamp(value)) return [value.units < 0n ? -DATE_INFINITY : DATE_INFINITY, 0];
  const micros = ((value.units % DAY) + DAY) % DAY;
  return [Number((value.units - micros) / DAY), Number(micros)];
}

export function parseDate(text: string): number {
  const { days } = parseMoment(text, 'date');
  return Number.isFinite(days) ? checkedDate(days) : Math.sign(days) * DATE_INFINITY;
}

/** As in PostgreSQL, a timestamp without time zone ignores a zone in its text. */
export function parseTimestamp(text: string, type: 'timestamp' | 'timestamptz'): Decimal {
  const moment = parseMoment(text, type);
  if (!Number.isFinite(moment.days)) return infiniteTimestamp(moment.days);
  return type === 'timestamptz' ? instantOf(moment) : finiteTimestamp(moment.days, moment.micros);
}

/** Coerces to timestamp(digits). Halves are rounded away from PostgreSQL's epoch. */
export function fitTimestamp(value: Decimal, [digits]: readonly number[]): Decimal {
  if (isInfiniteTimestamp(value)) return value;
  return whole(round(whole(value.units - YEAR_2000), digits - 6).units + YEAR_2000);
}

/** `time` goes between the date and its era. */
export function formatDate(days: number, time = ''): string {
  if (isInfiniteDate(days)) return days < 0 ? '-infinity' : 'infinity';
  const { year, month, day } = toCivil(days);
  return `${pad(year > 0 ? year : 1 - year, 4)}-${pad(month, 2)}-${pad(day, 2)}${time}${year > 0 ? '' : ' BC'}`;
}

export function formatTimestamp(value: Decimal, separator: string, zone: string): string {
  const [days, micros] = splitTimestamp(value);
  return formatDate(days, separator + formatClock(Math.floor(micros / HOUR_MICROS), micros % HOUR_MICROS) + zone);
}
