import type * as pg from 'libpg-query';
import type { Query } from '../../plan/logical.js';
import type { TableColumn } from '../../storage/table.js';
import { sqlError, unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { describeKind, namesOf, refuse, required, selectOf } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { bindColumnDefinition, type Elements } from './bind-column-definition.js';
import { bindConstraint } from './bind-constraint.js';
import { bindClusterKeys, type NamedKey } from './bind-index.js';
import { bindLike } from './bind-like.js';

export interface NewTable extends Elements {
  readonly command: 'CREATE TABLE' | 'CREATE TABLE AS';
  readonly name: string;
  readonly clusterBy?: readonly NamedKey[];
  readonly ifNotExists: boolean;
  /** Gives its first rows. */
  readonly query?: Query;
}

export function newName(relation: pg.RangeVar): string {
  refuse({ 'a temporary table or view': relation.relpersistence === 't' });
  return writableName(relationName(relation));
}

/** What `WITH (...)` says. */
export function bindTableOptions(nodes: readonly pg.Node[] = []): Pick<NewTable, 'clusterBy'> {
  const options = nodes.flatMap((node) => ('DefElem' in node ? [node.DefElem] : []));
  const unknown = options.find(({ defname }) => defname !== 'cluster_by');
  if (unknown) throw unsupported(`the storage option ${required(unknown.defname)}`);
  if (options.length > 1) throw sqlError('invalid_parameter_value', 'cluster_by is specified more than once');
  return { clusterBy: options.map(bindClusterKeys).at(0) };
}

function bindElement(binding: Binding, node: pg.Node): Elements {
  if ('ColumnDef' in node) return bindColumnDefinition(binding, node.ColumnDef);
  if ('Constraint' in node) return { columns: [], constraints: bindConstraint(binding, node.Constraint) };
  if ('TableLikeClause' in node) return bindLike(binding, node.TableLikeClause);
  throw unsupported(describeKind(node));
}

export function bindCreateTable(binding: Binding, statement: pg.CreateStmt): NewTable {
  refuse({
    INHERITS: statement.inhRelations,
    'a typed table': statement.ofTypename,
    'a tablespace or access method': statement.tablespacename ?? statement.accessMethod,
  });
  const name = newName(required(statement.relation));
  const elements = (statement.tableElts ?? []).map((node) => bindElement(binding, node));
  const columns = elements.flatMap((element) => element.columns);
  refuse({ 'a table with no columns': columns.length === 0 });
  return {
    command: 'CREATE TABLE',
    name,
    columns,
    constraints: elements.flatMap((element) => element.constraints),
    ...bindTableOptions(statement.options),
    ifNotExists: statement.if_not_exists ?? false,
  };
}

/** A query's columns, of which the first may be given other names. */
export function columnsOfQuery(query: Query, aliases: readonly pg.Node[] | undefined): TableColumn[] {
  const names = namesOf(aliases);
  if (names.length > query.columns.length) throw sqlError('syntax_error', 'there are more column names than columns');
  return query.columns.map(({ name, type, modifiers }, at) => ({
    name: names.at(at) ?? name,
    type: modifiers ? { name: type, modifiers } : { name: type },
  }));
}

export function bindCreateTableAs(binding: Binding, statement: pg.CreateTableAsStmt): NewTable {
  const { rel, colNames, options, tableSpaceName, accessMethod, skipData } = required(statement.into);
  refuse({ 'a tablespace or access method': tableSpaceName ?? accessMethod });
  const query = bindSelect(outermost(binding), selectOf(statement.query));
  refuse({ 'a table with no columns': query.columns.length === 0 });
  return {
    command: 'CREATE TABLE AS',
    name: newName(required(rel)),
    columns: columnsOfQuery(query, colNames),
    constraints: [],
    ...bindTableOptions(options),
    ifNotExists: statement.if_not_exists ?? false,
    query: skipData ? undefined : query,
  };
}
