import type * as pg from 'libpg-query';
import type { Expression } from '../../../expressions/expression.js';
import { computed, reference } from '../../../plan/attribute.js';
import { projected } from '../../../plan/logical.js';
import type { Table, TableColumn } from '../../../storage/table.js';
import { quoted, sqlError } from '../../../types/errors.js';
import type { Binding } from '../../binding.js';
import { refuse, required, selectOf } from '../../parse.js';
import { bindSelect } from '../../select/bind-select.js';
import { assignTo, defaultOf, targetColumn } from '../assignments.js';
import { bindReturning } from './returning.js';
import { queryOfEffects, type RowChange } from './row-change.js';
import { bindTarget, surroundingsOf } from './target.js';

function listedColumns(binding: Binding, table: Table, nodes: readonly pg.Node[]): TableColumn[] {
  const columns: TableColumn[] = [];
  for (const item of nodes.flatMap((node) => ('ResTarget' in node ? [node.ResTarget] : []))) {
    binding.nested(item.location, () => {
      const column = targetColumn(table, item);
      if (columns.includes(column))
        throw sqlError('duplicate_column', `column ${quoted(column.name)} specified more than once`);
      columns.push(column);
    });
  }
  return columns;
}

export function bindInsert(binding: Binding, statement: pg.InsertStmt): RowChange {
  refuse({ 'ON CONFLICT': statement.onConflictClause });
  const surroundings = surroundingsOf(binding, statement);
  const target = bindTarget(binding, required(statement.relation));
  const { table } = target;
  const listed = statement.cols ? listedColumns(binding, table, statement.cols) : table.columns;
  const assign = (expression: Expression, position: number) => {
    if (position < listed.length) return assignTo(listed[position], expression);
    throw sqlError('syntax_error', 'INSERT has more expressions than target columns');
  };
  const source = bindSelect(surroundings, statement.selectStmt ? selectOf(statement.selectStmt) : {}, { assign });
  if (statement.cols && source.columns.length < listed.length)
    throw sqlError('syntax_error', 'INSERT has more target columns than expressions');
  const given = new Map(source.columns.map((column, at) => [listed[at], assign(reference(column), at)]));
  const columns = table.columns.map((column) => computed(given.get(column) ?? defaultOf(binding, table, column)));
  const changed = { plan: projected(source.plan, columns), after: columns.map(reference) };
  const { plan, returned, returning } = bindReturning(surroundings, target, changed, statement.returningClause);
  return { command: 'INSERT', table, ...queryOfEffects(plan, { inserted: changed.after, returned }), returning };
}
