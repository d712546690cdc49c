import { type TypeName, TYPES } from '../../types/sql-type.js';
import { type Batch, batchOf, gatherBatch } from '../../vector/batch.js';
import { type Column, columnOf, isCounting, valueAt } from '../../vector/column.js';
import { sortOrder } from '../../vector/sort.js';
import type { TableDefinition } from '../table.js';
import type { Index } from './definition.js';

export type IndexedTable = Pick<TableDefinition, 'columns'>;

/** The types of the index's columns. */
export function indexedTypes({ columns }: IndexedTable, { keys }: Index): TypeName[] {
  return keys.map(({ column }) => columns[column].type.name);
}

/** The type of what stands for a value in an index. Only a view's own index can have json, which it orders as text. */
export function comparedType(type: TypeName): TypeName {
  return TYPES[type].incomparable ? 'text' : (TYPES[type].key?.type ?? type);
}

export function comparedColumn(column: Column, type: TypeName): Column {
  const { key } = TYPES[type];
  if (!key) return column;
  const values = Array.from({ length: column.values.length }, (_, row) => {
    const value = valueAt(column, row);
    return value === null ? null : key.of(value);
  });
  return columnOf(key.type, values);
}

/** Values of the index's columns, in the index's order of columns, as keys whose plain order and equality are SQL's. */
export function toKeys(table: IndexedTable, index: Index, values: Batch): Batch {
  const types = indexedTypes(table, index);
  return batchOf(
    values.columns.map((column, at) => comparedColumn(column, types[at])),
    values.length,
  );
}

/** The keys of rows that have every column of the table. */
export function keysOfRows(table: IndexedTable, index: Index, rows: Batch): Batch {
  const columns = index.keys.map(({ column }) => rows.columns[column]);
  return toKeys(table, index, batchOf(columns, rows.length));
}

/** The row numbers of some keys in the order of the index. Ties keep their order. */
export function keyOrder(index: Index, keys: Batch): Int32Array {
  return sortOrder(
    keys,
    index.keys.map((key, column) => ({ ...key, column })),
  );
}

/** Rows that have every column of the table, in the order of its clustering index if it has one. */
export function clustered(table: TableDefinition, rows: Batch): Batch {
  const index = table.indexes.find(({ id }) => id === table.clusteredBy);
  const order = index && keyOrder(index, keysOfRows(table, index, rows));
  return order && !isCounting(order) ? gatherBatch(rows, order) : rows;
}
