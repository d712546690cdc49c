import { DATABASE, SCHEMA } from '../../functions/system.js';
import { quoteIdentifier } from '../../functions/text/quoting.js';
import type { Index } from '../../storage/indexes/definition.js';
import { relationsOf, type Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { type Catalog, identifiers, numbers, placeOf, qualified, type Row, words } from './catalog.js';

function tablesOf(snapshot: Snapshot): Table[] {
  return relationsOf(snapshot).filter((relation) => 'segments' in relation);
}

function constraintOf(table: Table, name: string): Row {
  return { constraint_catalog: DATABASE, constraint_schema: SCHEMA, constraint_name: name, ...placeOf(table) };
}

export const TABLE_CONSTRAINTS: Catalog = {
  columns: [
    ...qualified('constraint'),
    ...qualified('table'),
    ...words('constraint_type is_deferrable initially_deferred enforced nulls_distinct'),
  ],
  rows: (snapshot) =>
    tablesOf(snapshot).flatMap((table) => {
      const checks = (table.checks ?? []).map(({ name }) => ({ name, constraint: 'check' }));
      return [...table.indexes.filter(({ constraint }) => constraint), ...checks].map(({ name, constraint }) => ({
        ...constraintOf(table, name),
        constraint_type: constraint?.toUpperCase(),
        is_deferrable: 'NO',
        initially_deferred: 'NO',
        enforced: 'YES',
        nulls_distinct: constraint === 'unique' ? 'YES' : undefined,
      }));
    }),
};

export const KEY_COLUMN_USAGE: Catalog = {
  columns: [
    ...qualified('constraint'),
    ...qualified('table'),
    ...identifiers('column_name'),
    ...numbers('ordinal_position position_in_unique_constraint'),
  ],
  rows: (snapshot) =>
    tablesOf(snapshot).flatMap((table) =>
      table.indexes.flatMap(({ name, keys, constraint }) =>
        (constraint ? keys : []).map(({ column }, at) => ({
          ...constraintOf(table, name),
          column_name: table.columns[column].name,
          ordinal_position: at + 1,
        })),
      ),
    ),
};

function indexStatement(table: Table, { name, keys, unique }: Index): string {
  const list = keys.map(({ column, descending, nullsFirst }) => {
    const nulls = nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return `${quoteIdentifier(table.columns[column].name)}${descending ? ' DESC' : ''}${nulls}`;
  });
  const target = `${SCHEMA}.${quoteIdentifier(table.name)}`;
  return `CREATE ${unique ? 'UNIQUE ' : ''}INDEX ${quoteIdentifier(name)} ON ${target} USING btree (${list.join(', ')})`;
}

export const PG_INDEXES: Catalog = {
  columns: identifiers('schemaname tablename indexname tablespace indexdef'),
  rows: (snapshot) =>
    tablesOf(snapshot).flatMap((table) =>
      table.indexes.map((index) => ({
        schemaname: SCHEMA,
        tablename: table.name,
        indexname: index.name,
        indexdef: indexStatement(table, index),
      })),
    ),
};
