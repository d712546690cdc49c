import { quoted, sqlError } from '../types/errors.js';
import { alterTable, type Change, changeRows } from './changes.js';
import { findPartition, partitionAsTable } from './partitions/relations.js';
import type { Sync } from './sync.js';
import type { Table } from './table.js';
import { isMaterialized, type MaterializedView, type View } from './view.js';

/** Every table and view as of one commit. Only a materialized view is both. */
export interface Snapshot {
  readonly number: number;
  readonly tables: ReadonlyMap<string, Table>;
  readonly views: ReadonlyMap<string, View>;
  readonly syncs?: ReadonlyMap<string, Sync>;
  /** In a write that is being prepared: what it has changed since that commit. */
  readonly uncommitted?: readonly Change[];
}

export const EMPTY_SNAPSHOT: Snapshot = { number: 0, tables: new Map(), views: new Map() };

/** By name. A materialized view is given as its table, and the tables of its stages are left out, as are unfinished copies. */
export function relationsOf({ tables, views }: Snapshot): (Table | View)[] {
  const stored = [...tables.values()].filter(
    ({ name, keptFor, origin }) => (keptFor === undefined || views.has(name)) && origin?.stagedFor === undefined,
  );
  const plain = [...views.values()].filter((view) => !isMaterialized(view));
  return [...stored, ...plain].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function materializedViews({ views }: Snapshot): MaterializedView[] {
  return [...views.values()].filter(isMaterialized);
}

/** The views whose own queries name this table or view. */
export function dependentsOf({ views }: Snapshot, name: string): View[] {
  return [...views.values()].filter(({ sources }) => sources.some((source) => source.name === name));
}

/** A table, or a partition as one. */
export function findTable(snapshot: Snapshot, name: string): Table | undefined {
  const table = snapshot.tables.get(name);
  const partition = table ? undefined : findPartition(snapshot, name);
  return partition ? partitionAsTable(partition) : table;
}

export function requireTable(snapshot: Snapshot, name: string): Table {
  const { tables, views } = snapshot;
  const table = findTable(snapshot, name);
  if (table) return table;
  const alike = [...tables.keys(), ...views.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
  throw sqlError('undefined_table', `relation ${quoted(name)} does not exist`, {
    hint: alike && `Perhaps you meant ${quoted(alike)}, with its double quotes.`,
  });
}

export function applyChanges(snapshot: Snapshot, changes: readonly Change[], number = snapshot.number): Snapshot {
  const tables = new Map(snapshot.tables);
  const views = new Map(snapshot.views);
  let { syncs } = snapshot;
  for (const change of changes) {
    if (change.kind === 'sync') {
      syncs = new Map(syncs).set(change.sync.name, change.sync);
    } else if (change.kind === 'create') {
      tables.set(change.definition.name, { ...change.definition, segments: [] });
    } else if (change.kind === 'view') {
      views.set(change.view.name, change.view);
    } else if (change.kind === 'drop') {
      views.delete(change.name);
      tables.delete(change.name);
    } else if (change.kind === 'count') {
      const table = requireTable({ number, tables, views }, change.name);
      tables.set(table.name, { ...table, counters: { ...table.counters, ...change.counters } });
    } else {
      const table = requireTable({ number, tables, views }, change.name);
      const changed = change.kind === 'rows' ? changeRows(table, change) : alterTable(table, change);
      if (changed.name !== table.name) tables.delete(table.name);
      tables.set(changed.name, changed);
    }
  }
  return { number, tables, views, syncs };
}
