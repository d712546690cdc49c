import { randomBytes } from 'node:crypto';
import { ascendingKeys, type NamedKey, type NewIndex } from '../../sql/definitions/bind-index.js';
import type { Index } from '../../storage/indexes/definition.js';
import { followersOf } from '../../storage/partitions/relations.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { TableColumn, TableDefinition } from '../../storage/table.js';
import { limitError, quoted, sqlError } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';
import type { Draft } from '../draft.js';
import { dropViewsOf, viewsNeeding } from './dependents.js';
import {
  alreadyExists,
  checkNewConstraint,
  chooseName,
  columnPosition,
  type Design,
  hasConstraint,
  isTaken,
} from './names.js';

/** As in PostgreSQL. */
export const KEY_COLUMNS = 32;

const LABELS = { 'primary key': 'pkey', unique: 'key' };

/** Short, since each segment names its table's indexes. */
export function newPartId(): string {
  return randomBytes(6).toString('hex');
}

export function checkIndexable({ type }: TableColumn): void {
  if (!TYPES[type.name].incomparable) return;
  throw sqlError('undefined_object', `a column of type ${type.name} cannot be indexed`, { hint: 'Use jsonb or text.' });
}

/** A column that is listed again is numbered. */
function nameParts(keys: readonly string[]): string[] {
  const parts = new Set<string>();
  for (const name of keys) {
    let number = 0;
    while (parts.has(`${name}${number || ''}`)) number++;
    parts.add(`${name}${number || ''}`);
  }
  return [...parts];
}

function indexName(draft: Draft, table: Design, { name, constraint }: NewIndex, keys: readonly string[]): string {
  if (name === undefined) {
    const taken = (each: string) => isTaken(draft, table, each) || (!!constraint && hasConstraint(table, each));
    const columns = constraint === 'primary key' ? [] : nameParts(keys);
    return chooseName(table.name, columns, constraint ? LABELS[constraint] : 'idx', taken);
  }
  if (isTaken(draft, table, name)) throw alreadyExists(name);
  if (constraint) checkNewConstraint(table, name);
  return name;
}

/** The table with one more index, as its last. The columns of a primary key become NOT NULL. */
export function withIndex<T extends Design>(draft: Draft, table: T, wanted: NewIndex, id = newPartId()): T {
  const { unique, constraint, forViews } = wanted;
  const isPrimary = constraint === 'primary key';
  if (isPrimary && table.indexes.some((index) => index.constraint === constraint))
    throw sqlError('invalid_table_definition', `multiple primary keys for table ${quoted(table.name)} are not allowed`);
  if (wanted.keys.length > KEY_COLUMNS)
    throw limitError('too_many_columns', `an index may have at most ${KEY_COLUMNS} columns`);
  const keys = wanted.keys.map(({ name, ...direction }) => ({ column: columnPosition(table, name), ...direction }));
  const names = keys.map(({ column }) => table.columns[column].name);
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (constraint && twice !== undefined)
    throw sqlError('duplicate_column', `column ${quoted(twice)} appears twice in ${constraint} constraint`);
  if (!forViews) for (const { column } of keys) checkIndexable(table.columns[column]);
  const index: Index = { id, name: indexName(draft, table, wanted, names), keys, unique, constraint, forViews };
  const columns = table.columns.map((column, at) =>
    isPrimary && keys.some((key) => key.column === at) ? { ...column, notNull: true } : column,
  );
  return { ...table, columns, indexes: [...table.indexes, index] };
}

export function withPrimaryKey<T extends Design>(draft: Draft, table: T, columns: readonly string[], id?: string): T {
  const keys = ascendingKeys(columns);
  return withIndex(draft, table, { kind: 'index', keys, unique: true, constraint: 'primary key' }, id);
}

/** The table clustered by an index with these keys, which is made unless there is one. */
export function withClustering<T extends Design>(draft: Draft, table: T, keys: readonly NamedKey[]): T {
  const indexed = withIndex(draft, table, { kind: 'index', keys });
  const made = indexed.indexes[table.indexes.length];
  const existing = table.indexes.find((index) => JSON.stringify(index.keys) === JSON.stringify(made.keys));
  return existing ? { ...table, clusteredBy: existing.id } : { ...indexed, clusteredBy: made.id };
}

/** Before indexes go: drops the views that rely on the primary key, if it is among them, or without `cascade` refuses to. */
export function releaseKeys(draft: Draft, table: TableDefinition, indexes: readonly Index[], cascade: boolean): void {
  const key = indexes.find(({ constraint }) => constraint === 'primary key');
  if (!key) return;
  const what = `constraint ${quoted(key.name)} on table ${quoted(table.name)}`;
  const followers = (snapshot: Snapshot) => followersOf(snapshot, { ...table, segments: [] }).map(({ name }) => name);
  draft.assumeSame(followers);
  const follower = followers(draft.snapshot).at(0);
  if (follower !== undefined) {
    const message = `cannot drop or rebuild ${what} because the partitions of table ${quoted(follower)} follow it`;
    throw sqlError('dependent_objects_still_exist', message);
  }
  dropViewsOf(
    draft,
    what,
    viewsNeeding(draft, table, ({ usesPrimaryKey }) => usesPrimaryKey),
    cascade,
  );
}

export function withoutIndexes<T extends Design>(table: T, isDropped: (index: Index) => boolean): T {
  const indexes = table.indexes.filter((index) => !isDropped(index));
  return { ...table, indexes, clusteredBy: indexes.find(({ id }) => id === table.clusteredBy)?.id };
}
