import type * as pg from 'libpg-query';
import type { Expression } from '../../expressions/expression.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { type Clause, enclosing } from '../clause.js';
import { namesOf } from '../parse.js';
import { Scope, type ScopeColumn, splitReference } from '../scope.js';

/** The nearest scope that passes the test, or else the clause's own, which then gives the error. */
function nearest(clause: Clause, test: (scope: Scope) => boolean): Scope {
  return (enclosing(clause).find(({ scope }) => test(scope)) ?? clause).scope;
}

/** The scope that has the table of a qualified reference. */
function ownerOf(clause: Clause, table: string, schema: string | undefined): Scope {
  if (schema === undefined) return nearest(clause, ({ tables }) => tables.includes(table));
  const owner = enclosing(clause).find(({ scope }) =>
    scope.columns.some((column) => column.table === table && column.schema === schema),
  );
  if (owner) return owner.scope;
  throw sqlError('undefined_table', `missing FROM-clause entry for table ${quoted(`${schema}.${table}`)}`);
}

function findStar(clause: Clause, node: pg.Node): ScopeColumn[] | undefined {
  const fields = 'ColumnRef' in node ? (node.ColumnRef.fields ?? []) : [];
  if (!fields.some((field) => 'A_Star' in field)) return undefined;
  const { schema, table } = splitReference(namesOf(fields));
  if (table !== undefined) return ownerOf(clause, table, schema).star(table);
  if (clause.scope === Scope.EMPTY) throw sqlError('syntax_error', 'SELECT * with no tables specified is not valid');
  return clause.scope.star();
}

/** What `*` or `table.*` stands for. Undefined for any other node. */
export function starColumns(clause: Clause, node: pg.Node): ScopeColumn[] | undefined {
  const columns = findStar(clause, node);
  return columns && clause.surroundings.binding.noteUsed(columns);
}

/** The columns of the row that `table` or `table.*` stands for. Undefined if the name is that of a column. */
export function wholeRow(clause: Clause, node: pg.ColumnRef): ScopeColumn[] | undefined {
  const { table, name } = splitReference(namesOf(node.fields));
  const isColumn = table !== undefined || enclosing(clause).some(({ scope }) => scope.has(name));
  const owner = isColumn ? undefined : enclosing(clause).find(({ scope }) => scope.tables.includes(name));
  const columns = owner ? owner.scope.star(name) : findStar(clause, { ColumnRef: node });
  const { row, presence } = columns?.at(0) ?? {};
  return row?.map((column) => ({ ...column, presence })) ?? (columns && clause.surroundings.binding.noteUsed(columns));
}

export function resolveColumn(clause: Clause, node: pg.ColumnRef): Expression {
  const row = wholeRow(clause, node);
  if (row?.length === 1 && row[0].isWholeRow) return row[0].expression;
  if (row) throw unsupported('a whole row as a value');
  const { binding } = clause.surroundings;
  const { schema, table, name: written } = splitReference(namesOf(node.fields));
  const scopes = table === undefined ? enclosing(clause).map(({ scope }) => scope) : [ownerOf(clause, table, schema)];
  const name = binding.meantName(written, scopes, table);
  const scope = table === undefined ? nearest(clause, (each) => each.has(name)) : scopes[0];
  return binding.noteUsed([scope.resolve(name, table)])[0].expression;
}
