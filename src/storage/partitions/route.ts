import { type Decimal, isSpecial, round, standIn } from '../../types/decimal.js';
import { type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { gatherColumn, gatherInts } from '../../vector/batch.js';
import { type Column, type IntColumn, type NarrowColumn, valueAt } from '../../vector/column.js';
import { dictionaryOf } from '../../vector/group-table.js';
import type { TableDefinition } from '../table.js';
import {
  compareKeys,
  type Datum,
  datumOf,
  defaultPlace,
  keyTypes,
  listKey,
  listKeys,
  rangesOf,
  rangesUpTo,
} from './bounds.js';
import type { Level, Partitioning } from './definition.js';
import { partitionHashes } from './hash.js';
import { layoutOf } from './layout.js';

/** In place of a partition, for a row that has none. */
export const NOWHERE = -1;

/** The least of a column's own numbers that is not below a range's end. */
function threshold({ beyond, value }: Datum, column: IntColumn | NarrowColumn): number {
  if (beyond !== 0) return beyond * Infinity;
  if (column.form === 'int') return value as number;
  const decimal = value as Decimal;
  if (isSpecial(decimal)) return standIn(decimal) < 0 ? -Infinity : Infinity;
  return Number(round(decimal, column.scale, 'ceiling').units);
}

function searchNumbers(level: Level, column: IntColumn | NarrowColumn, type: TypeName): Int32Array {
  const ranges = rangesOf(level, [type]);
  const starts = Float64Array.from(ranges, ({ from }) => threshold(from[0], column));
  const ends = Float64Array.from(ranges, ({ to }) => threshold(to[0], column));
  const { values, nulls } = column;
  const places = new Int32Array(values.length).fill(NOWHERE);
  if (ranges.length === 0) return places;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    let place = 0;
    for (let span = starts.length; span > 1; span -= span >> 1)
      place += (span >> 1) & -Number(starts[place + (span >> 1)] <= value);
    if (value >= starts[place] && value < ends[place] && !nulls?.[row]) places[row] = place;
  }
  return places;
}

function searchKeys(level: Level, keys: readonly Column[], types: readonly TypeName[]): Int32Array {
  const ranges = rangesOf(level, types);
  return new Int32Array(keys[0].values.length).map((_, row) => {
    if (keys.some(({ nulls }) => nulls?.[row])) return NOWHERE;
    const key = keys.map((column, at) => datumOf(valueAt(column, row) as Value, types[at]));
    const place = rangesUpTo(ranges, key) - 1;
    return place >= 0 && compareKeys(key, ranges[place].to) < 0 ? place : NOWHERE;
  });
}

function byDistinctValue(column: Column, route: (values: Column) => Int32Array): Int32Array {
  const { codes, values } = dictionaryOf(column);
  return gatherInts(route(values), codes);
}

function routeRanges(level: Level, keys: readonly Column[], types: readonly TypeName[]): Int32Array {
  const [key] = keys;
  if (keys.length > 1) return searchKeys(level, keys, types);
  // Converting the bounds pays only where there are more rows than bounds.
  if ((key.form === 'int' || key.form === 'narrow') && key.values.length * 8 > level.partitions.length)
    return searchNumbers(level, key, types[0]);
  return byDistinctValue(key, (values) => searchKeys(level, [values], types));
}

const listsByLevel = new WeakMap<Level, ReadonlyMap<string | null, number>>();

/** For the `listKey` of each value that a list level names, the place of its partition. */
export function listPlaces(level: Level, type: TypeName): ReadonlyMap<string | null, number> {
  const places =
    listsByLevel.get(level) ??
    new Map(
      level.partitions.flatMap(({ bound }, place) =>
        bound.kind === 'list' ? listKeys(bound, type).map((key) => [key, place] as const) : [],
      ),
    );
  listsByLevel.set(level, places);
  return places;
}

function routeList(level: Level, key: Column, type: TypeName): Int32Array {
  const places = listPlaces(level, type);
  return byDistinctValue(key, (values) =>
    new Int32Array(values.values.length).map((_, row) => places.get(listKey(valueAt(values, row), type)) ?? NOWHERE),
  );
}

const remaindersByLevel = new WeakMap<Level, Int32Array>();

