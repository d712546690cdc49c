import { DogearError, quoted } from '../../types/errors.js';
import { parseAs, type Value } from '../../types/sql-type.js';
import { columnOf } from '../../vector/column.js';
import { compareKeys, datumOf, keyTypes, parseRange } from './bounds.js';
import { type Level, MINVALUE, type Partition } from './definition.js';
import { layoutOf, partitionColumns } from './layout.js';
import type { Partitioned } from './relations.js';
import { routeLevel } from './route.js';

/** Values are in their types' text forms. */
export interface PartitionSearch {
  /** By the name of a key column. */
  readonly values: ReadonlyMap<string, string>;
  /** The first column of a range key is at least `from`, and below `to`. */
  readonly from?: string;
  readonly to?: string;
}

function badSearch(message: string) {
  return new DogearError('bad_request', message);
}

function parsedValues({ columns, partitioning }: Partitioned, values: PartitionSearch['values']): Map<number, Value> {
  const keys = partitionColumns(partitioning);
  return new Map(
    Array.from(values, ([name, text]) => {
      const position = keys.find((key) => columns[key].name === name);
      if (position === undefined) throw badSearch(`${quoted(name)} is not a column of the partition key`);
      return [position, parseAs(text, columns[position].type)];
    }),
  );
}

function byValues(table: Partitioned, level: Level, depth: number, values: ReadonlyMap<number, Value>) {
  if (!level.columns.some((position) => values.has(position))) return level.partitions;
  const types = keyTypes(table, level);
  const keys = level.columns.map((position, at) => {
    const value = values.get(position);
    if (value === undefined) throw badSearch(`the key also needs a value for ${quoted(table.columns[position].name)}`);
    return columnOf(types[at], [value]);
  });
  const [place] = routeLevel(level, keys, types, depth);
  return level.partitions.filter((_, at) => at === place);
}

function meetsSpan(table: Partitioned, level: Level, { bound }: Partition, { from, to }: PartitionSearch): boolean {
  if (bound.kind !== 'range') return false;
  const types = keyTypes(table, level);
  const range = parseRange(bound, types);
  const leastKey = (text: string) => [
    datumOf(parseAs(text, { name: types[0] }), types[0]),
    { beyond: MINVALUE, value: 0 },
  ];
  return (
    (from === undefined || compareKeys(range.to, leastKey(from)) > 0) &&
    (to === undefined || compareKeys(range.from, leastKey(to)) < 0)
  );
}

/**
 * The ids of the partitions that would take rows with these values, and whose ranges meet the span. The span speaks of the
 * first level that has ranges.
 */
export function findPartitions(table: Partitioned, search: PartitionSearch): Set<number> {
  const { partitioning } = table;
  const values = parsedValues(table, search.values);
  const hasSpan = (search.from ?? search.to) !== undefined;
  const levels = [partitioning.template, ...layoutOf(partitioning).all.map(({ within }) => within), partitioning];
  if (hasSpan && !levels.some((level) => level?.method === 'range'))
    throw badSearch(`from and to need partitions by range, and table ${quoted(table.name)} has none`);
  const found = new Set<number>();
  const visit = (level: Level, depth: number, wantsSpan: boolean): boolean => {
    const isSpanned = wantsSpan && level.method === 'range';
    const before = found.size;
    for (const partition of byValues(table, level, depth, values)) {
      if (isSpanned && !meetsSpan(table, level, partition, search)) continue;
      const below = partition.level;
      const isOpen = wantsSpan && !isSpanned;
      if (below ? visit(below, 1, isOpen) || (below.partitions.length === 0 && !isOpen) : !isOpen)
        found.add(partition.id);
    }
    return found.size > before;
  };
  visit(partitioning, 0, hasSpan);
  return found;
}
