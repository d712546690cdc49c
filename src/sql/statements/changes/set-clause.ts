import type * as pg from 'libpg-query';
import type { Expression } from '../../../expressions/expression.js';
import type { Table, TableColumn } from '../../../storage/table.js';
import { quoted, sqlError, unsupported } from '../../../types/errors.js';
import { required } from '../../parse.js';
import { starColumns } from '../../scalars/bind-column.js';
import type { Binder } from '../../scalars/binder.js';
import { assignTo, targetColumn } from '../assignments.js';
import { generatedAlways } from './defaults.js';

/** Undefined stands for DEFAULT. */
type Given = Expression | undefined;

function bindGiven(binder: Binder, node: pg.Node): Given {
  return 'SetToDefault' in node ? undefined : binder.bind(node);
}

/** The right side of `(a, b) = ...`. */
function bindRow(binder: Binder, { source, ncolumns }: pg.MultiAssignRef): Given[] {
  const node = required(source);
  let row: Given[];
  if ('RowExpr' in node) {
    row = (node.RowExpr.args ?? []).flatMap(
      (arg) => starColumns(binder.clause, arg)?.map(({ expression }) => expression) ?? [bindGiven(binder, arg)],
    );
  } else if ('SubLink' in node && node.SubLink.subLinkType === 'EXPR_SUBLINK') row = binder.row(node);
  else throw unsupported('setting several columns from anything but a subquery or ROW()');
  if (row.length === ncolumns) return row;
  throw sqlError('syntax_error', 'number of columns does not match number of values');
}

/** The new values, by the positions of their columns. */
export function bindSet(
  binder: Binder,
  table: Table,
  nodes: readonly pg.Node[] | undefined,
  defaultOf: (column: TableColumn) => Expression,
): Map<number, Expression> {
  const { binding } = binder.clause.surroundings;
  const items = (nodes ?? []).flatMap((node) => ('ResTarget' in node ? [node.ResTarget] : []));
  let row: Given[] = [];
  const given = items.map(({ val, location }) =>
    binding.nested(location, () => {
      const node = required(val);
      if (!('MultiAssignRef' in node)) return bindGiven(binder, node);
      const { colno = 1 } = node.MultiAssignRef;
      if (colno === 1) row = bindRow(binder, node.MultiAssignRef);
      return row[colno - 1];
    }),
  );
  const values = new Map<number, Expression>();
  for (const [at, item] of items.entries()) {
    binding.nested(item.location, () => {
      const column = targetColumn(table, item);
      const position = table.columns.indexOf(column);
      if (values.has(position))
        throw sqlError('syntax_error', `multiple assignments to same column ${quoted(column.name)}`);
      values.set(position, given[at] ? assignTo(column, given[at]) : defaultOf(column));
      if (given[at] && column.counter?.identity === 'always') throw generatedAlways(column);
    });
  }
  return values;
}
