import type { Column } from '../vector/column.js';
import type { ColumnChunk, Table } from './table.js';

/** A row id is its segment's place in the table times this, plus its place among that segment's stored rows. */
export const ROW_IDS_PER_SEGMENT = 2 ** 16;

/** No column of a user's can have this name. */
const ROW_ID_COLUMN = '';

const extended = new WeakMap<Table, Table>();

function rowIdChunk(first: number, rows: number): ColumnChunk {
  const bounds = { min: String(first), max: String(first + rows - 1) };
  return { encoding: 'counting', buffers: {}, nulls: 0, distinct: rows, ...bounds };
}

/** The table with a last column of row ids. They hold for this state of the table only. */
export function withRowIds(table: Table): Table {
  let result = extended.get(table);
  if (result) return result;
  result = {
    ...table,
    columns: [...table.columns, { name: ROW_ID_COLUMN, type: { name: 'bigint' }, notNull: true }],
    segments: table.segments.map((segment, at) => ({
      ...segment,
      columns: [...segment.columns, rowIdChunk(at * ROW_IDS_PER_SEGMENT, segment.rows)],
    })),
  };
  extended.set(table, result);
  return result;
}

export function hasRowIds({ columns }: Table): boolean {
  return columns.at(-1)?.name === ROW_ID_COLUMN;
}

/** The values of a column of row ids or row numbers, which a kernel may have made wide. */
export function wholeNumbersOf(column: Column): Float64Array {
  if (column.form === 'wide') return Float64Array.from(column.values, ({ units }) => Number(units));
  return column.values as Float64Array;
}
