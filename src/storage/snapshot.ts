import { quoted, sqlError } from '../types/errors.js';
import type { Segment, Table } from './table.js';

/** Every table as of one commit. */
export interface Snapshot {
  readonly number: number;
  readonly tables: ReadonlyMap<string, Table>;
}

export type Change =
  | { readonly kind: 'create'; readonly table: Table }
  | { readonly kind: 'drop'; readonly name: string }
  | { readonly kind: 'append' | 'replace'; readonly name: string; readonly segments: readonly Segment[] };

export const EMPTY_SNAPSHOT: Snapshot = { number: 0, tables: new Map() };

export function requireTable({ tables }: Snapshot, name: string): Table {
  const table = tables.get(name);
  if (table) return table;
  const alike = [...tables.keys()].find((other) => other.toLowerCase() === name.toLowerCase());
  throw sqlError('undefined_table', `relation ${quoted(name)} does not exist`, {
    hint: alike && `Perhaps you meant ${quoted(alike)}, with its double quotes.`,
  });
}

export function applyChanges(snapshot: Snapshot, changes: readonly Change[], number = snapshot.number): Snapshot {
  const tables = new Map(snapshot.tables);
  for (const change of changes) {
    if (change.kind === 'create') {
      tables.set(change.table.name, change.table);
    } else if (change.kind === 'drop') {
      tables.delete(change.name);
    } else {
      const table = requireTable({ number, tables }, change.name);
      const segments = change.kind === 'append' ? table.segments.concat(change.segments) : change.segments;
      tables.set(table.name, { ...table, segments, source: table.source && { ...table.source, edited: true } });
    }
  }
  return { number, tables };
}
