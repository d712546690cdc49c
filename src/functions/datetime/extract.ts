import { type Code, helper, js } from '../../codegen/code.js';
import type { Emitter, Operand } from '../../codegen/emitter.js';
import { DAY_MICROS, HOUR_MICROS, MINUTE_MICROS } from '../../types/calendar.js';
import { isInfiniteDate, splitTimestamp, toTimestamp, YEAR_2000 } from '../../types/datetime.js';
import { add, type Decimal, divide, isSpecial, round, special, whole } from '../../types/decimal.js';
import { infinitySign, intervalFields } from '../../types/interval.js';
import type { TypeName } from '../../types/sql-type.js';
import type { ScalarFunction } from '../scalar-function.js';
import {
  CLOCK_FIELDS,
  clockUnits,
  DAY_FIELDS,
  type Field,
  findField,
  INTERVAL_FIELDS,
  julianDay,
  unknownUnit,
  unsupportedUnit,
} from './fields.js';
import { constantOf, splitOperand } from './kernels.js';
import { TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

/** The fields that are infinite for an infinite value. The others are then NULL. */
const GROWING: readonly Field[] = ['year', 'decade', 'century', 'millennium', 'isoyear', 'julian', 'epoch'];
const GROWING_IN_INTERVALS: readonly Field[] = [...GROWING, 'hour', 'day'];

function fieldNamed(name: string, type: TypeName): Field {
  const field = findField(name);
  if (!field) throw unknownUnit(name, type);
  return field;
}

function ofInfinity(field: Field, sign: number, growing = GROWING): Decimal | null {
  return growing.includes(field) ? special(sign * Infinity) : null;
}

function ofClock(field: Field, micros: number): Decimal | undefined {
  const clock = CLOCK_FIELDS[field];
  return clock && { units: BigInt(clockUnits(clock, micros)), scale: clock.scale };
}

function extractFromDate(name: string, days: number): Decimal | null {
  const field = fieldNamed(name, 'date');
  const read = field === 'epoch' ? () => days * 86_400 : field === 'julian' ? julianDay : DAY_FIELDS[field];
  if (!read) throw unsupportedUnit(name, 'date');
  return isInfiniteDate(days) ? ofInfinity(field, days) : whole(read(days));
}

function extractFromTimestamp(name: string, value: Decimal, type: TypeName): Decimal | null {
  const field = fieldNamed(name, type);
  const [days, micros] = splitTimestamp(value);
  if (isInfiniteDate(days)) return ofInfinity(field, days);
  if (field === 'epoch') {
    // Beyond 64 bits PostgreSQL divides, and loses places.
    return value.units < 2n ** 63n - 1n ? { units: value.units, scale: 6 } : round(divide(value, whole(1e6)), 6);
  }
  if (field === 'julian') return add(whole(julianDay(days)), divide(whole(micros), whole(DAY_MICROS)));
  if (type === 'timestamp' && field.startsWith('timezone')) throw unsupportedUnit(name, type);
  return ofClock(field, micros) ?? whole(DAY_FIELDS[field]?.(days) ?? 0);
}

function extractFromTime(name: string, { units }: Decimal): Decimal {
  const field = fieldNamed(name, 'time');
  const result = field === 'epoch' ? { units, scale: 6 } : ofClock(field, Number(units));
  if (!result) throw unsupportedUnit(name, 'time');
  return result;
}

const YEAR_SECONDS = 365.25 * 86_400;
const MONTH_SECONDS = 30 * 86_400;

function extractFromInterval(name: string, value: string): Decimal | null {
  const field = fieldNamed(name, 'interval');
  const interval = intervalFields(value);
  const read = INTERVAL_FIELDS[field];
  if (field !== 'epoch' && !read && !CLOCK_FIELDS[field]) throw unsupportedUnit(name, 'interval');
  const { months, days, micros } = interval;
  if (infinitySign(interval) !== 0) return ofInfinity(field, months, GROWING_IN_INTERVALS);
  if (read) return whole(read(interval));
  const seconds = Math.trunc(months / 12) * YEAR_SECONDS + (months % 12) * MONTH_SECONDS + days * 86_400;
  const pastHour = Number(micros % BigInt(HOUR_MICROS));
  return ofClock(field, pastHour) ?? { units: BigInt(seconds) * 1_000_000n + micros, scale: 6 };
}

// date_part gives the same fields as doubles. Where they have fractions, its order of operations shows in the last digit.

function toDouble(value: Decimal | null, name: string): number | null {
  if (value === null) return null;
  const units = Number(value.units);
  if (isSpecial(value)) return units * Infinity;
  if (value.scale === 0 || findField(name) === 'epoch') return units / 10 ** value.scale;
  return (units - (units % 1e6)) / 10 ** value.scale + (units % 1e6) / 10 ** value.scale;
}

function partOfTimestamp(name: string, value: Decimal, type: TypeName): number | null {
  const [days, micros] = splitTimestamp(value);
  const field = isInfiniteDate(days) ? undefined : findField(name);
  if (field === 'julian') return julianDay(days) + (Math.floor(micros / 1e6) + (micros % 1e6) / 1e6) / 86_400;
  if (field !== 'epoch') return toDouble(extractFromTimestamp(name, value, type), name);
  return (
    (value.units < 2n ** 63n - 1n ? Number(value.units) : Number(value.units - YEAR_2000) + Number(YEAR_2000)) / 1e6
  );
}

function partOfInterval(name: string, value: string): number | null {
  const interval = intervalFields(value);
  if (findField(name) !== 'epoch' || infinitySign(interval) !== 0)
    return toDouble(extractFromInterval(name, value), name);
  const { months, days, micros } = interval;
  return Number(micros) / 1e6 + YEAR_SECONDS * Math.trunc(months / 12) + MONTH_SECONDS * (months % 12) + 86_400 * days;
}

/** How a kernel reads a field that is a whole number, from the day and the minutes since midnight. False for others. */
function wholeFieldReader(name: string, hasClock: boolean): ((days: number, minutes: number) => number) | false {
  const field = findField(name);
  if (hasClock && field === 'hour') return hourOf;
  if (hasClock && field === 'minute') return minuteOf;
  return (field && DAY_FIELDS[field]) ?? false;
}

const hourOf = (_: number, minutes: number) => (minutes / 60) | 0;
const minuteOf = (_: number, minutes: number) => minutes % 60;

/** Short of the last day that a timestamp can have. */
const FAR_DAY = 100_000_000;

/** Other fields, and far or infinite dates, make the batch run again wide. */
function inlineExtract(emit: Emitter, [name, moment]: readonly Operand[]): Code | undefined {
  const constant = constantOf(name);
  if (!constant || moment.form === 'wide') return undefined;
  const read = emit.once(
    js`${helper(wholeFieldReader)}(${constant}, ${moment.form === 'narrow' ? js`true` : js`false`})`,
  );
  const [days, micros] = splitOperand(emit, moment);
  emit.emit(js`if (${read} === false || Math.abs(${days}) > ${FAR_DAY}) return undefined;`);
  return emit.compute(js`${read}(${days}, (${micros} / ${MINUTE_MICROS}) | 0)`);
}

const EXTRACT = {
  name: 'extract',
  returns: 'numeric',
  nulls: 'result',
  summary: 'One field, such as `year`, `dow` or `epoch`. It is written `extract(field FROM value)`.',
} as const;

const DATE_PART = {
  name: 'date_part',
  returns: 'double precision',
  nulls: 'result',
  summary: 'The same as `extract`, as a double.',
} as const;

const asNarrow: ScalarFunction['inline'] = (emit, args) => {
  const value = inlineExtract(emit, args);
  return value && { form: 'narrow', value, scale: 0, shown: null };
};

const asDouble: ScalarFunction['inline'] = (emit, args) => {
  const value = inlineExtract(emit, args);
  return value && { form: 'number', value };
};

export const EXTRACTION: readonly ScalarFunction[] = [
  { ...EXTRACT, args: ['text', 'date'], inline: asNarrow, body: extractFromDate },
  { ...EXTRACT, args: ['text', 'time'], body: extractFromTime },
  { ...EXTRACT, args: ['text', 'interval'], body: extractFromInterval },
  {
    ...DATE_PART,
    args: ['text', 'date'],
    inline: asDouble,
    body: (name: string, days: number) => partOfTimestamp(name, toTimestamp(days), 'timestamp'),
  },
  {
    ...DATE_PART,
    args: ['text', 'time'],
    body: (name: string, time: Decimal) => toDouble(extractFromTime(name, time), name),
  },
  { ...DATE_PART, args: ['text', 'interval'], body: partOfInterval },
  ...TIMESTAMP_TYPES.flatMap((type): ScalarFunction[] => [
    {
      ...EXTRACT,
      args: ['text', type],
      inline: asNarrow,
      body: (name: string, value: Decimal) => extractFromTimestamp(name, value, type),
    },
    {
      ...DATE_PART,
      args: ['text', type],
      inline: asDouble,
      body: (name: string, value: Decimal) => partOfTimestamp(name, value, type),
    },
  ]),
];
