import { directoryOf } from '../../storage/indexes/directory.js';
import type { Index } from '../../storage/indexes/definition.js';
import { storedBytes } from '../../storage/segment-reader.js';
import type { Table } from '../../storage/table.js';

/** About the nanoseconds that one row, value, byte or step takes. */
export const COST = {
  /** The tasks and spills of a sort or hash join, however few its rows. */
  breaker: 150_000,
  scan: 2.5,
  lookUp: 40,
  /** Reading what the cache does not have. */
  byte: 1,
  searchSegment: 450,
  /** For each doubling of the segments that take turns. */
  merge: 55,
  copyValue: 10,
  /** From anywhere in memory. */
  gatherValue: 60,
  build: 60,
  top: 5,
  sort: 150,
  sortValue: 30,
};

const sizesByTable = new WeakMap<Table, number[]>();

function columnSize(table: Table, position: number): number {
  const known = sizesByTable.get(table) ?? [];
  sizesByTable.set(table, known);
  return (known[position] ??= storedBytes(table.segments, position));
}

/** What reading some columns of a table through an index involves. Rows are stored ones. */
export interface Footprint {
  readonly rows: number;
  readonly segmentRows: number;
  /** The share that is stored in the order of the index. */
  readonly inOrder: number;
  /** For one row. */
  readonly keyBytes: number;
  readonly columnBytes: number;
  /** The most segments that span one key, and the most rows of such segments. */
  readonly overlap: { readonly segments: number; readonly rows: number };
}

const countsByTable = new WeakMap<Table, Pick<Footprint, 'rows' | 'segmentRows'>>();

function countRows(table: Table): Pick<Footprint, 'rows' | 'segmentRows'> {
  const counts = countsByTable.get(table) ?? {
    rows: table.segments.reduce((sum, { rows }) => sum + rows, 0),
    segmentRows: table.segments.reduce((most, { rows }) => Math.max(most, rows), 1),
  };
  countsByTable.set(table, counts);
  return counts;
}

export function footprintOf(table: Table, index: Index, positions: readonly number[]): Footprint {
  const { rows, segmentRows } = countRows(table);
  const bytesOf = (some: readonly number[]) =>
    some.reduce((sum, position) => sum + columnSize(table, position), 0) / Math.max(1, rows);
  const { overlap, rowsInOrder } = directoryOf(table, index);
  return {
    rows,
    segmentRows,
    inOrder: rowsInOrder / Math.max(1, rows),
    keyBytes: bytesOf(index.keys.map(({ column }) => column)) + Int32Array.BYTES_PER_ELEMENT,
    columnBytes: bytesOf(positions),
    overlap,
  };
}
