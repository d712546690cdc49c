import { compareDecimals, type Decimal } from '../types/decimal.js';
import { type Batch, batchOf, gatherInts } from './batch.js';
import { type Column, rangeOf, rowNumbers, type TextColumn, textColumn } from './column.js';
import { RadixSorter } from './radix-sort.js';
import { compareBytes } from './text-entries.js';

export interface SortKey {
  readonly column: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export function ascending(column: number): SortKey {
  return { column, descending: false, nullsFirst: false };
}

/**
 * A key is read as a series of signed 32-bit words that order like its values. Each row has one word in `words`, or
 * for text as many as it takes to reach the end of the string.
 */
type Level =
  | { readonly kind: 'words'; readonly words: Int32Array; readonly flip: number }
  | { readonly kind: 'text'; readonly column: TextColumn; readonly flip: number }
  /** Rows that are NULL pass over the `valueLevels` that follow. */
  | { readonly kind: 'nulls'; readonly words: Int32Array; readonly flip: number; readonly valueLevels: number };

const SIGN = 1 << 31;
const WORD = 2 ** 32;

function narrowWords(values: Float64Array): Int32Array[] {
  const [least, greatest] = rangeOf(values);
  const high = new Int32Array(values.length);
  if (greatest - least < WORD) {
    for (let row = 0; row < values.length; row++) high[row] = (values[row] - least) ^ SIGN;
    return [high];
  }
  // The first word takes as many of the differing bits as it can, so that it leaves few ties.
  const unit = 2 ** Math.ceil(Math.log2(greatest - least) - 31);
  const base = Math.floor(least / unit);
  const low = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const units = Math.floor(values[row] / unit);
    high[row] = (units - base) ^ SIGN;
    low[row] = values[row] - units * unit;
  }
  return [high, low];
}

function floatWords(values: Float64Array): Int32Array[] {
  const halves = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
  const high = new Int32Array(values.length);
  const low = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    if (values[row] !== values[row]) {
      high[row] = ~SIGN;
    } else if (values[row] === 0) {
      low[row] = SIGN;
    } else {
      const negative = halves[row * 2 + 1] >> 31;
      high[row] = halves[row * 2 + 1] ^ (negative >>> 1);
      low[row] = halves[row * 2] ^ negative ^ SIGN;
    }
  }
  return [high, low];
}

/** Each item's place among the distinct items, given their sorted order. */
function ranks(order: Int32Array, compare: (a: number, b: number) => number): Int32Array {
  const result = new Int32Array(order.length);
  for (let at = 1; at < order.length; at++) {
    result[order[at]] = result[order[at - 1]] + (compare(order[at - 1], order[at]) === 0 ? 0 : 1);
  }
  return result;
}

function wideWords(values: readonly Decimal[]): Int32Array[] {
  const scale = values.at(0)?.scale ?? 0;
  if (scale >= 0 && values.every((value) => value.scale === scale && BigInt.asIntN(64, value.units) === value.units)) {
    const halves = new Int32Array(BigInt64Array.from(values, (value) => value.units).buffer);
    const rows = rowNumbers(values.length);
    return [rows.map((row) => halves[row * 2 + 1]), rows.map((row) => halves[row * 2] ^ SIGN)];
  }
  const compare = (a: number, b: number) => compareDecimals(values[a], values[b]);
  return [ranks(rowNumbers(values.length).toSorted(compare), compare)];
}

function dictionaryWords({ entries, values }: TextColumn): Int32Array[] {
  const { bytes, offsets } = entries;
  const order = sortOrder(batchOf([textColumn(entries)], entries.count), [ascending(0)]);
  const compare = (a: number, b: number) =>
    compareBytes(bytes, offsets[a], offsets[a + 1], bytes, offsets[b], offsets[b + 1]);
  return [gatherInts(ranks(order, compare), values)];
}

function valueLevels(column: Column, flip: number): Level[] {
  const levels = (arrays: Int32Array[]) => arrays.map((words): Level => ({ kind: 'words', words, flip }));
  switch (column.form) {
    case 'int':
      return levels([column.values]);
    case 'float':
      return levels(floatWords(column.values));
    case 'narrow':
      return levels(narrowWords(column.values));
    case 'wide':
      return levels(wideWords(column.values));
    case 'text':
      return column.entries.count * 4 < column.values.length
        ? levels(dictionaryWords(column))
        : [{ kind: 'text', column, flip }];
  }
}

