import { quoted, sqlError } from '../../types/errors.js';
import type { Table } from '../table.js';
import type { Site } from './arrange.js';
import type { Partitioning } from './definition.js';
import { layoutOf, type Placed, segmentsIn } from './layout.js';

export type Partitioned = Table & { readonly partitioning: Partitioning };

interface Tables {
  readonly tables: ReadonlyMap<string, Table>;
}

export function isPartitioned(table: Table | undefined): table is Partitioned {
  return table?.partitioning !== undefined;
}

/** A partition and its table. */
export interface FoundPartition {
  readonly table: Partitioned;
  readonly placed: Placed;
}

export function findPartition({ tables }: Tables, name: string): FoundPartition | undefined {
  for (const table of tables.values()) {
    if (!isPartitioned(table)) continue;
    const placed = layoutOf(table.partitioning).byName.get(name);
    if (placed) return { table, placed };
  }
  return undefined;
}

const partitionTables = new WeakMap<Table, Map<Placed, Table>>();

/** A partition as SQL sees it: its table under another name, with its own segments only. */
export function partitionAsTable({ table, placed }: FoundPartition): Table {
  const known = partitionTables.get(table) ?? new Map<Placed, Table>();
  const part = known.get(placed) ?? {
    ...table,
    name: placed.partition.name,
    partitionOf: table.name,
    segments: segmentsIn(table, placed),
  };
  partitionTables.set(table, known.set(placed, part));
  return part;
}

/** The table whose partitions this one follows. */
export function parentOf({ tables }: Tables, { partitioning }: Table): Partitioned | undefined {
  const id = partitioning?.follows?.table;
  const parent = id === undefined ? undefined : [...tables.values()].find((table) => table.id === id);
  return isPartitioned(parent) ? parent : undefined;
}

/** The tables that follow this one's partitions directly. */
export function followersOf({ tables }: Tables, { id, partitioning }: Table): Partitioned[] {
  if (!partitioning) return [];
  return [...tables.values()].filter(isPartitioned).filter((table) => table.partitioning.follows?.table === id);
}

/** The table whose columns the bounds speak of: this one, or the first of the line that it follows. */
export function keyedTable(snapshot: Tables, table: Partitioned): Partitioned {
  const parent = parentOf(snapshot, table);
  return parent ? keyedTable(snapshot, parent) : table;
}

/** Refuses a change to the partitions of a table that takes them from another. */
export function checkOwnPartitions(snapshot: Tables, table: Table): void {
  const parent = parentOf(snapshot, table);
  if (!parent) return;
  throw sqlError(
    'wrong_object_type',
    `the partitions of ${quoted(table.name)} follow those of ${quoted(parent.name)}`,
    {
      hint: `Change those of ${quoted(parent.name)} instead.`,
    },
  );
}

/** A table or partition that has partitions of its own. */
export interface Divided extends Site {
  readonly table: Partitioned;
  readonly name: string;
}

export function requireDivided(snapshot: Tables, name: string): Divided {
  const found = findPartition(snapshot, name);
  const table = found?.table ?? snapshot.tables.get(name);
  if (!table) throw sqlError('undefined_table', `relation ${quoted(name)} does not exist`);
  checkOwnPartitions(snapshot, table);
  const level = found ? found.placed.partition.level : table.partitioning;
  if (level && isPartitioned(table)) return { table, name, level, under: found?.placed.partition.id };
  throw sqlError('invalid_object_definition', `${quoted(name)} is not partitioned`);
}
