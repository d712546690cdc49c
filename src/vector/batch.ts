import type { Decimal } from '../types/decimal.js';
import type { TypeName } from '../types/sql-type.js';
import {
  type Column,
  columnBytes,
  columnOf,
  floatColumn,
  intColumn,
  narrowColumn,
  textColumn,
  wideColumn,
} from './column.js';

/** Rows as columns of one length. Batches and their arrays are never changed once made. */
export interface Batch {
  readonly kind: 'batch';
  readonly length: number;
  readonly columns: readonly Column[];
}

export function batchOf(columns: readonly Column[], length: number): Batch {
  return { kind: 'batch', length, columns };
}

export function emptyBatch(types: readonly TypeName[]): Batch {
  return batchOf(
    types.map((type) => columnOf(type, [])),
    0,
  );
}

export function pickColumns(batch: Batch, positions: readonly number[]): Batch {
  return batchOf(
    positions.map((position) => batch.columns[position]),
    batch.length,
  );
}

export function batchBytes(batch: Batch): number {
  return batch.columns.reduce((bytes, column) => bytes + columnBytes(column), 0);
}

export function sliceColumn(column: Column, start: number, end: number): Column {
  const nulls = column.nulls && column.nulls.subarray(start, end);
  switch (column.form) {
    case 'int':
      return intColumn(column.values.subarray(start, end), nulls);
    case 'float':
      return floatColumn(column.values.subarray(start, end), nulls);
    case 'narrow':
      return narrowColumn(column.values.subarray(start, end), nulls, column.scale, column.shown?.subarray(start, end));
    case 'wide':
      return wideColumn(column.values.slice(start, end), nulls);
    case 'text':
      return textColumn(column.entries, nulls, column.values.subarray(start, end));
  }
}

export function sliceBatch(batch: Batch, start: number, end = batch.length): Batch {
  const stop = Math.min(end, batch.length);
  if (start === 0 && stop === batch.length) return batch;
  return batchOf(
    batch.columns.map((column) => sliceColumn(column, start, stop)),
    stop - start,
  );
}

/** The leading rows that take about `bytes`: always at least one. */
export function leadingRows(batch: Batch, bytes: number): { rows: Batch; bytes: number } {
  for (let rows = batch; ;) {
    const size = batchBytes(rows);
    if (size <= bytes || rows.length === 1) return { rows, bytes: size };
    rows = sliceBatch(rows, 0, Math.max(1, Math.floor((rows.length * bytes) / size)));
  }
}

// One loop per array type keeps each of them monomorphic.

export function gatherInts(values: Int32Array, rows: Int32Array): Int32Array {
  const result = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) result[at] = values[rows[at]];
  return result;
}

function gatherDoubles(values: Float64Array, rows: Int32Array): Float64Array {
  const result = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) result[at] = values[rows[at]];
  return result;
}

function gatherDecimals(values: readonly Decimal[], rows: Int32Array): Decimal[] {
  const result = new Array<Decimal>(rows.length);
  for (let at = 0; at < rows.length; at++) result[at] = values[rows[at]];
  return result;
}

function gatherBytes(values: Uint8Array | null, rows: Int32Array): Uint8Array | null {
  if (!values) return null;
  const result = new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) result[at] = values[rows[at]];
  return result;
}

export function gatherColumn(column: Column, rows: Int32Array): Column {
  const nulls = gatherBytes(column.nulls, rows);
  switch (column.form) {
    case 'int':
      return intColumn(gatherInts(column.values, rows), nulls);
    case 'float':
      return floatColumn(gatherDoubles(column.values, rows), nulls);
    case 'narrow':
      return narrowColumn(gatherDoubles(column.values, rows), nulls, column.scale, gatherBytes(column.shown, rows));
    case 'wide':
      return wideColumn(gatherDecimals(column.values, rows), nulls);
    case 'text':
      return textColumn(column.entries, nulls, gatherInts(column.values, rows));
  }
}

export function gatherBatch(batch: Batch, rows: Int32Array): Batch {
  return batchOf(
    batch.columns.map((column) => gatherColumn(column, rows)),
    rows.length,
  );
}

/** Like `gatherColumn`, where row -1 gives NULL. */
export function gatherOrNull(column: Column, rows: Int32Array, type: TypeName): Column {
  if (!rows.includes(-1)) return gatherColumn(column, rows);
  const present = rows.map((row) => Math.max(row, 0));
  const gathered = gatherColumn(column.values.length > 0 ? column : columnOf(type, [null]), present);
  const nulls = gathered.nulls ?? new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) nulls[at] |= rows[at] >>> 31;
  return { ...gathered, nulls };
}
