import { constantChunk } from '../../storage/segment-writer.js';
import { definitionOf, type Table, type TableColumn } from '../../storage/table.js';
import { gatherColumn } from '../../vector/batch.js';
import { valueAt } from '../../vector/column.js';
import { CONSTANT_LENGTH } from '../definitions/alter-columns.js';
import { type Derivation, rewriteTable } from '../definitions/rewrite-table.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { batchOfPrinted, type Printed } from './printed-rows.js';

/** Adds a column in which all the rows so far have one value. */
export async function addFilledColumn(
  environment: WriteEnvironment,
  draft: Draft,
  table: Table,
  column: TableColumn,
  text: Printed,
): Promise<void> {
  draft.table(table.name, 'rows');
  const definition = { ...definitionOf(table), columns: [...table.columns, column] };
  const [value] = batchOfPrinted([column], [[text]]).columns;
  if ((text?.length ?? 0) <= CONSTANT_LENGTH) {
    const chunk = constantChunk(column.type.name, valueAt(value, 0));
    return draft.apply({ kind: 'alter', name: table.name, definition, columns: [...table.columns.keys(), chunk] });
  }
  const copies = table.columns.map(
    (_, at): Derivation =>
      (rows) =>
        rows.columns[at],
  );
  const fill: Derivation = (rows) => gatherColumn(value, new Int32Array(rows.length));
  await rewriteTable(environment, draft, draft.snapshot, definition, [...copies, fill]);
}
