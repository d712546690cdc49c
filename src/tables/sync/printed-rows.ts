import { readPrinted } from '../../formats/copy-text.js';
import type { TableColumn } from '../../storage/table.js';
import { outputText } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { columnOf, type TextColumn, valueAt } from '../../vector/column.js';

/** A value as PostgreSQL prints it, or NULL. */
export type Printed = string | null;

export function batchOfPrinted(columns: readonly TableColumn[], rows: readonly (readonly Printed[])[]): Batch {
  const cells = (at: number) => rows.map((row) => row[at]);
  return batchOf(
    columns.map(({ name, type }, at) => readPrinted(columnOf('text', cells(at)) as TextColumn, type, name)),
    rows.length,
  );
}

export function printedAt(columns: readonly TableColumn[], batch: Batch, column: number, row: number): Printed {
  const value = valueAt(batch.columns[column], row);
  return value === null ? null : outputText(value, columns[column].type.name);
}
