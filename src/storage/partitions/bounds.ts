import { compareValues, orderedText, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { countLeading } from '../../vector/search.js';
import type { TableDefinition } from '../table.js';
import type { Level, ListBound, RangeBound, RangeEnd } from './definition.js';

/** One column of a key or of a range's end. `beyond` is `MINVALUE`, `MAXVALUE`, or 0 beside a value. */
export interface Datum {
  readonly beyond: number;
  readonly value: Value;
}

export function keyTypes({ columns }: Pick<TableDefinition, 'columns'>, level: Pick<Level, 'columns'>): TypeName[] {
  return level.columns.map((position) => columns[position].type.name);
}

/** The value in a form that `compareValues` orders as SQL does. */
export function comparable(value: Value, type: TypeName): Value {
  return TYPES[type].key?.of(value) ?? value;
}

export function datumOf(value: Value, type: TypeName): Datum {
  return { beyond: 0, value: comparable(value, type) };
}

export function parseEnds(ends: readonly RangeEnd[], types: readonly TypeName[]): Datum[] {
  return ends.map((end, at) =>
    typeof end === 'string' ? datumOf(TYPES[types[at]].parse(end), types[at]) : { beyond: end, value: 0 },
  );
}

/** As in PostgreSQL, the columns after a MINVALUE or MAXVALUE do not count. */
export function compareKeys(a: readonly Datum[], b: readonly Datum[]): number {
  for (let at = 0; at < a.length; at++) {
    if (a[at].beyond !== 0 || b[at].beyond !== 0) return a[at].beyond - b[at].beyond;
    const order = compareValues(a[at].value, b[at].value);
    if (order !== 0) return order;
  }
  return 0;
}

export interface ParsedRange {
  readonly from: readonly Datum[];
  readonly to: readonly Datum[];
}

const parsedRanges = new WeakMap<RangeBound, ParsedRange>();

export function parseRange(bound: RangeBound, types: readonly TypeName[]): ParsedRange {
  const range = parsedRanges.get(bound) ?? { from: parseEnds(bound.from, types), to: parseEnds(bound.to, types) };
  parsedRanges.set(bound, range);
  return range;
}

const rangesByLevel = new WeakMap<Level, readonly ParsedRange[]>();

/** The bounds of a range level's partitions, but for the default. */
export function rangesOf(level: Level, types: readonly TypeName[]): readonly ParsedRange[] {
  const ranges =
    rangesByLevel.get(level) ??
    level.partitions.flatMap(({ bound }) => (bound.kind === 'range' ? [parseRange(bound, types)] : []));
  rangesByLevel.set(level, ranges);
  return ranges;
}

/** How many of the ranges start at or before the key. */
export function rangesUpTo(ranges: readonly ParsedRange[], key: readonly Datum[]): number {
  return countLeading(ranges.length, (at) => compareKeys(ranges[at].from, key) <= 0);
}

/** The place of a level's default partition, or -1. */
export function defaultPlace({ partitions }: Level): number {
  return partitions.at(-1)?.bound.kind === 'default' ? partitions.length - 1 : -1;
}

/** Text that is the same for values that SQL holds equal, and sorts as they do. */
export function listKey(value: Value | null, type: TypeName): string | null {
  return value === null ? null : orderedText(value, type);
}

const parsedLists = new WeakMap<ListBound, readonly (string | null)[]>();

export function listKeys(bound: ListBound, type: TypeName): readonly (string | null)[] {
  const keys =
    parsedLists.get(bound) ?? bound.values.map((text) => listKey(text === null ? null : TYPES[type].parse(text), type));
  parsedLists.set(bound, keys);
  return keys;
}
