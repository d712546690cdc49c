import { evaluate } from '../expressions/kernel.js';
import { withoutRow } from '../expressions/row-error.js';
import { presentCircumstances } from '../sql/binding.js';
import { bindDefault, type Moment } from '../sql/definitions/stored-expressions.js';
import type { TableColumn } from '../storage/table.js';
import { batchOf } from '../vector/batch.js';
import type { Column } from '../vector/column.js';
import { takeNumbers } from './counters.js';
import type { Draft } from './draft.js';

/** Gives the values of a column for rows that leave it out, so many at a time: its default, its next numbers, or NULL. */
export function defaultValues(
  draft: Draft,
  table: { readonly name: string },
  column: TableColumn,
  moment: Moment = { circumstances: presentCircumstances() },
): (rows: number) => Column {
  if (column.counter) return (rows) => takeNumbers(draft, table.name, column, rows);
  const expression = bindDefault(moment, column);
  let given = 0;
  return (rows) => {
    given += rows;
    return withoutRow(() => evaluate(expression, batchOf([], rows), given - rows));
  };
}