function keyLevels(column: Column, key: SortKey): Level[] {
  const levels = valueLevels(column, key.descending ? -1 : 0);
  if (!column.nulls) return levels;
  const words = new Int32Array(column.nulls);
  return [{ kind: 'nulls', words, flip: key.nullsFirst ? -1 : 0, valueLevels: levels.length }, ...levels];
}

function fillWords({ words, order }: RadixSorter, source: Int32Array, flip: number, start: number, end: number): void {
  for (let at = start; at < end; at++) words[at] = source[order[at]] ^ flip;
}

/** Bytes `depth` to `depth + 3` of each string. Zeros pad it, and text has none of its own. */
function fillText(sorter: RadixSorter, column: TextColumn, flip: number, start: number, end: number, depth: number) {
  const { words, order } = sorter;
  const { view, offsets } = column.entries;
  for (let at = start; at < end; at++) {
    const entry = column.values[order[at]];
    const from = offsets[entry] + depth;
    const left = offsets[entry + 1] - from;
    let word = 0;
    if (left >= 4) word = view.getInt32(from);
    else for (let k = 0; k < left; k++) word |= view.getUint8(from + k) << (24 - 8 * k);
    words[at] = word ^ SIGN ^ flip;
  }
}

/** Sorts on one word, then each run of ties on the next. */
function sortByRefining(sorter: RadixSorter, levels: readonly Level[]): void {
  // Runs still to sort, four numbers each: start, end, level and depth into the text.
  const runs = [0, sorter.order.length, 0, 0];
  for (let top = runs.length; top > 0;) {
    const depth = runs[--top];
    const index = runs[--top];
    const end = runs[--top];
    const start = runs[--top];
    const level = levels[index];
    if (level.kind === 'text') fillText(sorter, level.column, level.flip, start, end, depth);
    else fillWords(sorter, level.words, level.flip, start, end);
    sorter.sort(start, end);
    if (level.kind === 'words' && index === levels.length - 1) continue;

    const { words } = sorter;
    for (let first = start, last = start + 1; first < end; first = last++) {
      while (last < end && words[last] === words[first]) last++;
      if (last - first < 2) continue;
      const word = words[first] ^ level.flip;
      const moreText = level.kind === 'text' && (word & 0xff) !== 0;
      const next = moreText ? index : index + 1 + (level.kind === 'nulls' ? word * level.valueLevels : 0);
      if (next === levels.length) continue;
      runs[top++] = first;
      runs[top++] = last;
      runs[top++] = next;
      runs[top++] = moreText ? depth + 4 : 0;
    }
  }
}

/** Whether the words span so few values that many are equal, yet enough that the runs of equal ones are short. */
function hasShortTies(words: Int32Array): boolean {
  let least = words[0];
  let greatest = least;
  for (let row = 1; row < words.length; row++) {
    if (words[row] < least) least = words[row];
    if (words[row] > greatest) greatest = words[row];
  }
  return greatest - least < words.length * 8 && greatest - least > words.length / 1000;
}

/** The row numbers of `batch` in key order. Ties keep their order. */
export function sortOrder(batch: Batch, keys: readonly SortKey[]): Int32Array {
  const { length } = batch;
  const levels = keys.flatMap((key) => keyLevels(batch.columns[key.column], key));
  const sorter = new RadixSorter(rowNumbers(length).slice());
  if (levels.length === 0 || length < 2) return sorter.order;
  if (levels.length <= 3 && levels.every((level) => level.kind === 'words') && hasShortTies(levels[0].words)) {
    // A stable sort of all rows on each word, from the last to the first, beats visiting many short runs.
    for (const { words, flip } of levels.toReversed()) {
      fillWords(sorter, words, flip, 0, length);
      sorter.sort(0, length);
    }
  } else {
    sortByRefining(sorter, levels);
  }
  return sorter.order;
}
