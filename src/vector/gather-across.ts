import { type Decimal, ZERO } from '../types/decimal.js';
import { gatherColumn } from './batch.js';
import {
  type Column,
  exactColumn,
  floatColumn,
  type FloatColumn,
  intColumn,
  type IntColumn,
  narrowColumn,
  type NarrowColumn,
  POWERS_OF_TEN,
  textColumn,
  type TextColumn,
  valueAt,
} from './column.js';
import { TextBuilder } from './text-entries.js';

/** Rows of several batches: for each, the number of its batch and its row there. */
export interface Picks {
  readonly sources: Int32Array;
  readonly rows: Int32Array;
}

function nullsAcross(columns: readonly Column[], { sources, rows }: Picks): Uint8Array | null {
  if (!columns.some(({ nulls }) => nulls)) return null;
  const nulls = new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) nulls[at] = columns[sources[at]].nulls?.[rows[at]] ?? 0;
  return nulls;
}

function intsAcross(columns: readonly (IntColumn | TextColumn)[], { sources, rows }: Picks): Int32Array {
  const values = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = columns[sources[at]].values[rows[at]];
  return values;
}

function doublesAcross(columns: readonly (FloatColumn | NarrowColumn)[], { sources, rows }: Picks): Float64Array {
  const values = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = columns[sources[at]].values[rows[at]];
  return values;
}

/** The bytes of text that the picked rows have in a column. */
export function textBytesAcross(columns: readonly Column[], { sources, rows }: Picks): number {
  if (columns[0].form !== 'text') return 0;
  let bytes = 0;
  for (let at = 0; at < rows.length; at++) {
    const { values, entries } = columns[sources[at]] as TextColumn;
    bytes += entries.offsets[values[rows[at]] + 1] - entries.offsets[values[rows[at]]];
  }
  return bytes;
}

function textAcross(columns: readonly TextColumn[], picks: Picks, nulls: Uint8Array | null): Column {
  const builder = new TextBuilder(picks.rows.length, textBytesAcross(columns, picks));
  const codes = intsAcross(columns, picks);
  for (let at = 0; at < codes.length; at++) {
    const { bytes, offsets } = columns[picks.sources[at]].entries;
    builder.pushBytes(bytes, offsets[codes[at]], offsets[codes[at] + 1]);
  }
  return textColumn(builder.entries(), nulls);
}

/** Undefined if the numbers do not fit at one scale. */
function narrowAcross(columns: readonly NarrowColumn[], picks: Picks, nulls: Uint8Array | null): Column | undefined {
  const { sources, rows } = picks;
  const values = doublesAcross(columns, picks);
  const scale = columns.reduce((most, column) => Math.max(most, column.scale), 0);
  if (columns.every((column) => column.scale === scale && !column.shown)) return narrowColumn(values, nulls, scale);
  const shown = new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const column = columns[sources[at]];
    shown[at] = column.shown?.[rows[at]] ?? column.scale;
    values[at] *= POWERS_OF_TEN[scale - column.scale];
    if (Math.abs(values[at]) > Number.MAX_SAFE_INTEGER) return undefined;
  }
  return narrowColumn(values, nulls, scale, shown);
}

function exactAcross(columns: readonly Column[], picks: Picks, nulls: Uint8Array | null): Column {
  const narrow = columns.every((column) => column.form === 'narrow') && narrowAcross(columns, picks, nulls);
  if (narrow) return narrow;
  const values = Array.from(picks.rows, (row, at) => valueAt(columns[picks.sources[at]], row) ?? ZERO);
  return exactColumn(values as Decimal[], nulls);
}

/** Like `gatherColumn`, from one or more columns of one type. */
export function gatherAcross(columns: readonly Column[], picks: Picks): Column {
  if (columns.length === 1) return gatherColumn(columns[0], picks.rows);
  const nulls = nullsAcross(columns, picks);
  switch (columns[0].form) {
    case 'int':
      return intColumn(intsAcross(columns as IntColumn[], picks), nulls);
    case 'float':
      return floatColumn(doublesAcross(columns as FloatColumn[], picks), nulls);
    case 'text':
      return textAcross(columns as TextColumn[], picks, nulls);
    default:
      return exactAcross(columns, picks, nulls);
  }
}
