import { compareValues, type Value } from '../../types/sql-type.js';
import { type Column, valueAt } from '../../vector/column.js';
import { scratchInts } from '../../vector/scratch.js';
import { countLeading } from '../../vector/search.js';
import { compareBytes } from '../../vector/text-entries.js';

// Loops over columns that ascend and have no NULLs.

type Numbers = Int32Array | Float64Array;

/** The arrays of two columns, if JavaScript's own operators compare them rightly. */
function asNumbers(a: Column, b: Column): [Numbers, Numbers] | undefined {
  if (a.form === 'int' && b.form === 'int') return [a.values, b.values];
  return a.form === 'narrow' && b.form === 'narrow' && a.scale === b.scale ? [a.values, b.values] : undefined;
}

/** Orders a row of `a` against a row of `b`, which has the same type in any form. */
export function comparator(a: Column, b: Column): (aRow: number, bRow: number) => number {
  const numbers = asNumbers(a, b);
  if (numbers) return (x, y) => numbers[0][x] - numbers[1][y];
  if (a.form !== 'text' || b.form !== 'text')
    return (x, y) => compareValues(valueAt(a, x) as Value, valueAt(b, y) as Value);
  const [{ bytes, offsets }, other] = [a.entries, b.entries];
  return (x, y) => {
    const first = a.values[x];
    const second = b.values[y];
    const { offsets: ends } = other;
    return compareBytes(bytes, offsets[first], offsets[first + 1], other.bytes, ends[second], ends[second + 1]);
  };
}

/** The number of each row's run of equal values. */
export function numberRuns(column: Column): Int32Array {
  const runs = new Int32Array(column.values.length);
  if (column.form === 'int' || column.form === 'narrow') {
    const { values } = column;
    for (let row = 1, run = 0; row < runs.length; row++) runs[row] = run += +(values[row] !== values[row - 1]);
  } else {
    const compare = comparator(column, column);
    for (let row = 1, run = 0; row < runs.length; row++) runs[row] = run += +(compare(row, row - 1) !== 0);
  }
  return runs;
}

/** For each of some leading rows of one column, the rows of another that equal it: from `firsts` up to `ends`. */
export interface EqualRanges {
  readonly firsts: Int32Array;
  readonly ends: Int32Array;
}

function mergeNumbers([left, right]: [Numbers, Numbers], { firsts, ends }: EqualRanges, from: number, most: number) {
  let row = 0;
  for (let first = from, end = from, pairs = 0; row < left.length && pairs <= most; row++) {
    const key = left[row];
    if (row === 0 || key !== left[row - 1]) {
      for (first = end; first < right.length && right[first] < key;) first++;
      for (end = first; end < right.length && right[end] === key;) end++;
    }
    firsts[row] = first;
    ends[row] = end;
    pairs += end - first;
  }
  return row;
}

function mergeValues(left: Column, right: Column, { firsts, ends }: EqualRanges, from: number, most: number) {
  const compare = comparator(left, right);
  const { length } = right.values;
  let row = 0;
  for (let first = from, pairs = 0; row < left.values.length && pairs <= most; row++) {
    while (first < length && compare(row, first) > 0) first++;
    let end = first;
    while (end < length && compare(row, end) === 0) end++;
    firsts[row] = first;
    ends[row] = end;
    pairs += end - first;
  }
  return row;
}

const firstsScratch = scratchInts();
const endsScratch = scratchInts();

/** Stops after the row of `left` that brings the pairs to more than `most`. Valid until the next call. */
export function equalRanges(left: Column, right: Column, most: number): EqualRanges {
  const compare = comparator(left, right);
  const from = countLeading(right.values.length, (row) => compare(0, row) > 0);
  const ranges = { firsts: firstsScratch(left.values.length), ends: endsScratch(left.values.length) };
  const numbers = asNumbers(left, right);
  const count = numbers ? mergeNumbers(numbers, ranges, from, most) : mergeValues(left, right, ranges, from, most);
  return { firsts: ranges.firsts.subarray(0, count), ends: ranges.ends.subarray(0, count) };
}
