import type { Reference } from '../../storage/partitions/definition.js';
import type { TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import { outputText } from '../../types/sql-type.js';
import { type Column, valueAt } from '../../vector/column.js';

/** One row's values of the columns at `positions`, which `columns` holds in that order. */
export function keyText(
  table: TableDefinition,
  positions: readonly number[],
  columns: readonly Column[],
  row: number,
): string {
  const values = positions.map((position, at) => {
    const value = valueAt(columns[at], row);
    return value === null ? 'null' : outputText(value, table.columns[position].type.name).slice(0, 100).toWellFormed();
  });
  return `(${positions.map((position) => table.columns[position].name).join(', ')})=(${values.join(', ')})`;
}

export function noPartition(table: string, key: string) {
  return sqlError('check_violation', `no partition of relation ${quoted(table)} found for the row with ${key}`, {
    hint: 'Add a partition for it or a DEFAULT partition, or make the table WITH (partitions, partition_interval or partition_per_value).',
  });
}

export function outsidePartition(partition: string) {
  return sqlError('check_violation', `a row for relation ${quoted(partition)} violates its partition constraint`);
}

export function noParent(child: string, { name }: Reference, parent: string, key: string) {
  const message = `insert or update on table ${quoted(child)} violates foreign key constraint ${quoted(name)}`;
  return sqlError('foreign_key_violation', `${message}: ${key} is not present in table ${quoted(parent)}`);
}

export function stillReferenced(child: string, { name }: Reference, parent: string, what: string) {
  const message = `update or delete on table ${quoted(parent)} violates foreign key constraint ${quoted(name)}`;
  return sqlError('foreign_key_violation', `${message}: table ${quoted(child)} still has ${what}`);
}
