import { parseFloat16 } from 'hyparquet/src/convert.js';
import { DAY_MICROS, JULIAN_EPOCH } from '../../types/calendar.js';
import { checkedDate, checkedTimestamp, infiniteTimestamp, isInfiniteDate } from '../../types/datetime.js';
import { type Decimal, fitDecimal, magnitude, whole } from '../../types/decimal.js';
import { outOfRange, sqlError } from '../../types/errors.js';
import { finiteInterval, formatInterval } from '../../types/interval.js';
import type { TypeName, Value } from '../../types/sql-type.js';
import { type Column, columnOf, floatColumn, intColumn, MAX_NARROW_SCALE, narrowColumn } from '../../vector/column.js';
import type { ReadOptions } from '../incoming-file.js';
import { eachRow } from './each-row.js';
import { INFINITY_MICROS } from './fixed-values.js';
import { type Scalar, sqlTypeOf, type TimeUnit } from './shape.js';

/** One little-endian value of `width` bytes for each row. A boolean is a number. */
export interface FixedWidth {
  readonly view: DataView;
  readonly width: number;
  readonly nulls: Uint8Array | null;
}

const WORD = 2 ** 32;
const SAFE = Number.MAX_SAFE_INTEGER;
const MICROS_IN = { second: 1e6, milli: 1e3, micro: 1 };

function countOf({ view, width }: FixedWidth): number {
  return view.byteLength / width;
}

/** Exact for each value that is a safe integer, and 0 for NULL. */
export function numbersOf(values: FixedWidth, signed = true): Float64Array {
  const { view, width, nulls } = values;
  const numbers = new Float64Array(countOf(values));
  for (let row = 0, start = 0; row < numbers.length; row++, start += width) {
    if (nulls !== null && nulls[row]) continue;
    if (width === 1) numbers[row] = signed ? view.getInt8(start) : view.getUint8(start);
    else if (width === 2) numbers[row] = signed ? view.getInt16(start, true) : view.getUint16(start, true);
    else {
      let at = start + width - 4;
      let number = signed ? view.getInt32(at, true) : view.getUint32(at, true);
      while (at > start) number = number * WORD + view.getUint32((at -= 4), true);
      numbers[row] = number;
    }
  }
  return numbers;
}

function bigIntAt({ view, width }: FixedWidth, row: number, signed = true): bigint {
  const start = row * width;
  if (width === 8) return signed ? view.getBigInt64(start, true) : view.getBigUint64(start, true);
  let at = start + width - 4;
  let value = BigInt(signed ? view.getInt32(at, true) : view.getUint32(at, true));
  while (at > start) value = (value << 32n) | BigInt(view.getUint32((at -= 4), true));
  return value;
}

/** False if one is NaN. */
function allWithin(numbers: Float64Array, least: number, greatest: number): boolean {
  for (let row = 0; row < numbers.length; row++) if (!(numbers[row] >= least && numbers[row] <= greatest)) return false;
  return true;
}

/** The slow way, for values that are very large or wrong. */
function oneByOne(type: TypeName, values: FixedWidth, read: (row: number) => Value): Column {
  return columnOf(type, eachRow(countOf(values), values.nulls, read));
}

function integers(values: FixedWidth, type: TypeName, signed: boolean): Column {
  const numbers = numbersOf(values, signed);
  if (type === 'smallint' || type === 'integer') {
    const limit = type === 'smallint' ? 2 ** 15 : 2 ** 31;
    if (!allWithin(numbers, -limit, limit - 1)) throw outOfRange(type);
    return intColumn(new Int32Array(numbers), values.nulls);
  }
  if (allWithin(numbers, -SAFE, SAFE)) return narrowColumn(numbers, values.nulls);
  return oneByOne(type, values, (row) => whole(bigIntAt(values, row, signed)));
}

function floats(values: FixedWidth): Column {
  const { view, width, nulls } = values;
  const numbers = new Float64Array(countOf(values));
  for (let row = 0; row < numbers.length; row++) {
    if (width === 8) numbers[row] = view.getFloat64(row * 8, true);
    else if (width === 4) numbers[row] = view.getFloat32(row * 4, true);
    else numbers[row] = parseFloat16(new Uint8Array(view.buffer, view.byteOffset + row * 2, 2)) as number;
  }
  return floatColumn(numbers, nulls);
}

function decimals(values: FixedWidth, precision: number, scale: number): Column {
  const numbers = numbersOf(values);
  const limit = Math.min(10 ** precision - 1, SAFE);
  if (scale >= 0 && scale <= MAX_NARROW_SCALE && allWithin(numbers, -limit, limit))
    return narrowColumn(numbers, values.nulls, scale);
  const read = (row: number): Decimal => {
    const units = bigIntAt(values, row);
    return scale < 0 ? whole(units * 10n ** BigInt(-scale)) : { units, scale };
  };
  return oneByOne('numeric', values, (row) => fitDecimal(read(row), precision, scale));
}

function dates(values: FixedWidth, unitsPerDay: number): Column {
  const days = numbersOf(values);
  if (unitsPerDay > 1) days.forEach((units, row) => (days[row] = units / unitsPerDay));
  if (unitsPerDay === 1 && allWithin(days, -JULIAN_EPOCH, 2 ** 30))
    return intColumn(new Int32Array(days), values.nulls);
  return oneByOne('date', values, (row) => {
    if (!Number.isInteger(days[row])) throw sqlError('datetime_field_overflow', 'a date has a time of day');
    return isInfiniteDate(days[row]) ? days[row] : checkedDate(days[row]);
  });
}

