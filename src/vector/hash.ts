import { type Decimal, normalize } from '../types/decimal.js';
import { isWhole, type TypeName } from '../types/sql-type.js';
import { type Column, isNarrow, POWERS_OF_TEN } from './column.js';
import { scratchInts } from './scratch.js';
import type { TextEntries } from './text-entries.js';

// Equal values hash alike whatever their form or scale. Hashes decide the order of groups and of partitioned joins,
// so a change here needs a new cursor format version.

const NULL_HASH = 0x5bd1e995;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashDouble(value: number): number {
  if ((value | 0) === value) return value | 0;
  if (value !== value) return 1;
  double[0] = value;
  return mix(1, halves[0]) ^ halves[1];
}

/** A number that has a narrow form hashes as its nearest double, which one division finds from any scale. */
function hashDecimal(value: Decimal): number {
  const shortest = normalize(value);
  const { units, scale } = shortest;
  if (isNarrow(shortest)) return hashDouble(Number(units) / POWERS_OF_TEN[scale]);
  return mix(scale, Number(BigInt.asIntN(32, units))) ^ Number(BigInt.asIntN(32, units >> 32n));
}

function hashEntry({ view, offsets }: TextEntries, entry: number): number {
  const end = offsets[entry + 1];
  let at = offsets[entry];
  let hash = Math.imul(end - at, 0x85ebca6b);
  for (; at + 4 <= end; at += 4) hash = mix(hash, view.getInt32(at, true));
  let rest = 0;
  for (; at < end; at++) rest = (rest << 8) | view.getUint8(at);
  return mix(hash, rest);
}

function hashText(entries: TextEntries, codes: Int32Array, words: Int32Array): void {
  if (!entries.hashes && (entries.hashedRows += codes.length) > entries.count * 2) {
    entries.hashes = new Int32Array(entries.count);
    for (let entry = 0; entry < entries.count; entry++) entries.hashes[entry] = hashEntry(entries, entry);
  }
  const { hashes } = entries;
  if (hashes) for (let row = 0; row < codes.length; row++) words[row] = hashes[codes[row]];
  else for (let row = 0; row < codes.length; row++) words[row] = hashEntry(entries, codes[row]);
}

function hashDoubles(values: Float64Array, divisor: number, words: Int32Array): void {
  if (divisor === 1) for (let row = 0; row < values.length; row++) words[row] = hashDouble(values[row]);
  else for (let row = 0; row < values.length; row++) words[row] = hashDouble(values[row] / divisor);
}

const scratch = scratchInts();

/** One word for each value, valid until the next call. */
function wordsOf(column: Column): Int32Array {
  if (column.form === 'int') return column.values;
  const words = scratch(column.values.length);
  if (column.form === 'text') hashText(column.entries, column.values, words);
  else if (column.form === 'wide') column.values.forEach((value, row) => (words[row] = hashDecimal(value)));
  else hashDoubles(column.values, column.form === 'narrow' ? POWERS_OF_TEN[column.scale] : 1, words);
  return words;
}

function mixIn(hashes: Int32Array, words: Int32Array, nulls: Uint8Array | null, mask: number): void {
  for (let row = 0; row < hashes.length; row++) {
    const word = nulls !== null && nulls[row] === 1 ? NULL_HASH : words[row];
    hashes[row] = mix(mix(0, word), hashes[row]) & mask;
  }
}

/** Whether keys of these types take `hashWholes`. */
export function hashesByValue(types: readonly TypeName[], bits: number): boolean {
  return types.length === 1 && isWhole(types[0]) && bits === 31;
}

/** From here on, `hashWholes` gives hashes that several values may share. */
export const FIRST_MIXED = 2 ** 30;

/** The least value that is its own hash, but for this offset. */
const LEAST_PLAIN = -(2 ** 26);

function mixedHash(word: number): number {
  return FIRST_MIXED | (mix(mix(0, word), 0) >>> 2);
}

function hashWhole(value: number): number {
  const plain = value - LEAST_PLAIN;
  return plain >= 0 && plain < FIRST_MIXED ? plain | 0 : mixedHash(hashDouble(value));
}

function hashWholeInts(values: Int32Array, hashes: Int32Array): void {
  for (let row = 0; row < values.length; row++) hashes[row] = hashWhole(values[row]);
}

function hashWholeDoubles(values: Float64Array, hashes: Int32Array): void {
  for (let row = 0; row < values.length; row++) hashes[row] = hashWhole(values[row]);
}

/**
 * A hash of 31 bits for one key of whole numbers. The usual values keep their order and have a hash to themselves, so
 * that they need not be compared, and neighbours stay neighbours in a table.
 */
export function hashWholes(key: Column): Int32Array {
  const hashes = new Int32Array(key.values.length);
  if (key.form === 'wide') {
    key.values.forEach(
      (value, row) => (hashes[row] = isNarrow(value) ? hashWhole(Number(value.units)) : mixedHash(hashDecimal(value))),
    );
  } else if (key.values instanceof Int32Array) {
    hashWholeInts(key.values, hashes);
  } else {
    hashWholeDoubles(key.values, hashes);
  }
  const { nulls } = key;
  if (nulls) for (let row = 0; row < nulls.length; row++) if (nulls[row] === 1) hashes[row] = mixedHash(NULL_HASH);
  return hashes;
}

/** A non-negative hash of up to 31 bits for each row. */
export function hashRows(keys: readonly Column[], length: number, bits = 31): Int32Array {
  const hashes = new Int32Array(length);
  for (const key of keys) mixIn(hashes, wordsOf(key), key.nulls, 2 ** bits - 1);
  return hashes;
}
