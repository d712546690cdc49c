import { DATABASE } from '../../functions/system.js';
import { newId } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { relationsOf, type Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import type { View } from '../../storage/view.js';
import { INFORMATION_SCHEMA, PG_CATALOG, SCHEMAS } from '../qualified-names.js';
import { type Catalog, identifiers, numbers, placeOf, qualified, words, yesOrNo } from './catalog.js';
import { columnDefault } from './column-default.js';
import { KEY_COLUMN_USAGE, PG_INDEXES, TABLE_CONSTRAINTS } from './keys.js';
import { typeFacts } from './type-facts.js';

/** A materialized view is listed as a view. */
function isBaseTable(relation: Table | View): boolean {
  return 'segments' in relation && relation.keptFor === undefined;
}

/** The text after the first AS that is not in a comment or a name. */
function queryText(statement: string): string {
  const tokens = /--.*|\/\*[^]*?\*\/|"[^"]*"|\.?[\w$\u{80}-\u{10ffff}]+/gu;
  for (const { 0: token, index } of statement.matchAll(tokens)) {
    if (token.toLowerCase() === 'as') return statement.slice(index + token.length).trim();
  }
  return statement;
}

const TABLES: Catalog = {
  columns: [
    ...qualified('table'),
    ...words('table_type'),
    ...identifiers('self_referencing_column_name'),
    ...words('reference_generation'),
    ...qualified('user_defined_type'),
    ...words('is_insertable_into is_typed commit_action'),
  ],
  rows: (snapshot) =>
    relationsOf(snapshot).map((relation) => ({
      ...placeOf(relation),
      table_type: isBaseTable(relation) ? 'BASE TABLE' : 'VIEW',
      is_insertable_into: yesOrNo(isBaseTable(relation)),
      is_typed: 'NO',
    })),
};

const COLUMNS: Catalog = {
  columns: [
    ...qualified('table'),
    ...identifiers('column_name'),
    ...numbers('ordinal_position'),
    ...words('column_default is_nullable data_type'),
    ...numbers('character_maximum_length character_octet_length'),
    ...numbers('numeric_precision numeric_precision_radix numeric_scale datetime_precision'),
    ...words('interval_type'),
    ...numbers('interval_precision'),
    ...['character_set', 'collation', 'domain', 'udt', 'scope'].flatMap(qualified),
    ...numbers('maximum_cardinality'),
    ...identifiers('dtd_identifier'),
    ...words('is_self_referencing is_identity identity_generation identity_start identity_increment'),
    ...words('identity_maximum identity_minimum identity_cycle is_generated generation_expression is_updatable'),
  ],
  rows: (snapshot) =>
    relationsOf(snapshot).flatMap((relation) =>
      relation.columns.map(({ name, type, notNull, counter }, at) => ({
        ...placeOf(relation),
        column_name: name,
        ordinal_position: at + 1,
        column_default: columnDefault(relation.columns[at]),
        is_nullable: yesOrNo(!notNull),
        ...typeFacts(type),
        udt_catalog: DATABASE,
        udt_schema: PG_CATALOG,
        dtd_identifier: at + 1,
        is_self_referencing: 'NO',
        is_identity: yesOrNo(counter?.identity !== undefined),
        ...(counter?.identity && {
          identity_generation: counter.identity.toUpperCase(),
          identity_start: counter.start,
          identity_increment: counter.increment,
          identity_maximum: counter.max,
          identity_minimum: counter.min,
        }),
        identity_cycle: 'NO',
        is_generated: 'NEVER',
        is_updatable: yesOrNo(isBaseTable(relation)),
      })),
    ),
};

const VIEW_ABILITIES = words(
  'is_updatable is_insertable_into is_trigger_updatable is_trigger_deletable is_trigger_insertable_into',
);

const VIEWS: Catalog = {
  columns: [...qualified('table'), ...words('view_definition check_option'), ...VIEW_ABILITIES],
  rows: ({ views }) =>
    [...views.values()].map((view) => ({
      ...placeOf(view),
      view_definition: queryText(view.sql),
      check_option: 'NONE',
      ...Object.fromEntries(VIEW_ABILITIES.map(([name]) => [name, 'NO'])),
    })),
};

const SCHEMATA: Catalog = {
  columns: [
    ...identifiers('catalog_name schema_name schema_owner'),
    ...qualified('default_character_set'),
    ...words('sql_path'),
  ],
  rows: () => SCHEMAS.map((name) => ({ catalog_name: DATABASE, schema_name: name, schema_owner: DATABASE })),
};

const CATALOGS = new Map([
  [`${INFORMATION_SCHEMA}.tables`, TABLES],
  [`${INFORMATION_SCHEMA}.columns`, COLUMNS],
  [`${INFORMATION_SCHEMA}.views`, VIEWS],
  [`${INFORMATION_SCHEMA}.schemata`, SCHEMATA],
  [`${INFORMATION_SCHEMA}.table_constraints`, TABLE_CONSTRAINTS],
  [`${INFORMATION_SCHEMA}.key_column_usage`, KEY_COLUMN_USAGE],
  [`${PG_CATALOG}.pg_indexes`, PG_INDEXES],
]);

export const CATALOG_NAMES = [...CATALOGS.keys()];

/** A catalog as of a snapshot, with its rows written into the plan. */
export function catalogView(schema: string, name: string, snapshot: Snapshot): Query | undefined {
  const catalog = CATALOGS.get(`${schema}.${name}`);
  if (!catalog) return undefined;
  const columns = catalog.columns.map(([column, type]) => ({ id: newId(), name: column, type }));
  const rows = catalog.rows(snapshot).map((row) => columns.map((column) => row[column.name]?.toString() ?? null));
  return { plan: { kind: 'values', columns, rows }, columns };
}
