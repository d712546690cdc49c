import { compareDecimals } from '../../types/decimal.js';
import type { Batch } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import type { SortKey } from '../../vector/sort.js';
import { compareBytes } from '../../vector/text-entries.js';

/** Whether a row's value equals that of the row before. Neither is NULL. */
function repeatTest(column: Column): (row: number) => boolean {
  if (column.form === 'wide') return (row) => compareDecimals(column.values[row - 1], column.values[row]) === 0;
  const { values } = column;
  if (column.form !== 'text') return (row) => values[row] !== values[row] && values[row - 1] !== values[row - 1];
  const { bytes, offsets } = column.entries;
  return (row) => {
    const [a, b] = [values[row - 1], values[row]];
    const sameLength = offsets[a + 1] - offsets[a] === offsets[b + 1] - offsets[b];
    return sameLength && compareBytes(bytes, offsets[a], offsets[a + 1], bytes, offsets[b], offsets[b + 1]) === 0;
  };
}

/** For each of some sorted rows: in how many leading keys it equals the row before. For the first that is -1. */
export function sharedKeys({ columns, length }: Batch, keys: readonly SortKey[]): Int16Array {
  const shared = new Int16Array(length).fill(-1, 0, 1);
  keys.forEach(({ column }, depth) => {
    const { values, nulls, form } = columns[column];
    const repeats = form === 'int' || form === 'narrow' ? null : repeatTest(columns[column]);
    for (let row = 1; row < length; row++) {
      if (shared[row] !== depth) continue;
      if (nulls !== null && nulls[row - 1] + nulls[row] > 0) shared[row] += nulls[row - 1] & nulls[row];
      else if (values[row - 1] === values[row] || repeats?.(row)) shared[row]++;
    }
  });
  return shared;
}

/** The rows that begin a group of rows alike in their first `keyCount` keys. */
export function groupStarts(shared: Int16Array, keyCount: number): Int32Array {
  const starts = new Int32Array(shared.length);
  let count = 0;
  for (let row = 0; row < shared.length; row++) {
    starts[count] = row;
    count += +(shared[row] < keyCount);
  }
  return starts.subarray(0, count);
}