/** For each remainder of a hash level's greatest modulus, which the others divide, the place of its partition. */
export function remainderPlaces(level: Level): Int32Array {
  let places = remaindersByLevel.get(level);
  if (places) return places;
  const bounds = level.partitions.flatMap(({ bound }) => (bound.kind === 'hash' ? [bound] : []));
  places = new Int32Array(bounds.reduce((most, { modulus }) => Math.max(most, modulus), 1)).fill(NOWHERE);
  for (const [place, { modulus, remainder }] of bounds.entries())
    for (let at = remainder; at < places.length; at += modulus) places[at] = place;
  remaindersByLevel.set(level, places);
  return places;
}

/** For each key, the place in the level of the partition whose own bound holds it, or `NOWHERE`. */
export function matchBounds(
  level: Level,
  keys: readonly Column[],
  types: readonly TypeName[],
  depth: number,
): Int32Array {
  if (level.method === 'range') return routeRanges(level, keys, types);
  if (level.method === 'list') return routeList(level, keys[0], types[0]);
  const places = remainderPlaces(level);
  const hashes = partitionHashes(keys, types, depth);
  for (let row = 0; row < hashes.length; row++) hashes[row] = places[hashes[row] % places.length];
  return hashes;
}

/** Whether an automatic level makes a partition for this key, rather than leave it to the default. */
export function getsOwnPartition({ automatic }: Level, key: Value | null, type: TypeName): boolean {
  if (!automatic) return false;
  if (automatic.kind === 'value') return true;
  return key !== null && !/^-?infinity$|^nan$/i.test(TYPES[type].format(key));
}

/** Like `matchBounds`, with the default partition. */
export function routeLevel(
  level: Level,
  keys: readonly Column[],
  types: readonly TypeName[],
  depth: number,
): Int32Array {
  const places = matchBounds(level, keys, types, depth);
  const fallback = defaultPlace(level);
  if (fallback < 0) return places;
  for (let row = 0; row < places.length; row++) {
    if (places[row] !== NOWHERE) continue;
    if (!level.automatic || !getsOwnPartition(level, valueAt(keys[0], row), types[0])) places[row] = fallback;
  }
  return places;
}

/** The rows of each place that has any, in order, with those of `NOWHERE` first. */
export function groupByPlace(places: Int32Array): { place: number; rows: Int32Array }[] {
  let last = NOWHERE;
  for (const place of places) if (place > last) last = place;
  const ends = new Int32Array(last + 3);
  for (const place of places) ends[place + 2]++;
  for (let at = 1; at < ends.length; at++) ends[at] += ends[at - 1];
  const rows = new Int32Array(places.length);
  for (let row = 0; row < places.length; row++) rows[ends[places[row] + 1]++] = row;
  const groups = [];
  for (let place = NOWHERE, start = 0; place <= last; start = ends[++place])
    if (ends[place + 1] > start) groups.push({ place, rows: rows.subarray(start, ends[place + 1]) });
  return groups;
}

/**
 * For each row, the place of its partition among the table's leaves, or `NOWHERE`. `columns` has the key columns at
 * their positions in the table. Not for a table that follows another.
 */
export function routeRows(
  table: Pick<TableDefinition, 'columns'>,
  partitioning: Partitioning,
  columns: readonly Column[],
): Int32Array {
  const keysOf = (level: Level) => level.columns.map((position) => columns[position]);
  const places = routeLevel(partitioning, keysOf(partitioning), keyTypes(table, partitioning), 0);
  const { byId, all, leaves } = layoutOf(partitioning);
  if (all.length === leaves.length) return places;
  for (const { place, rows } of groupByPlace(places)) {
    if (place === NOWHERE) continue;
    const { id, level } = partitioning.partitions[place];
    const start = byId.get(id)?.start ?? NOWHERE;
    const keys = level && keysOf(level).map((column) => gatherColumn(column, rows));
    const below = level && keys ? routeLevel(level, keys, keyTypes(table, level), 1) : new Int32Array(rows.length);
    for (let at = 0; at < rows.length; at++) places[rows[at]] = below[at] === NOWHERE ? NOWHERE : start + below[at];
  }
  return places;
}
