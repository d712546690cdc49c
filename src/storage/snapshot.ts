import { quoted, sqlError } from '../types/errors.js';
import { alterTable, type Change, changeRows } from './changes.js';
import { findPartition, partitionAsTable } from './partitions/relations.js';
import type { Table } from './table.js';
import type { View } from './view.js';

/** Every table and view as of one commit. No name is that of both. */
export interface Snapshot {
  readonly number: number;
  readonly tables: ReadonlyMap<string, Table>;
  readonly views: ReadonlyMap<string, View>;
  /** In a write that is being prepared: what it has changed since that commit. */
  readonly uncommitted?: readonly Change[];
}

export const EMPTY_SNAPSHOT: Snapshot = { number: 0, tables: new Map(), views: new Map() };

/** By name. */
export function relationsOf({ tables, views }: Snapshot): (Table | View)[] {
  return [...tables.values(), ...views.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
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
  for (const change of changes) {
    if (change.kind === 'create') {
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
  return { number, tables, views };
}
