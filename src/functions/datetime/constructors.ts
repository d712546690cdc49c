import { DAY_MICROS, HOUR_MICROS, isValidDay, MINUTE_MICROS, toDays } from '../../types/calendar.js';
import { InputFault } from '../../types/datetime-input/faults.js';
import { readOffset } from '../../types/datetime-input/read-moment.js';
import {
  checkedDate,
  checkedTimestamp,
  infiniteTimestamp,
  instantOf,
  timestampOutOfRange,
  YEAR_2000,
} from '../../types/datetime.js';
import { type Decimal, whole } from '../../types/decimal.js';
import { quoted, sqlError } from '../../types/errors.js';
import { floatOverflow, roundHalfEven } from '../../types/float.js';
import { finiteInterval, formatInterval, intervalOutOfRange } from '../../types/interval.js';
import type { TypeName } from '../../types/sql-type.js';
import { zoneNamed } from '../../types/zones/zone-names.js';
import type { Zone } from '../../types/zones/zone.js';
import type { ScalarFunction } from '../scalar-function.js';

function makeDays(year: number, month: number, day: number): number {
  const calendarYear = year < 0 ? year + 1 : year;
  if (year !== 0 && isValidDay(calendarYear, month, day)) return checkedDate(toDays(calendarYear, month, day));
  throw sqlError('datetime_field_overflow', `date field value out of range: ${year}-${month}-${day}`);
}

function makeMicros(hour: number, minute: number, second: number): number {
  const pastMinute = roundHalfEven(second * 1e6);
  const micros = hour * HOUR_MICROS + minute * MINUTE_MICROS + pastMinute;
  const isValid = hour >= 0 && minute >= 0 && minute < 60 && pastMinute >= 0 && pastMinute <= MINUTE_MICROS;
  if (isValid && micros <= DAY_MICROS) return micros;
  throw sqlError('datetime_field_overflow', `time field value out of range: ${hour}:${minute}:${second}`);
}

/** Here a signed number is an offset as in a timestamp's text, not a POSIX zone. */
function zoneArgument(name: string): Zone {
  try {
    if (!/^\d/.test(name)) return /^[+-]\d[\d:]*$/.test(name) ? readOffset(name) : zoneNamed(name);
  } catch (error) {
    if (!(error instanceof InputFault)) throw error;
  }
  throw sqlError('invalid_parameter_value', `invalid numeric time zone: ${quoted(name)}`);
}

function makeTimestamp(
  year: number,
  month: number,
  day: number,
  hour: number,
  minute: number,
  second: number,
  zone = 'UTC',
): Decimal {
  return instantOf({
    days: makeDays(year, month, day),
    micros: makeMicros(hour, minute, second),
    zone: zoneArgument(zone),
  });
}

function makeInterval(years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0): string {
  if (!Number.isFinite(seconds)) throw intervalOutOfRange();
  const fromSeconds = roundHalfEven(seconds * 1e6);
  if (!Number.isFinite(fromSeconds)) throw floatOverflow();
  const large = finiteInterval(years * 12, weeks * 7, BigInt(fromSeconds));
  const micros = large.micros + BigInt(hours * 60 + minutes) * BigInt(MINUTE_MICROS);
  return formatInterval(finiteInterval(large.months + months, large.days + days, micros));
}

function fromEpoch(seconds: number): Decimal {
  if (Math.abs(seconds) === Infinity) return infiniteTimestamp(seconds);
  const micros = roundHalfEven((seconds - Number(YEAR_2000) / 1e6) * 1e6);
  if (!Number.isFinite(micros)) throw timestampOutOfRange();
  return checkedTimestamp(BigInt(micros) + YEAR_2000);
}

const DATE_ARGS: readonly TypeName[] = ['integer', 'integer', 'integer'];
const TIME_ARGS: readonly TypeName[] = ['integer', 'integer', 'double precision'];
const INTERVAL_ARGS: readonly TypeName[] = [...DATE_ARGS, 'integer', ...TIME_ARGS];
const INTERVAL_PARAMETERS = ['years', 'months', 'weeks', 'days', 'hours', 'mins', 'secs'].map((name) => ({
  name,
  default: '0',
}));

export const CONSTRUCTORS: readonly ScalarFunction[] = [
  {
    name: 'make_date',
    args: DATE_ARGS,
    returns: 'date',
    summary: 'The date with this year, month and day; a negative year is BC.',
    body: makeDays,
  },
  {
    name: 'make_time',
    args: TIME_ARGS,
    returns: 'time',
    summary: 'The time with this hour, minute and second.',
    body: (hour: number, minute: number, second: number) => whole(makeMicros(hour, minute, second)),
  },
  {
    name: 'make_timestamp',
    args: [...DATE_ARGS, ...TIME_ARGS],
    returns: 'timestamp',
    summary: 'The timestamp with this year, month, day, hour, minute and second.',
    body: makeTimestamp,
  },
  ...[[], ['text'] as const].map((zone): ScalarFunction => ({
    name: 'make_timestamptz',
    args: [...DATE_ARGS, ...TIME_ARGS, ...zone],
    returns: 'timestamptz',
    summary: 'The instant with this year, month, day, hour, minute and second, in UTC or the zone given last.',
    body: makeTimestamp,
  })),
  ...Array.from({ length: INTERVAL_ARGS.length + 1 }, (_, count): ScalarFunction => ({
    name: 'make_interval',
    args: INTERVAL_ARGS.slice(0, count),
    parameters: count === INTERVAL_ARGS.length ? INTERVAL_PARAMETERS : undefined,
    returns: 'interval',
    summary:
      'The interval of these `years`, `months`, `weeks`, `days`, `hours`, `mins` and `secs`, which may be given by name; those left out are 0.',
    body: makeInterval,
  })),
  {
    name: 'to_timestamp',
    args: ['double precision'],
    returns: 'timestamptz',
    summary: 'The instant so many seconds after the start of 1970.',
    body: fromEpoch,
  },
];
