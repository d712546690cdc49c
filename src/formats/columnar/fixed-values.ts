import type { ResultColumn } from '../../plan/logical.js';
import { toInt64 } from '../../storage/arrow-buffers.js';
import { formatTimestamp, isInfiniteTimestamp } from '../../types/datetime.js';
import { type Decimal, formatDecimal, isSpecial, round } from '../../types/decimal.js';
import { quoted, sqlError } from '../../types/errors.js';
import { type Column, type ExactColumn, MAX_NARROW_SCALE, rescale, toWide } from '../../vector/column.js';
import { asBuffer } from '../../vector/text-entries.js';
import { decodedBytes } from './binary-values.js';
import { valueType } from './value-type.js';

export type Width = 1 | 2 | 4 | 8 | 16;

/** DuckDB's infinite timestamp, which is PostgreSQL's too. */
export const INFINITY_MICROS = 2n ** 63n - 1n;

function microseconds(value: Decimal, name: string): bigint {
  if (isInfiniteTimestamp(value)) return value.units < 0n ? -INFINITY_MICROS : INFINITY_MICROS;
  if (value.units < INFINITY_MICROS) return value.units;
  const message = `timestamp ${formatTimestamp(value, ' ', '')} in column ${quoted(name)} does not fit in 64 bits`;
  throw sqlError('datetime_field_overflow', message, { hint: 'Cast the column to text.' });
}

function decimalUnits(value: Decimal, scale: number, name: string): bigint {
  if (!isSpecial(value)) return round(value, scale).units;
  const message = `${formatDecimal(value)} in column ${quoted(name)} does not fit in a decimal`;
  throw sqlError('numeric_value_out_of_range', message, {
    hint: 'Cast the column to numeric with no precision, which is written as text.',
  });
}

function fromBigInts(units: readonly bigint[], width: Width): ArrayBufferView {
  if (width === 4) return Int32Array.from(units, Number);
  if (width === 8) return BigInt64Array.from(units);
  return BigInt64Array.from({ length: units.length * 2 }, (_, at) => units[at >> 1] >> (at & 1 ? 64n : 0n));
}

function signExtended({ buffer, length }: BigInt64Array): Int32Array {
  const halves = new Int32Array(buffer);
  const words = new Int32Array(length * 4);
  for (let row = 0; row < length; row++) {
    words[row * 4] = halves[row * 2];
    words[row * 4 + 1] = halves[row * 2 + 1];
    words[row * 4 + 2] = words[row * 4 + 3] = halves[row * 2 + 1] >> 31;
  }
  return words;
}

/** Processors differ in the bits of the NaN that they compute, and the file must not. */
function floats(values: Float64Array, width: Width): ArrayBufferView {
  const result = width === 4 ? new Float32Array(values) : values.slice();
  for (let row = 0; row < values.length; row++) if (values[row] !== values[row]) result[row] = NaN;
  return result;
}

/** Collects values that are not NULL, as little-endian numbers of `width` bytes. A boolean is one byte, and a uuid its own 16. */
export class FixedValues {
  count = 0;
  private readonly chunks: Buffer[] = [];
  private readonly scale: number;

  constructor(
    private readonly column: ResultColumn,
    readonly width: Width,
  ) {
    const type = valueType(column);
    this.scale = type.kind === 'decimal' ? type.scale : 0;
  }

  append(values: Column): void {
    this.chunks.push(asBuffer(this.encode(values)));
    this.count += values.values.length;
  }

  /** Puts the values end to end at the start of `target`, and returns that part of it. */
  copyTo(target: Uint8Array): Uint8Array {
    let at = 0;
    for (const chunk of this.chunks) at += chunk.copy(target, at);
    return target.subarray(0, at);
  }

  private encode(column: Column): ArrayBufferView {
    switch (column.form) {
      case 'int':
        if (this.width === 4) return column.values;
        return this.width === 2 ? new Int16Array(column.values) : new Uint8Array(column.values);
      case 'float':
        return floats(column.values, this.width);
      case 'text':
        return decodedBytes(column).entries.bytes;
      default:
        return this.encodeExact(column);
    }
  }

  private encodeExact(column: ExactColumn): ArrayBufferView {
    const { width, scale } = this;
    const mayFit = column.form === 'narrow' && column.scale <= scale && scale <= MAX_NARROW_SCALE;
    const narrow = mayFit ? rescale(column, scale) : undefined;
    if (narrow) {
      if (width === 4) return new Int32Array(narrow.values);
      return width === 8 ? toInt64(narrow) : signExtended(toInt64(narrow));
    }
    const { name, type } = this.column;
    const units = toWide(column).values.map((value) => {
      if (type === 'numeric') return decimalUnits(value, scale, name);
      return type === 'bigint' ? value.units : microseconds(value, name);
    });
    return fromBigInts(units, width);
  }
}
