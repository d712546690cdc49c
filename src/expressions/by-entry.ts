import { type Batch, batchOf } from '../vector/batch.js';
import { type Column, rowNumbers, textColumn, type TextColumn } from '../vector/column.js';
import { TextEntries } from '../vector/text-entries.js';
import { columnsOf, type Expression, isVolatile } from './expression.js';
import { RowError } from './row-error.js';

/** An expression's results for each entry of a dictionary, and perhaps after them for NULL. Undefined if one of them fails. */
interface Known<T> {
  readonly entries: TextEntries;
  readonly hasNull: boolean;
  readonly results: T | undefined;
}

/** The one column that an expression depends on, or -1. */
const onlyColumns = new WeakMap<Expression, number>();

function onlyColumn(expression: Expression): number {
  let position = onlyColumns.get(expression);
  if (position === undefined) {
    const columns = [...columnsOf([expression])];
    onlyColumns.set(expression, (position = columns.length === 1 && !isVolatile(expression) ? columns[0] : -1));
  }
  return position;
}

function entryBatch({ entries, nulls: anyNulls }: TextColumn, position: number): Batch {
  const codes = rowNumbers(entries.count + Number(anyNulls !== null)).slice();
  const nulls = anyNulls && new Uint8Array(codes.length);
  if (nulls) [nulls[entries.count], codes[entries.count]] = [1, 0];
  const columns: Column[] = [];
  columns[position] = textColumn(entries, nulls, codes);
  return batchOf(columns, codes.length);
}

/**
 * Where an expression reads only text that repeats, runs it once for each entry of the dictionary. The function returned
 * gives those results and each row's place among them, or undefined if the rows must be evaluated one by one.
 */
export function byEntry<T>(run: (expression: Expression, entries: Batch) => T) {
  const latest = new WeakMap<Expression, Known<T>>();
  return (expression: Expression, batch: Batch, rows: number): { results: T; places: Int32Array } | undefined => {
    const position = onlyColumn(expression);
    const column = position < 0 ? undefined : batch.columns[position];
    if (column?.form !== 'text') return undefined;
    const { entries, values, nulls } = column;
    let known = latest.get(expression);
    if (known?.entries !== entries || (nulls && !known.hasNull)) {
      if (entries.count * 2 > rows || entries.bytes.length > MOST_BYTES) return undefined;
      try {
        known = { entries, hasNull: nulls !== null, results: run(expression, entryBatch(column, position)) };
      } catch (error) {
        if (!(error instanceof RowError)) throw error;
        known = { entries, hasNull: nulls !== null, results: undefined };
      }
      latest.set(expression, known);
    }
    if (known.results === undefined) return undefined;
    return { results: known.results, places: nulls ? withNullPlace(values, nulls, entries.count) : values };
  };
}

const MOST_BYTES = 64 * 1024;

function withNullPlace(codes: Int32Array, nulls: Uint8Array, place: number): Int32Array {
  const places = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) places[row] = codes[row] + nulls[row] * (place - codes[row]);
  return places;
}
