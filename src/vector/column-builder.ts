import type { Decimal } from '../types/decimal.js';
import { type Batch, batchOf } from './batch.js';
import {
  type Column,
  columnBytes,
  type ExactColumn,
  floatColumn,
  intColumn,
  type IntColumn,
  narrowColumn,
  rescale,
  textColumn,
  type TextColumn,
  toWide,
  wideColumn,
} from './column.js';
import { TextBuilder, type TextEntries } from './text-entries.js';

type NumberArray = Uint8Array | Int32Array | Float64Array;

/** `array`, or a copy with room for at least `length` values. */
export function withRoom<T extends NumberArray>(array: T, length: number, filler = 0): T {
  if (array.length >= length) return array;
  const grown = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  grown.set(array);
  if (!Object.is(filler, 0)) grown.fill(filler, array.length);
  return grown;
}

/** Joins columns of one type end to end, whatever their forms. */
export class ColumnBuilder {
  length = 0;
  private form: Column['form'];
  private scale = 0;
  private numbers: Int32Array | Float64Array;
  private decimals: Decimal[] = [];
  private readonly text: TextBuilder;
  private shown: Uint8Array | null = null;
  private nulls: Uint8Array | null = null;

  /** `like` gives the starting form; the other arguments are hints. */
  constructor(like: Column, rows = 16, textBytes = 128) {
    this.form = like.form;
    if (like.form === 'narrow') this.scale = like.scale;
    const doubles = like.form === 'float' || like.form === 'narrow';
    this.numbers = like.form === 'int' ? new Int32Array(rows) : new Float64Array(doubles ? rows : 0);
    this.text = like.form === 'text' ? new TextBuilder(rows, textBytes) : new TextBuilder(0);
  }

  /** Brings `column` and the values so far to the same form and scale, and returns the column. */
  align(column: Column): Column {
    if (column.form !== 'narrow' && column.form !== 'wide') return column;
    if (column.form === 'narrow' && this.form === 'narrow' && column.scale === this.scale) return column;
    const own = this.column() as ExactColumn;
    if (column.form === 'narrow' && own.form === 'narrow') {
      const scale = Math.max(column.scale, own.scale);
      const theirs = rescale(column, scale);
      const ours = rescale(own, scale);
      if (theirs && ours) {
        if (ours !== own) [this.numbers, this.shown, this.scale] = [ours.values, ours.shown, scale];
        return theirs;
      }
    }
    if (own.form === 'narrow') [this.form, this.decimals] = ['wide', [...toWide(own).values]];
    return toWide(column);
  }

  append(values: Column): void {
    const column = this.align(values);
    if (column.form === 'text') {
      this.text.pushEntries(column.entries, column.values);
    } else if (column.form === 'wide') {
      for (const value of column.values) this.decimals.push(value);
    } else {
      this.numbers = withRoom(this.numbers, this.length + column.values.length);
      this.numbers.set(column.values, this.length);
    }
    const end = this.length + column.values.length;
    if (column.form === 'narrow') this.shown = this.appendBytes(this.shown, column.shown, end, this.scale);
    this.nulls = this.appendBytes(this.nulls, column.nulls, end, 0);
    this.length = end;
  }

  /** Extends an optional array, whose absence means that every row has the value `usual`. */
  private appendBytes(own: Uint8Array | null, added: Uint8Array | null, end: number, usual: number): Uint8Array | null {
    if (!own && !added) return null;
    const bytes = withRoom(own ?? new Uint8Array(0), end, usual);
    if (added) bytes.set(added, this.length);
    return bytes;
  }

  get bytes(): number {
    return this.form === 'text' ? this.text.byteLength + this.length * 4 : columnBytes(this.column());
  }

  /** The values so far, without copying. */
  column(): Column {
    const nulls = this.nulls && this.nulls.subarray(0, this.length);
    const numbers = this.numbers.subarray(0, this.length);
    switch (this.form) {
      case 'int':
        return intColumn(numbers as Int32Array, nulls);
      case 'float':
        return floatColumn(numbers as Float64Array, nulls);
      case 'narrow':
        return narrowColumn(numbers as Float64Array, nulls, this.scale, this.shown?.subarray(0, this.length));
      case 'wide':
        return wideColumn(this.decimals, nulls);
      case 'text':
        return textColumn(this.text.entries(), nulls);
    }
  }
}

function concatColumns(parts: readonly Column[], length: number, textBytes = 0): Column {
  const builder = new ColumnBuilder(parts[0], length, textBytes);
  for (const part of parts) builder.append(part);
  return builder.column();
}

/** The same values, holding no text but their own. */
export function withOwnText(column: Column): Column {
  return column.form === 'text' ? concatColumns([column], column.values.length) : column;
}

/** Where the parts use most of their entries, or share them, the entries are joined and no row's text is copied. */
function concatText(parts: readonly TextColumn[], length: number): Column {
  const firstCodes = new Map<TextEntries, number>();
  let count = 0;
  let bytes = 0;
  for (const { entries } of parts) {
    if (firstCodes.has(entries)) continue;
    firstCodes.set(entries, count);
    count += entries.count;
    bytes += entries.bytes.length;
  }
  if (count > length * 2) return concatColumns(parts, length, length * 8);

  const codes = concatColumns(
    parts.map(({ values, nulls }) => intColumn(values, nulls)),
    length,
  ) as IntColumn;
  if (firstCodes.size === 1) return textColumn(parts[0].entries, codes.nulls, codes.values);
  let row = 0;
  for (const { entries, values } of parts)
    addToAll(codes.values.subarray(row, (row += values.length)), firstCodes.get(entries) ?? 0);
  const builder = new TextBuilder(count, bytes);
  for (const entries of firstCodes.keys()) builder.pushAll(entries);
  return textColumn(builder.entries(), codes.nulls, codes.values);
}

function addToAll(values: Int32Array, amount: number): void {
  for (let row = 0; row < values.length; row++) values[row] += amount;
}

/** Joins one or more batches end to end. */
export function concatBatches(batches: readonly Batch[]): Batch {
  if (batches.length === 1) return batches[0];
  const length = batches.reduce((rows, batch) => rows + batch.length, 0);
  const columns = batches[0].columns.map(({ form }, position) => {
    const parts = batches.map((batch) => batch.columns[position]);
    return form === 'text' ? concatText(parts as TextColumn[], length) : concatColumns(parts, length);
  });
  return batchOf(columns, length);
}
