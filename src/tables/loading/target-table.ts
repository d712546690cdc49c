import type { Heading } from '../../formats/incoming-file.js';
import { parseSql } from '../../sql/parse.js';
import { bindType } from '../../sql/typing/type-names.js';
import type { TableColumn, TableDefinition } from '../../storage/table.js';
import { DogearError, hasCode, quoted } from '../../types/errors.js';
import { describeType, type SqlType } from '../../types/sql-type.js';
import { withPrimaryKey } from '../definitions/keys.js';
import type { Draft } from '../draft.js';
import { matchNames } from './layout.js';

/** What a load says of its table. A new table is made so, and one that exists must be so. */
export interface TableWishes {
  readonly table: string;
  readonly key?: readonly string[];
  readonly types?: readonly (readonly [column: string, type: string])[];
}

function badRequest(message: string, hint?: string): DogearError {
  return new DogearError('bad_request', message, { hint });
}

function parseType(text: string): SqlType {
  try {
    const statement = /^[\w\s(),[\]]+$/.test(text) && parseSql(`CREATE DOMAIN d AS ${text}`)[0];
    const domain = statement && 'CreateDomainStmt' in statement ? statement.CreateDomainStmt : undefined;
    if (domain?.typeName && !domain.constraints && !domain.collClause) return bindType(domain.typeName);
  } catch (error) {
    if (!hasCode(error, 'sql_error') || error.details.sqlstate !== '42601') throw error;
  }
  throw badRequest(`"types" has ${quoted(text)}, which is not a type`);
}

function placesOf(option: string, names: readonly string[], columns: readonly TableColumn[]): number[] {
  const places = matchNames(names, columns);
  if (!places.includes(-1)) return places;
  const name = names[places.indexOf(-1)];
  const fault = matchNames([name], columns)[0] < 0 ? ', which is not a column' : ' twice';
  throw badRequest(`"${option}" has ${quoted(name)}${fault}`, `The columns are ${listed(columns)}.`);
}

function listed(columns: readonly TableColumn[]): string {
  return columns.map(({ name }) => name).join(', ');
}

/** By the place of the column. */
export function chosenTypes({ types = [] }: TableWishes, columns: readonly TableColumn[]): Map<number, SqlType> {
  const places = placesOf(
    'types',
    types.map(([name]) => name),
    columns,
  );
  return new Map(types.map(([, type], at) => [places[at], parseType(type)]));
}

/** The table to make from a file. */
export function designTable(
  draft: Draft,
  wishes: TableWishes,
  file: Heading,
  keyId: string,
): Omit<TableDefinition, 'id'> {
  const types = chosenTypes(wishes, file.columns);
  const columns = file.columns.map((column, at) => ({ ...column, type: types.get(at) ?? column.type, fromFile: true }));
  const design = { name: wishes.table, columns, indexes: [] };
  if (!wishes.key) return design;
  const key = placesOf('key', wishes.key, columns).map((at) => columns[at].name);
  return withPrimaryKey(draft, design, key, keyId);
}

/** The places of its columns. */
export function primaryKeyOf({ indexes }: Pick<TableDefinition, 'indexes'>): number[] | undefined {
  return indexes.find(({ constraint }) => constraint === 'primary key')?.keys.map(({ column }) => column);
}

export function checkAgrees(table: TableDefinition, wishes: TableWishes): void {
  const { name, columns } = table;
  for (const [at, type] of chosenTypes(wishes, columns)) {
    const [actual, wanted] = [columns[at].type, type].map(describeType);
    if (actual !== wanted)
      throw badRequest(`column ${quoted(columns[at].name)} of table ${quoted(name)} is ${actual}, not ${wanted}`);
  }
  if (!wishes.key) return;
  const wanted = placesOf('key', wishes.key, columns);
  const actual = primaryKeyOf(table);
  if (!actual)
    throw badRequest(
      `table ${quoted(name)} exists, and has no primary key`,
      'ALTER TABLE ... ADD PRIMARY KEY gives it one.',
    );
  if (actual.length === wanted.length && actual.every((at) => wanted.includes(at))) return;
  const [has, asked] = [actual, wanted].map((key) => listed(key.map((at) => columns[at])));
  throw badRequest(`the primary key of table ${quoted(name)} is (${has}), not (${asked})`);
}