function exactMicros(count: bigint, unit: TimeUnit, { nanoseconds }: ReadOptions): bigint {
  if (unit !== 'nano') return count * BigInt(MICROS_IN[unit]);
  const extra = ((count % 1000n) + 1000n) % 1000n;
  if (extra === 0n || nanoseconds === 'truncate') return (count - extra) / 1000n;
  const message =
    'a time has nanoseconds, and only microseconds can be kept; to cut them off, set nanoseconds=truncate';
  throw sqlError('datetime_field_overflow', message);
}

/** Reads 64 bits of nanoseconds by halves, so that no step is rounded. NaN where some would be cut off unasked. */
function nanosAsMicros({ view, width, nulls }: FixedWidth, truncates: boolean): Float64Array {
  const micros = new Float64Array(view.byteLength / width);
  for (let row = 0; row < micros.length; row++) {
    if (nulls !== null && nulls[row]) continue;
    const high = view.getInt32(row * width + 4, true);
    const upper = Math.floor(high / 1000);
    const rest = (high - upper * 1000) * WORD + view.getUint32(row * width, true);
    const lower = Math.floor(rest / 1000);
    micros[row] = truncates || lower * 1000 === rest ? upper * WORD + lower : NaN;
  }
  return micros;
}

function quickMicros(values: FixedWidth, unit: TimeUnit, { nanoseconds }: ReadOptions): Float64Array {
  if (unit === 'nano') return nanosAsMicros(values, nanoseconds === 'truncate');
  const numbers = numbersOf(values);
  if (unit !== 'micro') for (let row = 0; row < numbers.length; row++) numbers[row] *= MICROS_IN[unit];
  return numbers;
}

function times(values: FixedWidth, unit: TimeUnit, options: ReadOptions): Column {
  const micros = quickMicros(values, unit, options);
  if (allWithin(micros, 0, DAY_MICROS)) return narrowColumn(micros, values.nulls);
  return oneByOne('time', values, (row) => {
    const exact = exactMicros(bigIntAt(values, row), unit, options);
    if (exact < 0n || exact > DAY_MICROS) throw sqlError('datetime_field_overflow', 'time out of range');
    return whole(exact);
  });
}

function timestamps(values: FixedWidth, unit: TimeUnit, options: ReadOptions): Column {
  const micros = quickMicros(values, unit, options);
  if (allWithin(micros, -SAFE, SAFE)) return narrowColumn(micros, values.nulls);
  return oneByOne('timestamp', values, (row) => {
    const count = bigIntAt(values, row);
    if (magnitude(count) >= INFINITY_MICROS) return infiniteTimestamp(Number(count));
    return checkedTimestamp(exactMicros(count, unit, options));
  });
}

/** Nanoseconds since midnight, and then a Julian day. */
function int96Timestamps(values: FixedWidth, options: ReadOptions): Column {
  const { view, nulls } = values;
  const dayAt = (row: number) => view.getInt32(row * 12 + 8, true) - JULIAN_EPOCH;
  const micros = quickMicros(values, 'nano', options).map((time, row) => {
    const midnight = nulls?.[row] ? 0 : dayAt(row) * DAY_MICROS;
    return Number.isSafeInteger(midnight) && Number.isSafeInteger(time) ? midnight + time : NaN;
  });
  if (allWithin(micros, -SAFE, SAFE)) return narrowColumn(micros, nulls);
  return oneByOne('timestamp', values, (row) => {
    const time = exactMicros(view.getBigInt64(row * 12, true), 'nano', options);
    return checkedTimestamp(BigInt(dayAt(row)) * BigInt(DAY_MICROS) + time);
  });
}

function intervals(values: FixedWidth, { fields }: Scalar & { kind: 'interval' }, options: ReadOptions): Column {
  const { view, width } = values;
  return oneByOne('interval', values, (row) => {
    const field = (name: (typeof fields)[number]) =>
      fields.includes(name) ? view.getInt32(row * width + fields.indexOf(name) * 4, true) : 0;
    const micros = fields.includes('nanos')
      ? exactMicros(view.getBigInt64(row * width + 8, true), 'nano', options)
      : BigInt(field('millis')) * 1000n;
    return formatInterval(finiteInterval(field('months'), field('days'), micros));
  });
}

export function fixedColumn(scalar: Scalar, values: FixedWidth, options: ReadOptions): Column {
  switch (scalar.kind) {
    case 'boolean':
      return intColumn(new Int32Array(numbersOf(values)), values.nulls);
    case 'integer':
      return integers(values, sqlTypeOf(scalar).name, scalar.signed);
    case 'float':
      return floats(values);
    case 'decimal':
      return decimals(values, scalar.precision, scalar.scale);
    case 'date':
    case 'date-millis':
      return dates(values, scalar.kind === 'date' ? 1 : DAY_MICROS / 1000);
    case 'time':
      return times(values, scalar.unit, options);
    case 'timestamp':
    case 'timestamptz':
      return timestamps(values, scalar.unit, options);
    case 'int96':
      return int96Timestamps(values, options);
    case 'duration':
      return oneByOne('interval', values, (row) =>
        formatInterval(finiteInterval(0, 0, exactMicros(bigIntAt(values, row), scalar.unit, options))),
      );
    case 'interval':
      return intervals(values, scalar, options);
    default:
      throw new TypeError(`a value of type ${scalar.kind} is stored as a number`);
  }
}
