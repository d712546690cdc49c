import { quoted } from '../../src/types/errors.js';
import { TYPES } from '../../src/types/sql-type.js';
import { describeTables, type Following, type SourceColumn, type TableFacts, typed } from './catalog.js';
import { type Connection, quoteName } from './connection.js';
import { isPassing, Refusal } from './failures.js';
import { SourceTypes } from './types.js';

/** What the user asked for, as written. */
export interface Selection {
  /** `table`, `schema.table` or `schema.*`. One table may be followed by `=name`. */
  readonly tables: readonly string[];
  /** `name=SQL`. */
  readonly queries: readonly string[];
  /** `column` or `table.column`. */
  readonly clusterBy: readonly string[];
}

/** A table of the source under the name that it has here. */
export interface Chosen {
  readonly name: string;
  readonly table: TableFacts;
}

interface Listed {
  readonly oid: number;
  readonly schema: string;
  readonly table: string;
  readonly isVisible: boolean;
  /** Not a view, a partition or part of an extension. */
  readonly isPlain: boolean;
}

const RELATIONS_QUERY = `
  SELECT c.oid, nspname AS schema, relname AS table, pg_table_is_visible(c.oid) AS "isVisible",
    relkind IN ('r', 'p') AND NOT relispartition AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e') AS "isPlain"
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
  ORDER BY 2, 3`;

function splitAtEquals(text: string): [string, string | undefined] {
  const at = text.indexOf('=');
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function matching(listed: readonly Listed[], pattern: string): Listed[] {
  const found = listed.filter(({ schema, table, isVisible, isPlain }) =>
    [`${schema}.${table}`, isVisible && table, isPlain && `${schema}.*`].includes(pattern),
  );
  if (found.length > 0) return found;
  throw new Refusal(
    `the source has no table ${quoted(pattern)}`,
    'Write TABLE, SCHEMA.TABLE or SCHEMA.*, without quotes.',
  );
}

/** The name here of each chosen table, by its oid. */
export async function chooseTables(
  connection: Connection,
  { tables, queries }: Selection,
): Promise<Map<number, string>> {
  const listed = await connection.rows<Listed>(RELATIONS_QUERY);
  const names = new Map<number, string>();
  const choose = ({ oid, schema, table }: Listed, name?: string) =>
    names.set(oid, name ?? names.get(oid) ?? (schema === 'public' ? table : `${schema}_${table}`));
  if (tables.length + queries.length === 0) for (const each of listed) if (each.isPlain) choose(each);
  for (const [pattern, name] of tables.map(splitAtEquals))
    for (const each of matching(listed, pattern)) choose(each, name);

  const all = [...names.values(), ...queries.map((query) => splitAtEquals(query)[0])];
  if (all.length === 0) throw new Refusal('the source has no tables', 'Check the name of the database in the URL.');
  const twice = all.find((name, at) => all.indexOf(name) < at);
  if (twice === undefined) return names;
  throw new Refusal(`two tables would both be named ${quoted(twice)}`, 'Rename one with --tables SCHEMA.TABLE=NAME.');
}

export async function describeChosen(
  connection: Connection,
  names: ReadonlyMap<number, string>,
  following?: Following,
): Promise<Chosen[]> {
  const { tables } = await describeTables(connection, [...names.keys()], following);
  return Array.from(names, ([oid, name]) => {
    const table = tables.get(oid);
    if (table) return { name, table };
    throw new Refusal(`the source of table ${quoted(name)} was dropped during the copy`, 'Run it again with --recopy.');
  });
}

export async function describeQuery(connection: Connection, written: string): Promise<Chosen> {
  const [name, sql] = splitAtEquals(written);
  if (!sql) throw new Refusal('a query needs a name', 'Write --query NAME=SQL.');
  const from = `(\n${sql.replace(/[;\s]+$/, '')}\n) AS query`;
  const { fields } = await connection.query(`SELECT * FROM ${from} LIMIT $1`, [0]).catch((error: Error) => {
    throw isPassing(error)
      ? error
      : new Refusal(
          `the query ${quoted(name)} fails: ${error.message}`,
          'It must be one SELECT that the user may run.',
        );
  });
  const oids = fields.map(({ dataTypeID }) => dataTypeID);
  const types = await SourceTypes.read(connection, oids);
  const { names } = await connection.row<{ names: string[] }>('SELECT $1::oid[]::regtype[]::text[] AS names', [oids]);
  const columns = fields.map(({ name, dataTypeID: typeOid, dataTypeModifier: modifier }, at) =>
    typed({ name, number: at + 1, typeOid, modifier, typeName: names[at] }, types),
  );
  const facts = { leftOut: [], isOwned: false, isReadable: true, hidesRows: false, hasHeirs: false };
  return { name, table: { oid: 0, name: from, kind: 'v', columns, lastNumber: columns.length, parts: [], ...facts } };
}

/** What follows FROM to read the table's own rows. */
export function ownRows({ kind, name }: Pick<TableFacts, 'kind' | 'name'>): string {
  return kind === 'r' ? `ONLY ${name}` : name;
}

/** An array column becomes text if any of its values has several dimensions or does not start at 1. */
export async function withOddArraysAsText(connection: Connection, table: TableFacts): Promise<TableFacts> {
  const arrays = table.columns.filter(({ type }) => type && TYPES[type.name].element);
  if (arrays.length === 0) return table;
  const isOdd = ({ name }: SourceColumn) =>
    `bool_or(array_ndims(${quoteName(name)}) > 1 OR array_lower(${quoteName(name)}, 1) <> 1)`;
  const { odd } = await connection.row<{ odd: (boolean | null)[] }>(
    `SELECT ARRAY[${arrays.map(isOdd).join()}] AS odd FROM ${ownRows(table)}`,
  );
  return {
    ...table,
    columns: table.columns.map((each) => (odd[arrays.indexOf(each)] ? { ...each, type: undefined } : each)),
  };
}

/** The columns by which a table is to be clustered. */
export function clusterColumns(
  { clusterBy }: Pick<Selection, 'clusterBy'>,
  name: string,
  columns: readonly { readonly name: string }[],
): string[] {
  const names = columns.map((column) => column.name);
  return clusterBy.flatMap((written) => names.filter((column) => [column, `${name}.${column}`].includes(written)));
}

/** Where the copy is not quite what a user might expect. */
export function notesOn({ name, table }: Chosen): string[] {
  const column = (each: SourceColumn) => `column ${quoted(each.name)} of ${quoted(name)}`;
  return [
    ...table.columns.filter(({ type }) => !type).map((each) => `${column(each)} (${each.typeName}) is copied as text`),
    ...table.leftOut.map((each) => `${column(each)} is left out: it is generated, and the source's log lacks it`),
    ...(table.hasHeirs
      ? [`${quoted(name)} has only its own rows, without those of the tables that inherit from it`]
      : []),
  ];
}
