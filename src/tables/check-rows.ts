import { not } from '../expressions/expression.js';
import { withoutRow } from '../expressions/row-error.js';
import { selectRows } from '../expressions/select.js';
import { presentCircumstances } from '../sql/binding.js';
import { bindCheck } from '../sql/definitions/stored-expressions.js';
import type { TableDefinition } from '../storage/table.js';
import { quoted, sqlError } from '../types/errors.js';
import { TYPES } from '../types/sql-type.js';
import type { Batch } from '../vector/batch.js';
import { valueAt } from '../vector/column.js';

function describeRow({ columns }: TableDefinition, rows: Batch, row: number): string {
  const texts = columns.map(({ type }, at) => {
    const value = valueAt(rows.columns[at], row);
    return value === null ? 'null' : TYPES[type.name].format(value);
  });
  return quoted(texts.join(', ')).slice(1, -1);
}

/** Throws if a CHECK constraint is false for one of the rows, which have every column of the table. */
export function checkRows(table: TableDefinition, rows: Batch): void {
  const moment = { circumstances: presentCircumstances() };
  for (const { name, sql } of table.checks ?? []) {
    const failed = withoutRow(() => selectRows(not(bindCheck(moment, table, sql)), rows)).at(0);
    if (failed === undefined) continue;
    const message = `a row of relation ${quoted(table.name)} violates check constraint ${quoted(name)}`;
    throw sqlError('check_violation', message, { hint: `Failing row contains (${describeRow(table, rows, failed)}).` });
  }
}
