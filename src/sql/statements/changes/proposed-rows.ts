import type * as pg from 'libpg-query';
import type { Expression } from '../../../expressions/expression.js';
import { computed, reference } from '../../../plan/attribute.js';
import { type Logical, projected } from '../../../plan/logical.js';
import type { Table, TableColumn } from '../../../storage/table.js';
import { quoted, sqlError } from '../../../types/errors.js';
import type { Binding } from '../../binding.js';
import type { Assignment, Surroundings } from '../../clause.js';
import { itemsOf, selectOf } from '../../parse.js';
import { bindSelect } from '../../select/bind-select.js';
import { assignTo, targetColumn } from '../assignments.js';
import { type Defaults, generatedAlways } from './defaults.js';

/** The rows that an INSERT offers, with every column of the table. */
export interface ProposedRows {
  readonly plan: Logical;
  readonly row: readonly Expression[];
  readonly isOneRow: boolean;
  /** For each column whose values are all written as constants, those. */
  readonly constants: readonly (readonly Expression[] | undefined)[];
}

const DEFAULT: pg.Node = { SetToDefault: {} };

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

/** The cells of a source that is nothing but a VALUES list. */
function plainValues({ selectStmt }: pg.InsertStmt): pg.Node[][] | undefined {
  if (!selectStmt) return [[]];
  const { valuesLists, sortClause, limitCount, limitOffset, withClause, lockingClause } = selectOf(selectStmt);
  return (sortClause ?? limitCount ?? limitOffset ?? withClause ?? lockingClause)
    ? undefined
    : valuesLists?.map(itemsOf);
}

function checkWidth(width: number, listed: readonly TableColumn[], { cols }: pg.InsertStmt): void {
  if (width > listed.length) throw sqlError('syntax_error', 'INSERT has more expressions than target columns');
  if (cols && width < listed.length) throw sqlError('syntax_error', 'INSERT has more target columns than expressions');
}

/** Whether a value that is given for the column is stored. */
function isAccepted(column: TableColumn, { override }: pg.InsertStmt): boolean {
  const identity = column.counter?.identity;
  if (identity === 'always' && override === 'OVERRIDING_NOT_SET')
    throw generatedAlways(column, 'Add OVERRIDING SYSTEM VALUE to store your own.');
  return !identity || override !== 'OVERRIDING_USER_VALUE';
}

/** Leaves out the columns that are DEFAULT throughout, but spells out those with counters, to make their numbers constants. */
function normalized(
  statement: pg.InsertStmt,
  table: Table,
  listed: readonly TableColumn[],
  cells: readonly pg.Node[][],
) {
  if (cells.some((row) => row.length !== cells[0].length))
    throw sqlError('syntax_error', 'VALUES lists must all be the same length');
  checkWidth(cells[0].length, listed, statement);
  const places = [...cells[0].keys()].filter(
    (at) => cells.some((row) => !('SetToDefault' in row[at])) && isAccepted(listed[at], statement),
  );
  const given = places.map((at) => listed[at]);
  const counted = table.columns.filter((column) => column.counter && !given.includes(column));
  const valuesLists = cells.map((row) => ({
    List: { items: [...places.map((at) => row[at]), ...counted.map(() => DEFAULT)] },
  }));
  return { select: { valuesLists }, columns: [...given, ...counted] };
}

export function bindProposedRows(
  surroundings: Surroundings,
  table: Table,
  statement: pg.InsertStmt,
  defaults: Defaults,
): ProposedRows {
  const listed = statement.cols ? listedColumns(surroundings.binding, table, statement.cols) : table.columns;
  const cells = plainValues(statement);
  const { select, columns } = cells
    ? normalized(statement, table, listed, cells)
    : { select: selectOf(statement.selectStmt), columns: listed };

  const written = new Map(columns.map((column) => [column, [] as Expression[]]));
  const assign: Assignment = (expression, at) => {
    if (at >= columns.length) checkWidth(at + 1, columns, statement);
    if (!expression && !cells) throw sqlError('syntax_error', 'DEFAULT is not allowed in this context');
    const value = expression ? assignTo(columns[at], expression) : defaults.ofCell(columns[at]);
    written.get(columns[at])?.push(value);
    return value;
  };
  const source = bindSelect(surroundings, select, { assign });
  if (!cells) checkWidth(source.columns.length, columns, statement);
  const values = table.columns.map((column) => {
    const given = source.columns.find((_, at) => columns[at] === column);
    const value = given && assignTo(column, reference(given));
    return computed(value && (cells || isAccepted(column, statement)) ? value : defaults.ofRows(column));
  });
  return {
    plan: projected(defaults.numbering(source.plan), values),
    row: values.map(reference),
    isOneRow: cells?.length === 1,
    constants: table.columns.map((column) => {
      const all = cells && written.get(column);
      return all?.every(({ kind }) => kind === 'literal') ? all : undefined;
    }),
  };
}
