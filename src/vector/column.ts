import { type Decimal, powerOfTen, ZERO } from '../types/decimal.js';
import { type TypeName, TYPES, type Value } from '../types/sql-type.js';
import { asBuffer, TextBuilder, type TextEntries, totalLength } from './text-entries.js';

interface Nullable {
  /** 1 for each NULL, or null if there is none. The value under a NULL is valid for the form but means nothing. */
  readonly nulls: Uint8Array | null;
}

export interface IntColumn extends Nullable {
  readonly form: 'int';
  readonly values: Int32Array;
}

export interface FloatColumn extends Nullable {
  readonly form: 'float';
  readonly values: Float64Array;
}

/** Exact numbers as safe integers, each `value / 10^scale`. */
export interface NarrowColumn extends Nullable {
  readonly form: 'narrow';
  readonly values: Float64Array;
  readonly scale: number;
  /** Each value's own scale, where 1.5 stands beside 2.25; null if all show `scale` places. */
  readonly shown: Uint8Array | null;
}

/** Exact numbers of any size. */
export interface WideColumn extends Nullable {
  readonly form: 'wide';
  readonly values: readonly Decimal[];
}

/** Each value is the number of an entry, so that filtering, joining and sorting move no bytes. */
export interface TextColumn extends Nullable {
  readonly form: 'text';
  readonly values: Int32Array;
  readonly entries: TextEntries;
}

export type ExactColumn = NarrowColumn | WideColumn;
export type Column = IntColumn | FloatColumn | ExactColumn | TextColumn;

export const MAX_NARROW_SCALE = 18;
export const POWERS_OF_TEN = Float64Array.from({ length: MAX_NARROW_SCALE + 1 }, (_, power) => Number(`1e${power}`));

const MAX_NARROW = BigInt(Number.MAX_SAFE_INTEGER);

export function intColumn(values: Int32Array, nulls: Uint8Array | null = null): IntColumn {
  return { form: 'int', values, nulls };
}

export function floatColumn(values: Float64Array, nulls: Uint8Array | null = null): FloatColumn {
  return { form: 'float', values, nulls };
}

export function narrowColumn(
  values: Float64Array,
  nulls: Uint8Array | null = null,
  scale = 0,
  shown: Uint8Array | null = null,
): NarrowColumn {
  return { form: 'narrow', values, nulls, scale, shown };
}

export function wideColumn(values: readonly Decimal[], nulls: Uint8Array | null = null): WideColumn {
  return { form: 'wide', values, nulls };
}

export function textColumn(
  entries: TextEntries,
  nulls: Uint8Array | null = null,
  values = rowNumbers(entries.count),
): TextColumn {
  return { form: 'text', values, nulls, entries };
}

let counting = new Int32Array(0);

/** 0, 1, 2, ... in a shared array that nobody may write to. */
export function rowNumbers(length: number): Int32Array {
  if (length > counting.length) {
    counting = new Int32Array(Math.max(length, counting.length * 2));
    for (let row = 0; row < counting.length; row++) counting[row] = row;
  }
  return counting.subarray(0, length);
}

/** Whether `rows` is 0, 1, 2, ... */
export function isCounting(rows: Int32Array): boolean {
  return asBuffer(rows).equals(asBuffer(rowNumbers(rows.length)));
}

export function nullsOrNone(nulls: Uint8Array | null): Uint8Array | null {
  return nulls?.includes(1) ? nulls : null;
}

export function isNarrow({ units, scale }: Decimal): boolean {
  return scale >= 0 && scale <= MAX_NARROW_SCALE && units <= MAX_NARROW && units >= -MAX_NARROW;
}

/** One narrow value as a decimal with `shown` places. */
export function widen(value: number, scale: number, shown: number): Decimal {
  return { units: shown === scale ? BigInt(value) : BigInt(value) / powerOfTen(scale - shown), scale: shown };
}

