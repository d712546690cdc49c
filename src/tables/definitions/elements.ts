import type { NewColumn } from '../../sql/definitions/bind-column-definition.js';
import type { NewCheck, NewConstraint } from '../../sql/definitions/bind-constraint.js';
import type { NewCounter } from '../../sql/definitions/bind-counter.js';
import type { NewIndex } from '../../sql/definitions/bind-index.js';
import { checkText, columnsOfCheck } from '../../sql/definitions/stored-expressions.js';
import type { Counter, TableColumn } from '../../storage/table.js';
import { checkRelation, type Draft } from '../draft.js';
import { newPartId, withIndex } from './keys.js';
import { checkNewConstraint, chooseName, columnPosition, type Design, hasConstraint, isTaken } from './names.js';

// Each function gives a table's definition with something added. None looks at rows.

export function namedCounter(draft: Draft, table: Design, column: string, counter: NewCounter): Counter {
  const name = chooseName(table.name, [column], 'seq', (each) => isTaken(draft, table, each));
  return { ...counter, id: newPartId(), name };
}

export function withColumns<T extends Design>(draft: Draft, table: T, added: readonly NewColumn[]): T {
  checkRelation(table.name, [...table.columns, ...added.map(({ name, type }) => ({ name, type }))]);
  const columns = [...table.columns];
  for (const { counter, ...column } of added)
    columns.push(
      counter ? { ...column, counter: namedCounter(draft, { ...table, columns }, column.name, counter) } : column,
    );
  return { ...table, columns };
}

export function withColumnChanged<T extends Design>(table: T, name: string, changes: Partial<TableColumn>): T {
  const position = columnPosition(table, name);
  return { ...table, columns: table.columns.with(position, { ...table.columns[position], ...changes }) };
}

function withCheck<T extends Design>(table: T, check: NewCheck): T {
  const sql = checkText(table, check.sql);
  const columns = columnsOfCheck(sql);
  const name =
    check.name ??
    chooseName(table.name, columns.length === 1 ? columns : [], 'check', (each) => hasConstraint(table, each));
  checkNewConstraint(table, name);
  return { ...table, checks: [...(table.checks ?? []), { name, sql }] };
}

/** As in PostgreSQL, the primary key comes first, and a key that repeats another only lends it its name. */
function distinctKeys(indexes: readonly NewIndex[]): NewIndex[] {
  const isPrimary = ({ constraint }: NewIndex) => constraint === 'primary key';
  const kept: NewIndex[] = [];
  for (const index of [...indexes.filter(isPrimary), ...indexes.filter((each) => !isPrimary(each))]) {
    const repeated = kept.findIndex(
      ({ keys, constraint }) => constraint && JSON.stringify(keys) === JSON.stringify(index.keys),
    );
    if (repeated < 0 || index.constraint !== 'unique') kept.push(index);
    else kept[repeated] = { ...kept[repeated], name: kept[repeated].name ?? index.name };
  }
  return kept;
}

export function withConstraints<T extends Design>(draft: Draft, table: T, constraints: readonly NewConstraint[]): T {
  let result = table;
  for (const constraint of constraints) {
    if (constraint.kind === 'not null') result = withColumnChanged(result, constraint.column, { notNull: true });
    else if (constraint.kind === 'check') result = withCheck(result, constraint);
  }
  const indexes = distinctKeys(constraints.filter((constraint) => constraint.kind === 'index'));
  return indexes.reduce((indexed, index) => withIndex(draft, indexed, index), result);
}
