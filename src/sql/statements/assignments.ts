import type * as pg from 'libpg-query';
import type { Expression } from '../../expressions/expression.js';
import type { Table, TableColumn } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import { meantName } from '../../types/loose-name.js';
import { refuse } from '../parse.js';
import { canCoerce, coerceAndFit } from '../typing/coercion.js';

/** The value as the column stores it. */
export function assignTo(column: TableColumn, expression: Expression): Expression {
  if (canCoerce(expression.type, column.type.name, 'assignment'))
    return coerceAndFit(expression, column.type, 'assignment');
  const message = `column ${quoted(column.name)} is of type ${column.type.name} but expression is of type ${expression.type}`;
  throw sqlError('datatype_mismatch', message, { hint: 'You will need to rewrite or cast the expression.' });
}

/** The column that an INSERT lists or a SET names. */
export function targetColumn(table: Table, { name = '', indirection }: pg.ResTarget): TableColumn {
  const meant = meantName(name, table.columns);
  const column = table.columns.find((candidate) => candidate.name === meant);
  if (!column)
    throw sqlError('undefined_column', `column ${quoted(name)} of relation ${quoted(table.name)} does not exist`);
  refuse({ 'assigning to a subscript or field': indirection });
  return column;
}
