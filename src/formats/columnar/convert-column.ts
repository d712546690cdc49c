import { RowError } from '../../expressions/row-error.js';
import { toJson } from '../../functions/json/conversion.js';
import type { TableColumn } from '../../storage/table.js';
import { joinArray } from '../../types/array.js';
import { fromBytea } from '../../types/bytea.js';
import { hasCode, invalidInput, quoted, sqlError } from '../../types/errors.js';
import { jsonKind, jsonParts, unquoteJson } from '../../types/json-text.js';
import { describeType, isWhole, type SqlType, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { type Column, columnOf, narrowColumn, type TextColumn, valueAt } from '../../vector/column.js';
import { convertCells } from '../convert-cells.js';
import { hasDate, isoDate } from '../csv/spellings.js';
import { valueError } from '../incoming-file.js';
import { utf8Text } from './binary-columns.js';
import { eachRow } from './each-row.js';
import { type Shape, sqlTypeOf } from './shape.js';

export function isJsonType(type: TypeName | undefined): boolean {
  return type === 'json' || type === 'jsonb';
}

/** PostgreSQL would take the month first in 01/02/2024. Raises a `RowError`. */
function checkDateOrder({ entries, values, nulls }: TextColumn): void {
  for (let row = 0; row < values.length; row++) {
    const start = entries.offsets[values[row]];
    const startsWithYear = entries.bytes[start + 1] >= 0x30 && entries.bytes[start + 2] >= 0x30;
    if (startsWithYear || nulls?.[row]) continue;
    const text = entries.get(values[row]);
    const [one, other] = [isoDate(text, 'dmy'), isoDate(text, 'mdy')];
    if (!one || !other || one === other) continue;
    const message = `${quoted(text)} could have the day or the month first; write dates as YYYY-MM-DD, or load them as text`;
    throw new RowError(row, sqlError('invalid_datetime_format', message));
  }
}

/** Reads text as a type. Unlike a CSV cell, empty text is a value, and never NULL. Raises a `RowError`. */
export function parseColumn(text: TextColumn, type: SqlType): Column {
  const { entries, values, nulls } = text;
  const fail = (error: RowError['cause'], row: number) => {
    throw new RowError(row, error);
  };
  if (TYPES[type.name].category !== 'string') {
    for (let row = 0; row < values.length; row++)
      if (entries.offsets[values[row]] === entries.offsets[values[row] + 1] && !nulls?.[row])
        fail(invalidInput(type.name, ''), row);
  }
  if (hasDate(type.name)) checkDateOrder(text);
  return convertCells(text, type, fail);
}

/** A JSON value as input for an array type: an array gives its elements, and a string its text. */
export function arrayFromJson(json: string, type: TypeName): string {
  const plain = (part: string) => (jsonKind(part) === 'string' ? unquoteJson(part) : part);
  if (jsonKind(json) === 'string') return plain(json);
  if (jsonKind(json) !== 'array') throw invalidInput(type, json);
  const keepsJson = isJsonType(TYPES[type].element);
  return joinArray(jsonParts(json).map((part) => (part === 'null' ? null : keepsJson ? part : plain(part))));
}

/** A value as input for another type. Going through text, nothing is rounded that COPY would not round. */
function inputFor(from: TypeName, to: TypeName): (value: Value) => string {
  const source = TYPES[from];
  if (isJsonType(to) && source.category !== 'string') return (value) => toJson(value, from);
  if (isJsonType(from) && TYPES[to].element) return (value) => arrayFromJson(value as string, to);
  // Older writers do not mark their text, nor their uuids.
  if (from === 'bytea' && TYPES[to].category === 'string') return (value) => utf8Text(fromBytea(value as string));
  if (from === 'bytea' && to === 'uuid') return (value) => (value as string).slice(2);
  if (from === 'numeric' && isWhole(to)) return (value) => source.format(value).replace(/\.0+$/, '');
  return (value) => source.format(value);
}

/** The types that hold every value of another in the same way. */
const HOLDERS: Partial<Record<TypeName, readonly TypeName[]>> = {
  smallint: ['integer', 'bigint', 'numeric'],
  integer: ['bigint', 'numeric'],
  bigint: ['numeric'],
  timestamp: ['timestamptz'],
  timestamptz: ['timestamp'],
};

function convertColumn(column: Column, from: SqlType, to: SqlType): Column {
  if (describeType(from) === describeType(to)) return column;
  if (!to.modifiers && (from.name === to.name || HOLDERS[from.name]?.includes(to.name))) {
    const widens = column.form === 'int' && TYPES[to.name].storage === 'exact';
    return widens ? narrowColumn(new Float64Array(column.values), column.nulls) : column;
  }
  const input = inputFor(from.name, to.name);
  const texts = eachRow(column.values.length, column.nulls, (row) => input(valueAt(column, row) as Value));
  return parseColumn(columnOf('text', texts) as TextColumn, to);
}

/** Reads the columns of a Parquet or Arrow file as the types that are wanted, and places any error in their values. */
export async function readColumns(
  wanted: readonly TableColumn[],
  shapes: readonly Shape[],
  firstRow: number,
  read: (position: number) => Promise<Column>,
): Promise<Column[]> {
  const columns: Column[] = [];
  for (const [at, { name, type }] of wanted.entries()) {
    try {
      columns.push(convertColumn(await read(at), sqlTypeOf(shapes[at]), type));
    } catch (error) {
      if (error instanceof RowError)
        throw valueError(error.cause, { row: firstRow + error.row + 1, column: at + 1 }, name);
      throw hasCode(error, 'sql_error') ? valueError(error, { column: at + 1 }, name) : error;
    }
  }
  return columns;
}
