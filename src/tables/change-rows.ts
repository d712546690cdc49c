import type { Query } from '../plan/logical.js';
import type { RowChange } from '../sql/statements/changes/row-change.js';
import { rowIdsOf } from '../storage/row-ids.js';
import type { Table } from '../storage/table.js';
import { type Batch, gatherBatch, pickColumns } from '../vector/batch.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { queryRows } from './query-rows.js';

/** Runs an INSERT, UPDATE or DELETE. Returns how many rows it changed. */
export async function changeRows(
  environment: WriteEnvironment,
  draft: Draft,
  { table, query, assigned, effects: { inserted, deleted, returned } }: RowChange,
  onReturned?: (rows: Batch) => void,
): Promise<number> {
  draft.table(table.name);
  const pending = new PendingChanges(environment, draft, table);
  if (assigned) pending.updatesOnly(assigned);
  let count = 0;
  for await (let rows of queryRows(environment, draft, query)) {
    // A row that a join finds twice changes once.
    const fresh = deleted === undefined ? undefined : pending.delete(rowIdsOf(rows.columns[deleted]));
    if (fresh && fresh.length < rows.length) rows = gatherBatch(rows, fresh);
    if (inserted) await pending.insert(pickColumns(rows, inserted));
    if (returned) onReturned?.(pickColumns(rows, returned));
    count += rows.length;
  }
  await pending.apply();
  return count;
}

/** Inserts the rows of a query whose columns are those of the table. Returns how many there were. */
export function insertQuery(environment: WriteEnvironment, draft: Draft, table: Table, query: Query): Promise<number> {
  const effects = { inserted: [...query.columns.keys()] };
  return changeRows(environment, draft, { command: 'INSERT', table, query, effects });
}
