import type { SqlType } from '../../src/types/sql-type.js';
import type { Connection } from './connection.js';
import { SourceTypes } from './types.js';

// `SourceTable` is stored with each copied table: see docs/formats.md before changing it.

export interface SourceColumn {
  readonly name: string;
  /** No later column gets it again. */
  readonly number: number;
  readonly typeOid: number;
  readonly modifier: number;
  readonly typeName: string;
  /** Absent if the column is copied as text for want of a type that holds its values. */
  readonly type?: SqlType;
  readonly variants?: readonly string[];
  readonly labels?: readonly string[];
  readonly generated?: 'stored' | 'virtual';
}

/** A relation that stores rows: a table, or one of its partitions at the lowest level. */
export interface Part {
  readonly oid: number;
  readonly name: string;
  /** Changes when the rows are written anew, and so get other places. */
  readonly file: number;
  /** Changes when the partition is detached and attached again. */
  readonly link: string;
  /** One for each column, which changes when that column is retyped, even to the type that it had. */
  readonly stamps: readonly string[];
}

export interface SourceTable {
  /** 0 for a query. */
  readonly oid: number;
  /** Qualified and quoted. For a query, its text in brackets. */
  readonly name: string;
  /** As in pg_class. */
  readonly kind: string;
  readonly columns: readonly SourceColumn[];
  /** The highest number that a column has had. */
  readonly lastNumber: number;
  readonly primaryKey?: readonly string[];
  /** The unique columns by which the log names rows. Absent if it names them by all their values. */
  readonly identity?: readonly string[];
  readonly parts: readonly Part[];
  /** Changes when the table leaves the publication, or is published in another way. */
  readonly membership?: string;
}

/** What need not be remembered of a part. */
export interface PartFacts extends Part {
  readonly isReadable: boolean;
  readonly isLogged: boolean;
  /** The columns by which the log names its rows. */
  readonly identity: readonly string[] | 'all';
  /** It was made as a partition, so it never had rows that the log lacks. */
  readonly isNative: boolean;
  /** By the name of a column that was added with a default, that default as an array of one element. */
  readonly fills: Readonly<Record<string, string>> | null;
}

export interface TableFacts extends SourceTable {
  readonly parts: readonly PartFacts[];
  /** Those that the log would not carry. */
  readonly leftOut: readonly SourceColumn[];
  readonly isOwned: boolean;
  readonly isReadable: boolean;
  readonly hidesRows: boolean;
  readonly hasHeirs: boolean;
}

/** From this version on, the log can carry stored generated columns. */
export const PUBLISHES_GENERATED = 180_000;

const indexColumns = (relation: string, condition: string) => `(
  SELECT array_agg(attname ORDER BY place) FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place), pg_attribute
  WHERE indrelid = ${relation}.oid AND ${condition} AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number)`;

const PRIMARY = 'indisprimary AND indisunique AND indisvalid';

/** Unlike pg_partition_tree, it takes no locks. ATTACH PARTITION rewrites the catalog's row of each column. */
const TREE = `tree(root, oid, link, is_native) AS (
    SELECT oid, oid, '', true FROM unnest($1::oid[]) oid
    UNION ALL SELECT root, inhrelid, link || ' ' || i.xmin, is_native AND EXISTS (
      SELECT FROM pg_attribute a JOIN pg_attribute s ON s.attrelid = a.attrelid AND s.attnum = -1
      WHERE a.attrelid = inhrelid AND a.attnum > 0 AND a.xmin = s.xmin AND a.cmin = s.cmin AND a.attinhcount > 0)
    FROM tree JOIN pg_class p USING (oid) JOIN pg_inherits i ON inhparent = p.oid WHERE p.relkind = 'p')`;

const qualified = (relation: string) =>
  `${relation}.relnamespace::regnamespace || '.' || quote_ident(${relation}.relname)`;

// Retyping a column makes its default anew. The default is the better stamp, since VACUUM FULL can touch the column's row.
const TABLES_QUERY = `
  WITH RECURSIVE ${TREE}
  SELECT json_build_object(
    'oid', c.oid::int8, 'name', ${qualified('c')}, 'kind', c.relkind, 'lastNumber', c.relnatts,
    'isOwned', pg_has_role(c.relowner, 'USAGE'), 'hidesRows', row_security_active(c.oid),
    'isReadable', has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE'),
    'hasHeirs', c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
    'primaryKey', ${indexColumns('c', PRIMARY)},
    'keys', json_build_array(${indexColumns('c', `${PRIMARY} AND indimmediate`)}, ${indexColumns('c', 'indisreplident')}),
    'membership', (
      SELECT r.oid || ' ' || pubviaroot FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
      WHERE prrelid = c.oid AND pubname = $2 AND pubinsert AND pubupdate AND pubdelete AND pubtruncate),
    'columns', ARRAY(
      SELECT json_strip_nulls(json_build_object(
        'name', attname, 'number', attnum, 'typeOid', atttypid::int8, 'modifier', atttypmod,
        'typeName', format_type(atttypid, atttypmod),
        'generated', CASE attgenerated WHEN 's' THEN 'stored' WHEN 'v' THEN 'virtual' END))
      FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
    'parts', ARRAY(
      SELECT json_build_object(
        'oid', p.oid::int8, 'name', ${qualified('p')}, 'file', p.relfilenode::int8, 'link', link, 'isNative', is_native,
        'isLogged', p.relkind = 'r' AND p.relpersistence = 'p',
        'isReadable', p.relkind IN ('r', 'm') AND NOT row_security_active(p.oid)
          AND has_table_privilege(p.oid, 'SELECT') AND has_schema_privilege(p.relnamespace, 'USAGE'),
        'identity', coalesce(CASE p.relreplident WHEN 'f' THEN '"all"'
          WHEN 'd' THEN to_json(${indexColumns('p', `${PRIMARY} AND indimmediate`)})
          WHEN 'i' THEN to_json(${indexColumns('p', 'indisreplident')}) END, '[]'),
        'fills', (SELECT json_object_agg(attname, attmissingval::text) FROM pg_attribute WHERE attrelid = p.oid AND atthasmissing),
        'stamps', (
          SELECT json_object_agg(attname, coalesce('d' || d.oid, a.xmin::text))
          FROM pg_attribute a LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
          WHERE attrelid = p.oid AND attnum > 0))
      FROM tree JOIN pg_class p USING (oid) WHERE root = c.oid AND p.relkind <> 'p' ORDER BY p.oid)
  ) AS found
  FROM pg_class c WHERE c.oid = ANY ($1)`;