export function toWide(column: ExactColumn): WideColumn {
  if (column.form === 'wide') return column;
  const { values, nulls, scale, shown } = column;
  const decimals = new Array<Decimal>(values.length);
  for (let row = 0; row < values.length; row++) {
    decimals[row] = nulls?.[row] ? ZERO : widen(values[row], scale, shown ? shown[row] : scale);
  }
  return wideColumn(decimals, nulls);
}

/** The same numbers at a larger scale, or undefined if one no longer fits. */
export function rescale(column: NarrowColumn, scale: number): NarrowColumn | undefined {
  if (scale === column.scale) return column;
  const factor = POWERS_OF_TEN[scale - column.scale];
  const values = new Float64Array(column.values.length);
  for (let row = 0; row < values.length; row++) {
    values[row] = column.values[row] * factor;
    if (Math.abs(values[row]) > Number.MAX_SAFE_INTEGER) return undefined;
  }
  return narrowColumn(values, column.nulls, scale, column.shown ?? new Uint8Array(values.length).fill(column.scale));
}

/** Numbers that each have their own scale, brought to one; undefined if one does not fit. Overwrites `units`. */
export function alignScales(
  units: Float64Array,
  scales: Uint8Array,
  nulls: Uint8Array | null,
): NarrowColumn | undefined {
  let scale = 0;
  for (let row = 0; row < scales.length; row++) if (!nulls?.[row]) scale = Math.max(scale, scales[row]);
  let mixed = false;
  for (let row = 0; row < scales.length; row++) {
    if (nulls?.[row]) scales[row] = scale;
    if (scales[row] === scale) continue;
    mixed = true;
    units[row] *= POWERS_OF_TEN[scale - scales[row]];
    if (Math.abs(units[row]) > Number.MAX_SAFE_INTEGER) return undefined;
  }
  return narrowColumn(units, nulls, scale, mixed ? scales : null);
}

/** Narrow if the values allow it. */
export function exactColumn(values: readonly Decimal[], nulls: Uint8Array | null): ExactColumn {
  const units = new Float64Array(values.length);
  const scales = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) {
    if (nulls?.[row]) continue;
    if (!isNarrow(values[row])) return wideColumn(values, nulls);
    units[row] = Number(values[row].units);
    scales[row] = values[row].scale;
  }
  return alignScales(units, scales, nulls) ?? wideColumn(values, nulls);
}

export function columnOf(type: TypeName, values: readonly (Value | null)[]): Column {
  const nulls = values.includes(null) ? Uint8Array.from(values, (value) => Number(value === null)) : null;
  switch (TYPES[type].storage) {
    case 'int':
      return intColumn(new Int32Array(values as number[]), nulls);
    case 'float':
      return floatColumn(new Float64Array(values as number[]), nulls);
    case 'exact':
      return exactColumn(values.map((value) => value ?? ZERO) as Decimal[], nulls);
    case 'text': {
      const builder = new TextBuilder(values.length);
      for (const value of values) builder.pushString((value ?? '') as string);
      return textColumn(builder.entries(), nulls);
    }
  }
}

export function valueAt(column: Column, row: number): Value | null {
  if (column.nulls?.[row]) return null;
  switch (column.form) {
    case 'narrow':
      return widen(column.values[row], column.scale, column.shown?.[row] ?? column.scale);
    case 'text':
      return column.entries.get(column.values[row]);
    default:
      return column.values[row];
  }
}

/** About what a value of each form takes in memory, besides its text. */
const VALUE_BYTES = { int: 4, float: 8, narrow: 8, wide: 64, text: 4 };

/** The size that a copy of the column would have. */
export function columnBytes(column: Column): number {
  const text = column.form === 'text' ? totalLength(column.entries, column.values) : 0;
  return column.values.length * VALUE_BYTES[column.form] + text;
}

export function rangeOf(values: Float64Array): [least: number, greatest: number] {
  let least = Infinity;
  let greatest = -Infinity;
  for (let row = 0; row < values.length; row++) {
    if (values[row] < least) least = values[row];
    if (values[row] > greatest) greatest = values[row];
  }
  return [least, greatest];
}
