import type * as pg from 'libpg-query';
import { columnRef, type Expression, literal } from '../expressions/expression.js';
import { newId } from '../plan/attribute.js';
import type { Query } from '../plan/logical.js';
import { requireTable } from '../storage/snapshot.js';
import type { Table, TableColumn } from '../storage/table.js';
import { quoted, sqlError, unsupported } from '../types/errors.js';
import { bindSelect, outermost } from './bind-select.js';
import { type Binding, tableName } from './binding.js';
import { canCoerce, coerceAndFit } from './coercion.js';
import { describeKind, itemsOf, namesOf, refuse, required, selectOf } from './parse.js';
import { bindType } from './type-names.js';

export type Write =
  | {
      readonly command: 'CREATE TABLE';
      readonly name: string;
      readonly columns: readonly TableColumn[];
      readonly ifNotExists: boolean;
    }
  | { readonly command: 'DROP TABLE'; readonly names: readonly string[]; readonly ifExists: boolean }
  /** The query has every column of the table, in order. */
  | { readonly command: 'INSERT'; readonly table: Table; readonly query: Query };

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

function bindCreate(binding: Binding, statement: pg.CreateStmt): Write {
  const relation = required(statement.relation);
  refuse({
    'a temporary table': relation.relpersistence === 't',
    'INHERITS or PARTITION OF': statement.inhRelations,
    'PARTITION BY': statement.partspec,
    'a typed table': statement.ofTypename,
    'a storage option': statement.options ?? statement.tablespacename ?? statement.accessMethod,
    'a table with no columns': !statement.tableElts,
  });
  const columns = required(statement.tableElts).map((node) => bindColumn(binding, node));
  return { command: 'CREATE TABLE', name: tableName(relation), columns, ifNotExists: statement.if_not_exists ?? false };
}

function bindDrop({ objects = [], removeType, missing_ok: ifExists = false }: pg.DropStmt): Write {
  if (removeType !== 'OBJECT_TABLE') throw unsupported(`DROP ${required(removeType).replace('OBJECT_', '')}`);
  const names = objects.map((object) => {
    const parts = namesOf(itemsOf(object));
    return tableName({ relname: parts.at(-1), schemaname: parts.at(-2), catalogname: parts.at(-3) });
  });
  return { command: 'DROP TABLE', names, ifExists };
}

function assignTo(column: TableColumn, expression: Expression): Expression {
  if (canCoerce(expression.type, column.type.name, 'assignment'))
    return coerceAndFit(expression, column.type, 'assignment');
  const message = `column ${quoted(column.name)} is of type ${column.type.name} but expression is of type ${expression.type}`;
  throw sqlError('datatype_mismatch', message, { hint: 'You will need to rewrite or cast the expression.' });
}

function insertTargets(table: Table, nodes: readonly pg.Node[]): TableColumn[] {
  const targets = nodes.flatMap((node) => ('ResTarget' in node ? [node.ResTarget] : []));
  return targets.map(({ name = '', indirection }, at) => {
    refuse({ 'a subscript or field selection': indirection });
    const column = table.columns.find((candidate) => candidate.name === name);
    if (!column)
      throw sqlError('undefined_column', `column ${quoted(name)} of relation ${quoted(table.name)} does not exist`);
    if (targets.findIndex((target) => target.name === name) === at) return column;
    throw sqlError('duplicate_column', `column ${quoted(name)} specified more than once`);
  });
}

function bindInsert(binding: Binding, statement: pg.InsertStmt): Write {
  refuse({
    'ON CONFLICT': statement.onConflictClause,
    RETURNING: statement.returningClause,
    'WITH both before and inside INSERT':
      statement.withClause && statement.selectStmt && selectOf(statement.selectStmt).withClause,
  });
  const relation = required(statement.relation);
  const table = binding.nested(relation.location, () =>
    requireTable(binding.snapshot, tableName(relation, 'undefined_table')),
  );
  const targets = statement.cols ? insertTargets(table, statement.cols) : table.columns;
  const assign = (expression: Expression, position: number) => {
    if (position < targets.length) return assignTo(targets[position], expression);
    throw sqlError('syntax_error', 'INSERT has more expressions than target columns');
  };
  const source = bindSelect(
    outermost(binding),
    {
      ...(statement.selectStmt && selectOf(statement.selectStmt)),
      ...(statement.withClause && { withClause: statement.withClause }),
    },
    { assign },
  );
  if (statement.cols && source.columns.length < targets.length) {
    throw sqlError('syntax_error', 'INSERT has more target columns than expressions');
  }
  const values = new Map(source.columns.map(({ id, type }, at) => [targets[at], assign(columnRef(id, type), at)]));
  const columns = table.columns.map((column) => ({
    id: newId(),
    name: column.name,
    type: column.type.name,
    expression: values.get(column) ?? literal(null, column.type.name),
  }));
  return { command: 'INSERT', table, query: { plan: { kind: 'project', input: source.plan, columns }, columns } };
}

export function bindWrite(binding: Binding, statement: pg.Node): Write {
  binding.startStatement();
  if ('CreateStmt' in statement) return bindCreate(binding, statement.CreateStmt);
  if ('DropStmt' in statement) return bindDrop(statement.DropStmt);
  if ('InsertStmt' in statement) return bindInsert(binding, statement.InsertStmt);
  if ('SelectStmt' in statement) throw unsupported('SELECT among statements', { hint: 'Send it to POST /v1/query.' });
  throw unsupported('TransactionStmt' in statement ? 'transaction control' : describeKind(statement), {
    hint: 'TransactionStmt' in statement ? 'The statements of one request are already one atomic commit.' : undefined,
  });
}
