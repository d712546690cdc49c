import type * as pg from 'libpg-query';
import { columnRef, type Expression, literal } from '../../expressions/expression.js';
import { newId } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { requireTable } from '../../storage/snapshot.js';
import type { Table, TableColumn } from '../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import type { Binding } from '../binding.js';
import { describeKind, refuse, required, selectOf, type Statement } from '../parse.js';
import { relationName, writableName } from '../qualified-names.js';
import { bindSelect, outermost } from '../select/bind-select.js';
import { canCoerce, coerceAndFit } from '../typing/coercion.js';
import { bindCreateTable, bindCreateTableAs, bindCreateView, bindDrop, type Definition } from './bind-definition.js';

export type Write =
  | Definition
  /** The query has every column of the table, in order. */
  | { readonly command: 'INSERT'; readonly table: Table; readonly query: Query };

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
  const table = binding.nested(relation.location, () => {
    const name = writableName(relationName(relation), 'undefined_table');
    refuse({ 'INSERT into a view': binding.snapshot.views.has(name) });
    return requireTable(binding.snapshot, name);
  });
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

export function bindWrite(binding: Binding, { node: statement, text }: Statement): Write {
  binding.startStatement();
  if ('CreateStmt' in statement) return bindCreateTable(binding, statement.CreateStmt);
  if ('CreateTableAsStmt' in statement) return bindCreateTableAs(binding, statement.CreateTableAsStmt);
  if ('ViewStmt' in statement) return bindCreateView(binding, statement.ViewStmt, text());
  if ('DropStmt' in statement) return bindDrop(statement.DropStmt);
  if ('InsertStmt' in statement) return bindInsert(binding, statement.InsertStmt);
  if ('SelectStmt' in statement || 'ExplainStmt' in statement)
    throw unsupported(`${describeKind(statement)} among statements`, { hint: 'Send it to POST /v1/query.' });
  throw unsupported('TransactionStmt' in statement ? 'transaction control' : describeKind(statement), {
    hint: 'TransactionStmt' in statement ? 'The statements of one request are already one atomic commit.' : undefined,
  });
}
