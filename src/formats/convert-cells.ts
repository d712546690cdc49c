import { DAY_MICROS } from '../types/datetime.js';
import type { Decimal } from '../types/decimal.js';
import { type DogearError, hasCode } from '../types/errors.js';
import { INTEGER_BITS } from '../types/integer.js';
import { parseAs, type SqlType, TYPES, type Value } from '../types/sql-type.js';
import {
  alignScales,
  type Column,
  columnOf,
  floatColumn,
  intColumn,
  isNarrow,
  MAX_NARROW_SCALE,
  narrowColumn,
  nullsOrNone,
  POWERS_OF_TEN,
  type TextColumn,
} from '../vector/column.js';
import { ColumnScan, type ScannedNumbers, type ScannedTimes } from './column-scan.js';
import { scanBoolean } from './scan-cell.js';

/** The cells' values as the numbers that a column holds, with NaN for each that takes the type's own parser. */
interface Quick {
  readonly values: Float64Array;
  readonly nulls: Uint8Array | null;
  /** Of a numeric whose values each have their own. */
  readonly scales?: Uint8Array;
}

/** At one scale, and nearer to zero than `limit`. */
function fixedPoint({ units, scales, nulls }: ScannedNumbers, scale: number, limit: number): Quick {
  for (let row = 0; row < units.length; row++) {
    const scaled = scales[row] <= scale ? units[row] * POWERS_OF_TEN[scale - scales[row]] : NaN;
    units[row] = Math.abs(scaled) < limit ? scaled : NaN;
  }
  return { values: units, nulls };
}

/** Both operands are exact, so the quotient is the nearest double. */
function doubles({ units, scales, nulls }: ScannedNumbers): Quick {
  for (let row = 0; row < units.length; row++) units[row] /= POWERS_OF_TEN[scales[row]];
  return { values: units, nulls };
}

function timestamps({ days, micros, nulls }: ScannedTimes, offsets: Float64Array | undefined): Quick {
  for (let row = 0; row < days.length; row++) {
    const instant = days[row] * DAY_MICROS + (micros[row] - (offsets ? offsets[row] : 0));
    micros[row] = Math.abs(instant) <= Number.MAX_SAFE_INTEGER ? instant : NaN;
  }
  return { values: micros, nulls };
}

function emptyCells({ entries: { offsets }, values }: TextColumn): Uint8Array | null {
  const empty = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) empty[row] = +(offsets[values[row]] === offsets[values[row] + 1]);
  return nullsOrNone(empty);
}

function booleans(cells: TextColumn): Quick {
  const { bytes, offsets } = cells.entries;
  const nulls = emptyCells(cells);
  const values = new Float64Array(cells.values.length);
  for (let row = 0; row < values.length; row++)
    if (!nulls?.[row]) values[row] = scanBoolean(bytes, offsets[cells.values[row]], offsets[cells.values[row] + 1]);
  return { values, nulls };
}

function readQuickly(scan: ColumnScan, { name, modifiers }: SqlType): Quick | undefined {
  switch (name) {
    case 'boolean':
      return booleans(scan.cells);
    case 'smallint':
    case 'integer':
    case 'bigint':
      return fixedPoint(scan.numbers, 0, 2 ** (INTEGER_BITS[name] - 1));
    case 'numeric': {
      if (!modifiers) return { ...scan.numbers, values: scan.numbers.units };
      const [precision, scale] = modifiers;
      if (scale < 0 || scale > MAX_NARROW_SCALE) return undefined;
      return fixedPoint(scan.numbers, scale, Math.min(10 ** precision, Number.MAX_SAFE_INTEGER));
    }
    case 'double precision':
      return doubles(scan.numbers);
    case 'date':
      return { values: scan.times.days, nulls: scan.times.nulls };
    case 'timestamp':
    case 'timestamptz':
      return modifiers ? undefined : timestamps(scan.times, name === 'timestamptz' ? scan.times.offsets : undefined);
    default:
      return undefined;
  }
}

/** An error in a cell, and its row. */
export type CellErrorHandler = (error: DogearError, row: number) => never;

/** Reads a file's cells as a type. An empty cell is NULL in every type but the strings. */
export function convertCells(
  cells: TextColumn,
  type: SqlType,
  fail: CellErrorHandler,
  scan = new ColumnScan(cells),
): Column {
  const { storage, category } = TYPES[type.name];
  if (category === 'string' && !type.modifiers) return cells;
  const parse = (row: number): Value => {
    try {
      return parseAs(cells.entries.get(cells.values[row]), type);
    } catch (error) {
      if (!hasCode(error, 'sql_error')) throw error;
      return fail(error, row);
    }
  };
  const parseAll = () => {
    const nulls = category === 'string' ? cells.nulls : emptyCells(cells);
    return columnOf(
      type.name,
      Array.from(cells.values, (_, row) => (nulls?.[row] ? null : parse(row))),
    );
  };
  const quick = readQuickly(scan, type);
  if (!quick) return parseAll();

  const { values, nulls, scales } = quick;
  const scale = type.modifiers?.[1] ?? 0;
  for (let row = 0; row < values.length; row++) {
    if (!Number.isNaN(values[row])) continue;
    const value = parse(row) as number | Decimal;
    if (typeof value !== 'number' && !(isNarrow(value) && (scales || value.scale === scale))) return parseAll();
    values[row] = typeof value === 'number' ? value : Number(value.units);
    if (scales) scales[row] = (value as Decimal).scale;
  }
  if (scales) return alignScales(values, scales, nulls) ?? parseAll();
  if (storage === 'exact') return narrowColumn(values, nulls, scale);
  return storage === 'int' ? intColumn(new Int32Array(values), nulls) : floatColumn(values, nulls);
}
