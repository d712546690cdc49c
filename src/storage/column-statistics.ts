import { withoutPadding } from '../types/character.js';
import { compareDecimals } from '../types/decimal.js';
import { type TypeName, TYPES, type Value } from '../types/sql-type.js';
import { type Column, columnOf, valueAt } from '../vector/column.js';
import { hashRows } from '../vector/hash.js';
import { compareBytes } from '../vector/text-entries.js';
import type { ColumnChunk, Runs } from './table.js';

export type Statistics = Pick<ColumnChunk, 'nulls' | 'distinct' | 'min' | 'max' | 'sorted'>;

/** Of two rows that are not NULL. */
type Comparison = (a: number, b: number) => number;

const LONGEST_BOUND = 128;

export function countNulls({ nulls }: Column): number {
  let count = 0;
  if (nulls) for (let row = 0; row < nulls.length; row++) count += nulls[row];
  return count;
}

/** About how many values there are, from the share of a bitmap that their hashes leave empty. */
export function estimateDistinct(column: Column): number {
  const { length } = column.values;
  const { nulls } = column;
  const hashes = hashRows([column], length);
  const width = Math.max(12, Math.min(30, 35 - Math.clz32(length)));
  const bits = new Int32Array(2 ** (width - 5));
  let set = 0;
  for (let row = 0; row < length; row++) {
    if (nulls !== null && nulls[row] === 1) continue;
    const bit = hashes[row] >>> (31 - width);
    set += (~bits[bit >> 5] >>> (bit & 31)) & 1;
    bits[bit >> 5] |= 1 << (bit & 31);
  }
  const estimate = Math.round(-(2 ** width) * Math.log1p(-set / 2 ** width));
  const present = length - countNulls(column);
  // The optimizer takes a column whose values all differ for a key.
  return estimate > present * 0.99 ? present : estimate;
}

function comparisonOf(column: Column): Comparison {
  if (column.form === 'wide') return (a, b) => compareDecimals(column.values[a], column.values[b]);
  const { values } = column;
  // NaN is greater than any other value.
  if (column.form !== 'text')
    return (a, b) => values[a] - values[b] || Number(Number.isNaN(values[a])) - Number(Number.isNaN(values[b]));
  const { bytes, offsets } = column.entries;
  return (a, b) =>
    compareBytes(bytes, offsets[values[a]], offsets[values[a] + 1], bytes, offsets[values[b]], offsets[values[b] + 1]);
}

/** Undefined unless the rows ascend. */
function ascendingRuns(length: number, compare: Comparison): (Runs & { readonly count: number }) | undefined {
  let [start, count, firstRun, longestRun] = [0, 0, 0, 0];
  for (let row = 1; row <= length; row++) {
    const order = row < length ? compare(row - 1, row) : -1;
    if (order > 0) return undefined;
    if (order === 0) continue;
    firstRun ||= row;
    longestRun = Math.max(longestRun, row - start);
    start = row;
    count++;
  }
  return { firstRun, longestRun, count };
}

/** The rows of the least and the greatest value. Some value is not NULL. */
function extremeRows(column: Column): [least: number, greatest: number] {
  const { nulls, values } = column;
  const compare = comparisonOf(column);
  const numbers = column.form === 'text' || column.form === 'wide' ? null : column.values;
  let least = nulls?.indexOf(0) ?? 0;
  let greatest = least;
  for (let row = least + 1; row < values.length; row++) {
    if (numbers !== null && numbers[row] >= numbers[least] && numbers[row] <= numbers[greatest]) continue;
    if (nulls !== null && nulls[row] === 1) continue;
    if (compare(row, least) < 0) least = row;
    else if (compare(row, greatest) > 0) greatest = row;
  }
  return [least, greatest];
}

function unpadded(column: Column): Column {
  const texts = Array.from({ length: column.values.length }, (_, row) => valueAt(column, row) as string | null);
  return columnOf(
    'text',
    texts.map((text) => text && withoutPadding(text)),
  );
}

/** `different` has each of the column's values once, NULL included, if they are at hand. */
export function statisticsOf(column: Column, type: TypeName, different?: Column): Statistics {
  const { length } = column.values;
  const nulls = countNulls(column);
  const { key, incomparable } = TYPES[type];
  const runs = nulls === 0 && !key && !incomparable ? ascendingRuns(length, comparisonOf(column)) : undefined;
  const counted = different && different.values.length - Math.sign(nulls);
  const counts = { nulls, distinct: runs?.count ?? counted ?? estimateDistinct(column) };
  // The held text of these types is not in their order.
  if (nulls === length || incomparable || (key && type !== 'bpchar')) return counts;

  const held = runs ? column : (different ?? column);
  const values = type === 'bpchar' ? unpadded(held) : held;
  const [min, max] = (runs ? [0, length - 1] : extremeRows(values)).map((row) => {
    const text = TYPES[type].format(valueAt(values, row) as Value);
    return text.length <= LONGEST_BOUND ? text : undefined;
  });
  return { ...counts, min, max, sorted: runs && { firstRun: runs.firstRun, longestRun: runs.longestRun } };
}
