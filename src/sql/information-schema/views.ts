import { DATABASE, SCHEMA } from '../../functions/system.js';
import { newId } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { relationsOf, type Snapshot } from '../../storage/snapshot.js';
import type { TypeName } from '../../types/sql-type.js';
import { PG_CATALOG, SCHEMAS } from '../qualified-names.js';
import { typeFacts } from './type-facts.js';

/** A column that is left out is NULL. */
type Row = Readonly<Record<string, string | number | undefined>>;

interface Catalog {
  /** In PostgreSQL's order. */
  readonly columns: readonly (readonly [name: string, type: TypeName])[];
  rows(snapshot: Snapshot): Row[];
}

function ofType(type: TypeName) {
  return (names: string): Catalog['columns'] => names.split(' ').map((name) => [name, type]);
}

const [identifiers, words, numbers] = (['text', 'varchar', 'integer'] as const).map(ofType);

function qualified(prefix: string): Catalog['columns'] {
  return identifiers(`${prefix}_catalog ${prefix}_schema ${prefix}_name`);
}

function placeOf({ name }: { readonly name: string }): Row {
  return { table_catalog: DATABASE, table_schema: SCHEMA, table_name: name };
}

function yesOrNo(holds: boolean): string {
  return holds ? 'YES' : 'NO';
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
      table_type: 'segments' in relation ? 'BASE TABLE' : 'VIEW',
      is_insertable_into: yesOrNo('segments' in relation),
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
      relation.columns.map(({ name, type, notNull }, at) => ({
        ...placeOf(relation),
        column_name: name,
        ordinal_position: at + 1,
        is_nullable: yesOrNo(!notNull),
        ...typeFacts(type),
        udt_catalog: DATABASE,
        udt_schema: PG_CATALOG,
        dtd_identifier: at + 1,
        is_self_referencing: 'NO',
        is_identity: 'NO',
        identity_cycle: 'NO',
        is_generated: 'NEVER',
        is_updatable: yesOrNo('segments' in relation),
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

const CATALOGS = new Map(Object.entries({ tables: TABLES, columns: COLUMNS, views: VIEWS, schemata: SCHEMATA }));

/** A view of information_schema as of a snapshot, with its rows written into the plan. */
export function informationView(name: string, snapshot: Snapshot): Query | undefined {
  const catalog = CATALOGS.get(name);
  if (!catalog) return undefined;
  const columns = catalog.columns.map(([column, type]) => ({ id: newId(), name: column, type }));
  const rows = catalog.rows(snapshot).map((row) => columns.map((column) => row[column.name]?.toString() ?? null));
  return { plan: { kind: 'values', columns, rows }, columns };
}