type FoundPart = Omit<PartFacts, 'stamps'> & { readonly stamps: Readonly<Record<string, string>> };

interface Found extends Omit<TableFacts, 'parts' | 'primaryKey' | 'membership'> {
  readonly parts: readonly FoundPart[];
  readonly primaryKey: string[] | null;
  readonly keys: (string[] | null)[];
  readonly membership: string | null;
}

export function isNamedBy({ identity }: Pick<PartFacts, 'identity'>, columns: readonly string[] | undefined): boolean {
  return identity === 'all' || (columns?.every((name) => identity.includes(name)) ?? false);
}

export function typed(column: SourceColumn, types: SourceTypes): SourceColumn {
  const variants = types.variantsOf(column.typeOid);
  const labels = types.labelsOf(column.typeOid);
  return {
    ...column,
    type: types.map(column.typeOid, column.modifier),
    ...(variants.length > 0 && { variants }),
    ...(labels && { labels }),
  };
}

/** A publication, and the version of the server that has it. */
export interface Following {
  readonly slot: string;
  readonly version: number;
}

/** Those of the tables that exist. When they are followed, columns that the log lacks are left out. */
export async function describeTables(connection: Connection, oids: readonly number[], following?: Following) {
  const rows = await connection.rows<{ found: Found }>(TABLES_QUERY, [oids, following?.slot]);
  const types = await SourceTypes.read(
    connection,
    rows.flatMap(({ found }) => found.columns.map(({ typeOid }) => typeOid)),
  );
  const isCarried = ({ generated }: SourceColumn) =>
    !following || !generated || (generated === 'stored' && following.version >= PUBLISHES_GENERATED);
  const tables = rows.map(({ found: { keys, ...found } }): TableFacts => {
    const columns = found.columns.filter(isCarried).map((column) => typed(column, types));
    const isCopied = (key: string[] | null): key is string[] =>
      key?.every((name) => columns.some((column) => column.name === name && column.type?.name !== 'json')) ?? false;
    const identity = keys.filter(isCopied).find((key) => found.parts.every((part) => isNamedBy(part, key)));
    return {
      ...found,
      columns,
      leftOut: found.columns.filter((column) => !isCarried(column)),
      primaryKey: isCopied(found.primaryKey) ? found.primaryKey : undefined,
      identity: following && identity,
      membership: found.membership ?? undefined,
      parts: found.parts.map((part) => ({ ...part, stamps: columns.map(({ name }) => part.stamps[name]) })),
    };
  });
  return { tables: new Map(tables.map((table) => [table.oid, table])), typeRelations: types.relations };
}

/** Without the facts that need not be remembered. */
export function remembered(table: SourceTable): SourceTable {
  const { oid, name, kind, columns, lastNumber, primaryKey, identity, membership } = table;
  const parts = table.parts.map(({ oid, name, file, link, stamps }) => ({ oid, name, file, link, stamps }));
  return { oid, name, kind, columns, lastNumber, primaryKey, identity, parts, membership };
}

const digest = (from: string) => `(SELECT count(*) || ' ' || coalesce(sum(xmin::text::int8), 0) FROM ${from})`;

/** An expression that changes whenever the description of the relations $1 does. It costs far less. */
export const CATALOG_STAMP = `(
  WITH RECURSIVE tree(oid) AS (SELECT unnest($1::oid[]) UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = oid),
    watched AS (SELECT array_agg(oid) AS oids FROM tree)
  SELECT concat_ws(',', ${[
    'pg_class WHERE oid = ANY (oids)',
    'pg_attribute WHERE attrelid = ANY (oids)',
    'pg_index WHERE indrelid = ANY (oids)',
    'pg_inherits WHERE inhrelid = ANY (oids)',
    'pg_publication_rel WHERE prrelid = ANY (oids)',
    'pg_publication',
    'pg_enum',
  ]
    .map(digest)
    .join(', ')}) FROM watched)`;
