import { DAY_MICROS } from '../types/datetime.js';
import { type DogearError, hasCode } from '../types/errors.js';
import { INTEGER_BITS } from '../types/integer.js';
import { parseAs, type SqlType, TYPES } from '../types/sql-type.js';
import {
  alignScales,
  type Column,
  columnOf,
  floatColumn,
  intColumn,
  MAX_NARROW_SCALE,
  nullsOrNone,
  POWERS_OF_TEN,
  type TextColumn,
} from '../vector/column.js';
import { scanBoolean, scannedNumber, scannedTime, scanNumber, scanTime } from './scan-cell.js';

/** A cell's value as a number in a column of the type, or NaN if that takes the type's own parser. */
type QuickReader = (bytes: Buffer, start: number, end: number) => number;

function readUnits(bytes: Buffer, start: number, end: number): number {
  const fits =
    scanNumber(bytes, start, end) &&
    Number.isSafeInteger(scannedNumber.units) &&
    scannedNumber.scale <= MAX_NARROW_SCALE;
  return fits ? scannedNumber.units : NaN;
}

function quickReader({ name, modifiers }: SqlType): QuickReader | undefined {
  switch (name) {
    case 'boolean':
      return scanBoolean;
    case 'smallint':
    case 'integer':
    case 'bigint': {
      const limit = 2 ** (INTEGER_BITS[name] - 1);
      return (bytes, start, end) => {
        const units = readUnits(bytes, start, end);
        return scannedNumber.scale === 0 && units >= -limit && units < limit ? units : NaN;
      };
    }
    case 'numeric': {
      if (!modifiers) return readUnits;
      const [precision, scale] = modifiers;
      const limit = Math.min(10 ** precision, Number.MAX_SAFE_INTEGER);
      if (scale < 0 || scale > MAX_NARROW_SCALE) return undefined;
      return (bytes, start, end) => {
        const units = readUnits(bytes, start, end);
        const scaled = scannedNumber.scale <= scale ? units * POWERS_OF_TEN[scale - scannedNumber.scale] : NaN;
        return Math.abs(scaled) < limit ? scaled : NaN;
      };
    }
    case 'double precision':
      // Both operands are exact, so the quotient is the nearest double. The sign of a zero is left to the parser.
      return (bytes, start, end) => {
        const units = readUnits(bytes, start, end);
        return units === 0 && bytes[start] === 0x2d ? NaN : units / POWERS_OF_TEN[scannedNumber.scale];
      };
    case 'date':
      return (bytes, start, end) => (scanTime(bytes, start, end) ? scannedTime.days : NaN);
    case 'timestamp':
    case 'timestamptz':
      if (modifiers) return undefined;
      return (bytes, start, end) => {
        if (!scanTime(bytes, start, end)) return NaN;
        const micros =
          scannedTime.days * DAY_MICROS + (scannedTime.micros - (name === 'timestamptz' ? scannedTime.offset : 0));
        return Number.isSafeInteger(micros) ? micros : NaN;
      };
    default:
      return undefined;
  }
}

/** An error in a cell, and its row. */
export type CellErrorHandler = (error: DogearError, row: number) => never;

/** Reads a file's cells as a type. An empty cell is NULL in every type but the strings. */
export function convertCells(cells: TextColumn, type: SqlType, fail: CellErrorHandler): Column {
  const { storage, category } = TYPES[type.name];
  if (category === 'string' && !type.modifiers) return cells;
  const { entries, values: codes } = cells;
  const { bytes, offsets } = entries;
  const missing = new Uint8Array(codes.length);
  if (category !== 'string')
    for (let row = 0; row < codes.length; row++) missing[row] = +(offsets[codes[row]] === offsets[codes[row] + 1]);
  else if (cells.nulls) missing.set(cells.nulls);

  const parse = (row: number) => {
    try {
      return parseAs(entries.get(codes[row]), type);
    } catch (error) {
      if (!hasCode(error, 'sql_error')) throw error;
      return fail(error, row);
    }
  };
  const parseAll = () =>
    columnOf(
      type.name,
      Array.from(missing, (isNull, row) => (isNull ? null : parse(row))),
    );
  const read = quickReader(type);
  if (!read) return parseAll();

  const numbers = new Float64Array(codes.length);
  const scales = new Uint8Array(codes.length).fill(type.modifiers?.[1] ?? 0);
  const ownScales = type.name === 'numeric' && !type.modifiers;
  for (let row = 0; row < codes.length; row++) {
    if (missing[row]) continue;
    numbers[row] = read(bytes, offsets[codes[row]], offsets[codes[row] + 1]);
    if (ownScales) scales[row] = scannedNumber.scale;
    if (!Number.isNaN(numbers[row])) continue;
    if (storage === 'exact') return parseAll();
    numbers[row] = parse(row) as number;
  }
  const nulls = nullsOrNone(missing);
  if (storage === 'exact') return alignScales(numbers, scales, nulls) ?? parseAll();
  return storage === 'int' ? intColumn(new Int32Array(numbers), nulls) : floatColumn(numbers, nulls);
}
