import { RowError } from '../../expressions/row-error.js';
import { toJson } from '../../functions/json/conversion.js';
import { joinArray } from '../../types/array.js';
import { quoted, sqlError } from '../../types/errors.js';
import { jsonbArray, jsonbObject, parseJsonb } from '../../types/jsonb.js';
import { outputText, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { type Column, columnOf, valueAt } from '../../vector/column.js';
import type { Room } from './batch-room.js';
import { eachRow } from './each-row.js';
import { isNested, type Shape, sqlTypeOf } from './shape.js';

// A list of scalars becomes an array, and any other nested value jsonb. The parts are columns of their own shapes.

/** Row `i` has the items from `offsets[i]` up to `offsets[i + 1]`. */
export interface Lists {
  readonly offsets: Int32Array;
  readonly nulls: Uint8Array | null;
}

/** Reads the items of lists, and blames an item's error on the row of its list. */
export async function readItems<T>({ offsets }: Lists, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof RowError)) throw error;
    throw new RowError(offsets.findIndex((offset) => offset > error.row) - 1, error.cause);
  }
}

function written<Null>(shape: Shape, column: Column, write: (value: Value, type: TypeName) => string, forNull: Null) {
  const type = sqlTypeOf(shape).name;
  return (row: number): string | Null => {
    const value = valueAt(column, row);
    return value === null ? forNull : write(value, type);
  };
}

function asJsonb(shape: Shape, column: Column): (row: number) => string {
  const write = (value: Value, type: TypeName) =>
    type === 'jsonb' ? (value as string) : parseJsonb(toJson(value, type));
  return written(shape, column, write, 'null');
}

function textOfRows(count: number, nulls: Uint8Array | null, room: Room, write: (row: number) => string): Column {
  const counted = (row: number) => {
    const text = write(row);
    room.take(text.length);
    return text;
  };
  return columnOf('text', eachRow(count, nulls, counted));
}

function joined<T>({ offsets, nulls }: Lists, room: Room, item: (at: number) => T, join: (items: T[]) => string) {
  return textOfRows(offsets.length - 1, nulls, room, (row) => {
    const items: T[] = [];
    for (let at = offsets[row]; at < offsets[row + 1]; at++) items.push(item(at));
    return join(items);
  });
}

export function listColumn(item: Shape, items: Column, lists: Lists, room: Room): Column {
  if (isNested(item)) return joined(lists, room, asJsonb(item, items), jsonbArray);
  return joined(lists, room, written(item, items, outputText, null), joinArray);
}

function objectOf(members: (readonly [key: string, value: string])[]): string {
  const seen = new Set<string>();
  for (const [key] of members) {
    if (seen.has(key)) throw sqlError('invalid_parameter_value', `a map or struct has the key ${quoted(key)} twice`);
    seen.add(key);
  }
  return jsonbObject(members);
}

export function mapColumn(shape: Shape & { kind: 'map' }, [keys, values]: Column[], lists: Lists, room: Room): Column {
  const keyAt = written(shape.key, keys, (value, type) => TYPES[type].format(value), null);
  const valueAt = asJsonb(shape.value, values);
  const member = (at: number) => {
    const key = keyAt(at);
    if (key === null) throw sqlError('null_value_not_allowed', 'a key of a map is NULL');
    return [key, valueAt(at)] as const;
  };
  return joined(lists, room, member, objectOf);
}

export function structColumn(
  { names, fields }: Shape & { kind: 'struct' },
  columns: readonly Column[],
  { count, nulls }: { count: number; nulls: Uint8Array | null },
  room: Room,
): Column {
  const writers = fields.map((field, at) => asJsonb(field, columns[at]));
  return textOfRows(count, nulls, room, (row) => objectOf(names.map((name, at) => [name, writers[at](row)])));
}
