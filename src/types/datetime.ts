import { DAY_MICROS, daysInMonth, toCivil, toDays } from './calendar.js';
import { type Decimal, whole } from './decimal.js';
import { invalidInput, quoted, sqlError, unsupported } from './errors.js';
import { roundHalfEven } from './float.js';
import { trimSpace } from './text.js';

// A date counts days, and a timestamp microseconds, since 1970-01-01 UTC. The session time zone is always UTC.

export { DAY_MICROS };
export const DATE_INFINITY = 2 ** 31 - 1;
export const TIMESTAMP_INFINITY = 2n ** 64n;

const DAY = BigInt(DAY_MICROS);
const FIRST_DAY = toDays(-4713, 11, 24);
const LAST_DAY = toDays(5_874_897, 12, 31);
const FIRST_MICRO = BigInt(FIRST_DAY) * DAY;
const END_MICRO = BigInt(toDays(294_277, 1, 1)) * DAY;

const DATE = String.raw`(\d{4,7})(?:[-/](\d\d?)[-/](\d\d?)|(?<=^\d{4})(\d\d)(\d\d))`;
const TIME = String.raw`(?:T| +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?`;
const ZONE = String.raw` ?(?:Z|UTC|GMT|([+-])(\d\d?)(?::?(\d\d)(?::(\d\d))?)?)`;
const DATE_TIME = new RegExp(`^${DATE}(?:${TIME})?(?:${ZONE})?(?: (BC)| AD)?$`, 'i');

/** A date and time as written. `offset` is in seconds east of UTC. */
interface Moment {
  readonly days: number;
  readonly micros: number;
  readonly offset: number;
}

function parseMoment(text: string, type: string): Moment {
  const trimmed = trimSpace(text);
  const parts: (string | undefined)[] | null = DATE_TIME.exec(trimmed);
  if (!parts) {
    if (/^[+-]?infinity$/i.test(trimmed))
      return { days: trimmed[0] === '-' ? -Infinity : Infinity, micros: 0, offset: 0 };
    if (/^epoch$/i.test(trimmed)) return { days: 0, micros: 0, offset: 0 };
    if (/^(now|today|tomorrow|yesterday)$/i.test(trimmed)) {
      throw unsupported(`${quoted(trimmed)} as a ${type}`, { hint: 'Use now() or current_date.' });
    }
    throw invalidInput(type, text, 'invalid_datetime_format');
  }
  const field = (group: number) => Number(parts[group] ?? 0);
  const year = parts[14] ? 1 - field(1) : field(1);
  const month = field(2) + field(4);
  const day = field(3) + field(5);
  const micros = ((field(6) * 60 + field(7)) * 60 + field(8)) * 1e6 + roundHalfEven(field(9) * 1e6);
  const validDate = field(1) > 0 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  if (!validDate || field(7) > 59 || field(8) > 60 || micros > DAY_MICROS) {
    throw sqlError('datetime_field_overflow', `date/time field value out of range: ${quoted(text)}`);
  }
  if (field(11) > 15 || field(12) > 59 || field(13) > 59) {
    throw sqlError('invalid_time_zone_displacement_value', `time zone displacement out of range: ${quoted(text)}`);
  }
  const offset = (parts[10] === '-' ? -1 : 1) * ((field(11) * 60 + field(12)) * 60 + field(13));
  return { days: toDays(year, month, day), micros, offset };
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

function checkedTimestamp(days: number, micros: number): Decimal {
  const units = BigInt(days) * DAY + BigInt(micros);
  if (units < FIRST_MICRO || units >= END_MICRO) throw sqlError('datetime_field_overflow', 'timestamp out of range');
  return whole(units);
}

/** The timestamp `micros` after the start of a day. An infinite day gives an infinite timestamp. */
export function toTimestamp(days: number, micros = 0): Decimal {
  if (isInfiniteDate(days)) return whole(days < 0 ? -TIMESTAMP_INFINITY : TIMESTAMP_INFINITY);
  return checkedTimestamp(days, micros);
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

/** As in PostgreSQL, a timestamp without time zone ignores an offset in its text. */
export function parseTimestamp(text: string, type: 'timestamp' | 'timestamptz'): Decimal {
  const { days, micros, offset } = parseMoment(text, type);
  if (!Number.isFinite(days)) return toTimestamp(Math.sign(days) * DATE_INFINITY);
  return checkedTimestamp(days, micros - (type === 'timestamptz' ? offset * 1e6 : 0));
}

function pad(value: number, width: number): string {
  return String(value).padStart(width, '0');
}

/** `time` goes between the date and its era. */
export function formatDate(days: number, time = ''): string {
  if (isInfiniteDate(days)) return days < 0 ? '-infinity' : 'infinity';
  const { year, month, day } = toCivil(days);
  return `${pad(year > 0 ? year : 1 - year, 4)}-${pad(month, 2)}-${pad(day, 2)}${time}${year > 0 ? '' : ' BC'}`;
}

export function formatTimestamp(value: Decimal, separator: string, zone: string): string {
  const [days, micros] = splitTimestamp(value);
  const seconds = Math.floor(micros / 1e6);
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].map((part) => pad(part, 2));
  const fraction = `.${pad(micros % 1e6, 6)}`.replace(/\.?0*$/, '');
  return formatDate(days, separator + clock.join(':') + fraction + zone);
}
