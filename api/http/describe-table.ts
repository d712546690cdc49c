import { columnDefault } from '../../src/sql/information-schema/column-default.js';
import { rowCount, type Table } from '../../src/storage/table.js';
import type { View } from '../../src/storage/view.js';
import { describeType } from '../../src/types/sql-type.js';

function describeKeys({ columns, indexes, checks = [], clusteredBy }: Omit<Table, 'id' | 'segments'>) {
  const primaryKey = indexes.find(({ constraint }) => constraint === 'primary key');
  return {
    primary_key: primaryKey?.keys.map(({ column }) => columns[column].name) ?? null,
    indexes: indexes.map(({ name, keys, unique = false }) => ({
      name,
      unique,
      columns: keys.map(({ column, descending, nullsFirst }) => ({
        name: columns[column].name,
        descending,
        nulls_first: nullsFirst,
      })),
    })),
    clustered_by: indexes.find(({ id }) => id === clusteredBy)?.name ?? null,
    checks: checks.map(({ name, sql }) => ({ name, condition: sql })),
  };
}

/** The `Table` of openapi.yaml, but for its partitions. */
export function describeRelation(relation: Table | View) {
  const isTable = 'segments' in relation;
  return {
    name: relation.name,
    kind: isTable ? (relation.keptFor === undefined ? 'table' : 'materialized view') : 'view',
    columns: relation.columns.map((column) => ({
      name: column.name,
      type: describeType(column.type),
      nullable: !column.notNull,
      default: columnDefault(column) ?? null,
      identity: column.counter?.identity ?? null,
    })),
    row_count: isTable ? rowCount(relation) : null,
    ...describeKeys({ indexes: [], ...relation }),
  };
}
