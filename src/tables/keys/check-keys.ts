import type { Index } from '../../storage/indexes/definition.js';
import type { Table, TableDefinition } from '../../storage/table.js';
import { type DogearError, quoted, sqlError } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';
import type { Batch } from '../../vector/batch.js';
import { valueAt } from '../../vector/column.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { KeySearch } from './key-search.js';

/** As PostgreSQL writes it: `(a, b)=(1, x)`. */
export function describeKey({ columns }: TableDefinition, { keys }: Index, key: Batch): string {
  const names = keys.map(({ column }) => columns[column].name);
  const values = keys.map(({ column }, at) => {
    const value = valueAt(key.columns[at], 0);
    return value === null ? 'null' : quoted(TYPES[columns[column].type.name].format(value)).slice(1, -1);
  });
  return `(${names.join(', ')})=(${values.join(', ')})`;
}

export function uniqueViolation(table: TableDefinition, index: Index, key: Batch): DogearError {
  const message = `duplicate key value violates unique constraint ${quoted(index.name)}`;
  return sqlError('unique_violation', `${message}: key ${describeKey(table, index, key)} already exists`);
}

/** For a new unique index, whose key files the table's segments already have. The caller assumes that no rows change. */
export async function checkUnique(environment: WriteEnvironment, draft: Draft, table: Table, index: Index) {
  const key = await new KeySearch(environment, draft.snapshot.number, index).repeatedKey(table);
  if (!key) return;
  const message = `could not create unique index ${quoted(index.name)}`;
  throw sqlError('unique_violation', `${message}: key ${describeKey(table, index, key)} is duplicated`);
}
