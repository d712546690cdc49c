import { type Decimal, formatDecimal, normalize } from '../../types/decimal.js';
import type { TypeName } from '../../types/sql-type.js';
import { type Column, isNarrow, POWERS_OF_TEN } from '../../vector/column.js';
import { comparedColumn } from '../indexes/keys.js';

// This hash is part of the stored format, as docs/formats.md gives it. Rows lie where it once sent them.

const NULL_WORD = 0x9e3779b9 | 0;

const double = new DataView(new ArrayBuffer(8));

/** MurmurHash3's step for four bytes. */
function absorb(hash: number, word: number): number {
  const scaled = Math.imul(word, 0xcc9e2d51);
  const mixed = hash ^ Math.imul((scaled << 15) | (scaled >>> 17), 0x1b873593);
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0;
}

/** MurmurHash3's last step, without the sign bit. */
function finish(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 1;
}

function absorbNumber(hash: number, value: number): number {
  if (value !== value) return absorb(absorb(hash, 0), 0x7ff80000);
  // Adding zero turns -0 into 0.
  double.setFloat64(0, value + 0, true);
  return absorb(absorb(hash, double.getInt32(0, true)), double.getInt32(4, true));
}

function absorbBytes(start: number, bytes: Uint8Array, from: number, to: number): number {
  let hash = start;
  let at = from;
  for (; at + 4 <= to; at += 4)
    hash = absorb(hash, bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24));
  let rest = 0;
  for (let shift = 0; at < to; at++, shift += 8) rest |= bytes[at] << shift;
  return absorb(absorb(hash, rest), to - from);
}

/** One division gives the same double from any scale, so a number hashes alike in every form that it can have. */
function absorbDecimal(hash: number, value: Decimal): number {
  const shortest = normalize(value);
  if (isNarrow(shortest)) return absorbNumber(hash, Number(shortest.units) / POWERS_OF_TEN[shortest.scale]);
  const digits = Buffer.from(formatDecimal(shortest));
  return absorbBytes(hash, digits, 0, digits.length);
}

function absorbValue(hash: number, column: Column, row: number): number {
  switch (column.form) {
    case 'wide':
      return absorbDecimal(hash, column.values[row]);
    case 'text': {
      const { bytes, offsets } = column.entries;
      return absorbBytes(hash, bytes, offsets[column.values[row]], offsets[column.values[row] + 1]);
    }
    case 'narrow':
      return absorbNumber(hash, column.values[row] / POWERS_OF_TEN[column.scale]);
    default:
      return absorbNumber(hash, column.values[row]);
  }
}

/** 31 bits for each row. `depth` is 0 or 1, and makes the two levels independent of each other on the same key. */
export function partitionHashes(keys: readonly Column[], types: readonly TypeName[], depth: number): Int32Array {
  const hashes = new Int32Array(keys[0].values.length).fill(depth);
  for (const [at, key] of keys.entries()) {
    const column = comparedColumn(key, types[at]);
    const { nulls } = column;
    for (let row = 0; row < hashes.length; row++)
      hashes[row] = nulls?.[row] ? absorb(hashes[row], NULL_WORD) : absorbValue(hashes[row], column, row);
  }
  for (let row = 0; row < hashes.length; row++) hashes[row] = finish(hashes[row]);
  return hashes;
}

const FAMILIES: readonly (readonly TypeName[])[] = [
  ['smallint', 'integer', 'bigint', 'numeric'],
  ['real', 'double precision'],
  ['text', 'varchar'],
  ['timestamp', 'timestamptz'],
];

/** Whether equal values of the two types hash alike. */
export function hashAlike(a: TypeName, b: TypeName): boolean {
  return a === b || FAMILIES.some((family) => family.includes(a) && family.includes(b));
}
