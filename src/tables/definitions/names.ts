import { layoutOf } from '../../storage/partitions/layout.js';
import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { Table, TableDefinition } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { meantName } from '../../types/loose-name.js';
import { clipped } from '../../types/text.js';
import type { Draft } from '../draft.js';

/** These share one set of names. */
export type RelationKind = 'table' | 'view' | 'materialized view' | 'index' | 'sequence' | 'partition';

/** A table that is being made or changed, which the draft does not have in that form yet. */
export type Design = Omit<TableDefinition, 'id'>;

/** What a table, or a part of it, of this name is. */
function kindIn(table: Design, name: string): RelationKind | undefined {
  if (table.name === name) return 'table';
  if (table.partitioning && layoutOf(table.partitioning).byName.has(name)) return 'partition';
  if (table.indexes.some((index) => index.name === name)) return 'index';
  return table.columns.some(({ counter }) => counter?.name === name) ? 'sequence' : undefined;
}

function ownerIn({ tables }: Snapshot, name: string): Table | undefined {
  return tables.get(name) ?? [...tables.values()].find((table) => kindIn(table, name));
}

/** The table that has this name, or a part with it. The draft assumes that this stays so. */
export function ownerOf(draft: Draft, name: string): Table | undefined {
  draft.assumeSame((snapshot) => [ownerIn(snapshot, name)?.id]);
  const owner = ownerIn(draft.snapshot, name);
  return owner && draft.table(owner.name);
}

export function kindOf(draft: Draft, name: string): RelationKind | undefined {
  const owner = ownerOf(draft, name);
  const view = draft.view(name);
  if (view) return view.materialized ? 'materialized view' : 'view';
  return owner && kindIn(owner, name);
}

export function wrongKind(name: string, kind: RelationKind, hint?: string) {
  return sqlError('wrong_object_type', `${quoted(name)} is not ${kind === 'index' ? 'an' : 'a'} ${kind}`, { hint });
}

export function alreadyExists(name: string) {
  return sqlError('duplicate_table', `relation ${quoted(name)} already exists`);
}

/** Whether a new relation can have the name. If it cannot, that is an error unless `mayExist`. */
export function isFree(draft: Draft, name: string, mayExist = false): boolean {
  if (!kindOf(draft, name)) return true;
  if (mayExist) return false;
  throw alreadyExists(name);
}

/** Whether a relation has the name. If none does, that is an error unless `mayLack`. */
export function exists(draft: Draft, name: string, mayLack: boolean): boolean {
  if (kindOf(draft, name)) return true;
  if (!mayLack) requireTable(draft.snapshot, name);
  return false;
}

/** Whether a relation has the name, once `table` has replaced the draft's table of its name. */
export function isTaken(draft: Draft, table: Design, name: string): boolean {
  if (kindIn(table, name) ?? draft.view(name)) return true;
  const owner = ownerOf(draft, name);
  return owner !== undefined && owner.name !== table.name;
}

export function hasConstraint({ indexes, checks = [], partitioning }: Design, name: string): boolean {
  if (partitioning?.follows?.name === name) return true;
  return [...indexes.filter(({ constraint }) => constraint), ...checks].some((each) => each.name === name);
}

export function checkNotFollowedKey({ partitioning }: Design, name: string): void {
  if (partitioning?.follows?.name === name) throw unsupported('changing the foreign key that partitions a table');
}

export function noSuchConstraint(table: { readonly name: string }, name: string) {
  return sqlError('undefined_object', `constraint ${quoted(name)} of relation ${quoted(table.name)} does not exist`);
}

export function checkNewConstraint(table: Design, name: string): void {
  if (!hasConstraint(table, name)) return;
  throw sqlError('duplicate_object', `constraint ${quoted(name)} for relation ${quoted(table.name)} already exists`);
}

/** PostgreSQL's name for a part of a table, `table_columns_label`: cut to fit, and numbered if it is taken. */
export function chooseName(
  table: string,
  columns: readonly string[],
  label: string,
  taken: (name: string) => boolean,
): string {
  const parts = columns.length > 0 ? [table, columns.join('_')] : [table];
  for (let number = 0; ; number++) {
    const suffix = `${label}${number || ''}`;
    const lengths = parts.map((part) => Math.min(Buffer.byteLength(part), LIMITS.nameBytes));
    while (lengths.reduce((sum, length) => sum + length + 1, suffix.length) > LIMITS.nameBytes)
      lengths[lengths.lastIndexOf(Math.max(...lengths))]--;
    const name = [...parts.map((part, at) => clipped(part, lengths[at])), suffix].join('_');
    if (!taken(name)) return name;
  }
}

/** As in a query, a column that a file named may be spelled as it was there. */
export function columnPosition({ name: table, columns }: Pick<Design, 'name' | 'columns'>, name: string): number {
  const meant = meantName(name, columns);
  const position = columns.findIndex((column) => column.name === meant);
  if (position >= 0) return position;
  throw sqlError('undefined_column', `column ${quoted(name)} of relation ${quoted(table)} does not exist`);
}
