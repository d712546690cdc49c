import type * as pg from 'libpg-query';
import type { Query } from '../../plan/logical.js';
import type { TableColumn } from '../../storage/table.js';
import type { View } from '../../storage/view.js';
import { sqlError, unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { describeKind, itemsOf, namesOf, refuse, required, selectOf, type Statement } from '../parse.js';
import { qualifiedName, relationName, SCHEMAS, writableName } from '../qualified-names.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { bindType } from '../typing/type-names.js';

interface NewTable {
  readonly command: 'CREATE TABLE' | 'CREATE TABLE AS';
  readonly name: string;
  readonly columns: readonly TableColumn[];
  readonly ifNotExists: boolean;
  /** Gives its first rows. */
  readonly query?: Query;
}

export interface Drop {
  readonly command: 'DROP TABLE' | 'DROP VIEW';
  readonly names: readonly string[];
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

/** A statement that makes or drops a table or view. */
export type Definition =
  NewTable | { readonly command: 'CREATE VIEW'; readonly view: View; readonly orReplace: boolean } | Drop;

/** A constraint that is not enforced is refused. */
function constraintType(node: pg.Node): 'NULL' | 'NOTNULL' {
  const type = 'Constraint' in node ? required(node.Constraint.contype).replace('CONSTR_', '') : describeKind(node);
  if (type === 'NULL' || type === 'NOTNULL') return type;
  throw unsupported(type === 'PRIMARY' || type === 'FOREIGN' ? `${type} KEY` : type);
}

function bindColumn(binding: Binding, node: pg.Node): TableColumn {
  if (!('ColumnDef' in node)) throw unsupported(`${constraintType(node)} as a table constraint`);
  const { colname, typeName, constraints = [], collClause, location } = node.ColumnDef;
  return binding.nested(location, () => {
    refuse({ 'COLLATE on a column': collClause });
    const column = { name: required(colname), type: bindType(required(typeName)) };
    return constraints.map(constraintType).includes('NOTNULL') ? { ...column, notNull: true } : column;
  });
}

function newName(relation: pg.RangeVar): string {
  refuse({ 'a temporary table or view': relation.relpersistence === 't' });
  return writableName(relationName(relation));
}

function bindCreateTable(binding: Binding, statement: pg.CreateStmt): Definition {
  refuse({
    'INHERITS or PARTITION OF': statement.inhRelations,
    'PARTITION BY': statement.partspec,
    'a typed table': statement.ofTypename,
    'a storage option': statement.options ?? statement.tablespacename ?? statement.accessMethod,
    'a table with no columns': !statement.tableElts,
  });
  const name = newName(required(statement.relation));
  const columns = required(statement.tableElts).map((node) => bindColumn(binding, node));
  return { command: 'CREATE TABLE', name, columns, ifNotExists: statement.if_not_exists ?? false };
}

/** A query's columns, of which the first may be given other names. */
function columnsOf(query: Query, aliases: readonly pg.Node[] | undefined): TableColumn[] {
  const names = namesOf(aliases);
  if (names.length > query.columns.length) throw sqlError('syntax_error', 'there are more column names than columns');
  return query.columns.map(({ name, type, modifiers }, at) => ({
    name: names.at(at) ?? name,
    type: modifiers ? { name: type, modifiers } : { name: type },
  }));
}

function bindCreateTableAs(binding: Binding, statement: pg.CreateTableAsStmt): Definition {
  const { rel, colNames, options, tableSpaceName, accessMethod, skipData } = required(statement.into);
  refuse({
    'CREATE MATERIALIZED VIEW': statement.objtype === 'OBJECT_MATVIEW',
    'a storage option': options ?? tableSpaceName ?? accessMethod,
  });
  const query = bindSelect(outermost(binding), selectOf(statement.query));
  refuse({ 'a table with no columns': query.columns.length === 0 });
  return {
    command: 'CREATE TABLE AS',
    name: newName(required(rel)),
    columns: columnsOf(query, colNames),
    ifNotExists: statement.if_not_exists ?? false,
    query: skipData ? undefined : query,
  };
}

function bindCreateView(binding: Binding, statement: pg.ViewStmt, sql: string): Definition {
  refuse({
    'WITH CHECK OPTION': (statement.withCheckOption ?? 'NO_CHECK_OPTION') !== 'NO_CHECK_OPTION',
    'an option of a view': statement.options,
  });
  const relation = required(statement.view);
  if (relation.relpersistence === 'u') throw sqlError('syntax_error', 'a view cannot be unlogged');
  const { query, sources } = binding.definingView(() => bindSelect(outermost(binding), selectOf(statement.query)));
  const view = { name: newName(relation), columns: columnsOf(query, statement.aliases), sql, sources };
  return { command: 'CREATE VIEW', view, orReplace: statement.replace ?? false };
}

function bindDrop({ objects = [], removeType, missing_ok: ifExists = false, behavior }: pg.DropStmt): Drop {
  const kind = required(removeType).replace('OBJECT_', '').replace('MATVIEW', 'MATERIALIZED VIEW');
  if (kind !== 'TABLE' && kind !== 'VIEW') throw unsupported(`DROP ${kind}`);
  const names = objects
    .map((object) => qualifiedName(namesOf(itemsOf(object))))
    .filter(({ schema }) => !ifExists || schema === undefined || SCHEMAS.includes(schema))
    .map((name) => writableName(name));
  return { command: `DROP ${kind}`, names, ifExists, cascade: behavior === 'DROP_CASCADE' };
}

/** Undefined for a statement of another kind. */
export function bindDefinition(binding: Binding, { node, text }: Statement): Definition | undefined {
  if ('CreateStmt' in node) return bindCreateTable(binding, node.CreateStmt);
  if ('CreateTableAsStmt' in node) return bindCreateTableAs(binding, node.CreateTableAsStmt);
  if ('ViewStmt' in node) return bindCreateView(binding, node.ViewStmt, text());
  if ('DropStmt' in node) return bindDrop(node.DropStmt);
  return undefined;
}
