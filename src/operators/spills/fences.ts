import { compareValues } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { type Column, textColumn, valueAt } from '../../vector/column.js';
import { TextBuilder } from '../../vector/text-entries.js';

// A fence is the first key of a block. All fences are held in memory, so long text is cut short in them.

const LONGEST_BYTES = 1024;

function cutColumn(column: Column): Column {
  if (column.form !== 'text') return column;
  const { bytes, offsets } = column.entries;
  const builder = new TextBuilder(column.values.length);
  for (const entry of column.values) {
    builder.pushBytes(bytes, offsets[entry], Math.min(offsets[entry + 1], offsets[entry] + LONGEST_BYTES));
  }
  return textColumn(builder.entries(), column.nulls);
}

export function toFences(keys: Batch): Batch {
  return batchOf(keys.columns.map(cutColumn), keys.length);
}

function isCut(column: Column, row: number): boolean {
  if (column.form !== 'text' || column.nulls?.[row]) return false;
  const { offsets } = column.entries;
  return offsets[column.values[row] + 1] - offsets[column.values[row]] === LONGEST_BYTES;
}

/** Whether two fences agree up to text that was cut, so that the order of their keys is unknown. */
export function areUnordered({ columns }: Batch, a: number, b: number): boolean {
  const cut = columns.findIndex((column) => isCut(column, a));
  return (
    cut >= 0 &&
    columns.slice(0, cut + 1).every((column) => {
      const [x, y] = [valueAt(column, a), valueAt(column, b)];
      return x === null || y === null ? x === y : compareValues(x, y) === 0;
    })
  );
}
