import { quoted, sqlError } from '../types/errors.js';
import type { Segment, Table } from './table.js';
import type { View } from './view.js';

/** Every table and view as of one commit. No name is that of both. */
export interface Snapshot {
  readonly number: number;
  readonly tables: ReadonlyMap<string, Table>;
  readonly views: ReadonlyMap<string, View>;
}

export type Change =
  | { readonly kind: 'create'; readonly table: Table }
  /** Makes a view, or replaces it. */
  | { readonly kind: 'view'; readonly view: View }
  | { readonly kind: 'drop'; readonly name: string }
  | { readonly kind: 'append' | 'replace'; readonly name: string; readonly segments: readonly Segment[] };

export const EMPTY_SNAPSHOT: Snapshot = { number: 0, tables: new Map(), views: new Map() };

/** By name. */
export function relationsOf({ tables, views }: Snapshot): (Table | View)[] {
  return [...tables.values(), ...views.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The views whose own queries name this table or view. */
export function dependentsOf({ views }: Snapshot, name: string): View[] {
  return [...views.values()].filter(({ sources }) => sources.some((source) => source.name === name));
}

export function requireTable({ tables, views }: Snapshot, name: string): Table {
  const table = tables.get(name);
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
      tables.set(change.table.name, change.table);
    } else if (change.kind === 'view') {
      views.set(change.view.name, change.view);
    } else if (change.kind === 'drop') {
      views.delete(change.name);
      tables.delete(change.name);
    } else {
      const table = requireTable({ number, tables, views }, change.name);
      const segments = change.kind === 'append' ? table.segments.concat(change.segments) : change.segments;
      tables.set(table.name, { ...table, segments, source: table.source && { ...table.source, edited: true } });
    }
  }
  return { number, tables, views };
}
