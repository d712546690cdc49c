import * as arrow from '@uwdata/flechette';
import type { Decimal } from '../types/decimal.js';
import { Arena } from '../vector/arena.js';
import { type ExactColumn, narrowColumn, type NarrowColumn, wideColumn } from '../vector/column.js';

// Conversions between Arrow's buffers and Dogear's arrays.

/** The Arrow type of each SQL type that has just one. */
export const ARROW_TYPES = {
  boolean: arrow.bool(),
  smallint: arrow.int16(),
  integer: arrow.int32(),
  bigint: arrow.int64(),
  real: arrow.float32(),
  'double precision': arrow.float64(),
  text: arrow.utf8(),
  date: arrow.dateDay(),
  time: arrow.timeMicrosecond(),
  timestamp: arrow.timestamp(arrow.TimeUnit.MICROSECOND, null),
  timestamptz: arrow.timestamp(arrow.TimeUnit.MICROSECOND, 'UTC'),
} as const;

const WORD = 2 ** 32;

/** One bit for each flag, set where the flag equals `set`. */
export function packBits(flags: Uint8Array | Int32Array, set: 0 | 1): Uint8Array {
  const bits = new Uint8Array(Math.ceil(flags.length / 8));
  for (let row = 0; row < flags.length; row++) bits[row >> 3] |= (flags[row] ^ set ^ 1) << (row & 7);
  return bits;
}

/** The reverse of `packBits`. */
export function unpackBits(bits: Uint8Array, length: number, set: 0 | 1): Uint8Array {
  const flags = new Uint8Array(length);
  for (let row = 0; row < length; row++) flags[row] = ((bits[row >> 3] >> (row & 7)) & 1) ^ set ^ 1;
  return flags;
}

/** Undefined unless the values have one scale and fit in 64 bits. */
export function toInt64(column: NarrowColumn, arena?: Arena): BigInt64Array;
export function toInt64(column: ExactColumn): BigInt64Array | undefined;
export function toInt64(column: ExactColumn, arena = new Arena()): BigInt64Array | undefined {
  if (column.form === 'wide') {
    const fits = ({ units, scale }: Decimal) => scale === 0 && BigInt.asIntN(64, units) === units;
    return column.values.every(fits) ? BigInt64Array.from(column.values, (value) => value.units) : undefined;
  }
  const halves = arena.ints(column.values.length * 2);
  for (let row = 0; row < column.values.length; row++) {
    const high = Math.floor(column.values[row] / WORD);
    halves[row * 2] = column.values[row] - high * WORD;
    halves[row * 2 + 1] = high;
  }
  return new BigInt64Array(halves.buffer, halves.byteOffset, column.values.length);
}

/** Goes through the 32-bit halves, which is twenty times faster than through BigInt. */
export function fromInt64(
  bytes: Uint8Array,
  nulls: Uint8Array | null,
  scale: number,
  shown: Uint8Array | null,
): ExactColumn {
  const halves = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const values = new Float64Array(halves.length / 2);
  for (let row = 0; row < values.length; row++) {
    values[row] = halves[row * 2 + 1] * WORD + (halves[row * 2] >>> 0);
    if (Math.abs(values[row]) > Number.MAX_SAFE_INTEGER) {
      const wide = new BigInt64Array(bytes.buffer, bytes.byteOffset, values.length);
      return wideColumn(
        Array.from(wide, (units) => ({ units, scale })),
        nulls,
      );
    }
  }
  return narrowColumn(values, nulls, scale, shown);
}
