import type { Query } from '../plan/logical.js';
import type { RowChange } from '../sql/statements/changes/row-change.js';
import { wholeNumbersOf } from '../storage/row-ids.js';
import type { Table } from '../storage/table.js';
import { type Batch, gatherBatch, pickColumns } from '../vector/batch.js';
import { takeNumbers } from './counters.js';
import type { Draft } from './draft.js';
import type { WriteEnvironment } from './environment.js';
import { PendingChanges } from './pending-changes.js';
import { queryRows } from './query-rows.js';
import { conflictSettler } from './settle-conflicts.js';
import { checkConstraints } from './write-rows.js';

function keeping(rows: Batch, places: Int32Array): Batch {
  return places.length < rows.length ? gatherBatch(rows, places) : rows;
}

/** Runs an INSERT, UPDATE or DELETE. Returns how many rows it changed. */
export async function runRowChange(
  environment: WriteEnvironment,
  draft: Draft,
  { table, query, assigned, numbered, effects: { inserted, deleted, returned, conflicts } }: RowChange,
  onReturned?: (rows: Batch) => void,
): Promise<number> {
  draft.table(table.name);
  const pending = new PendingChanges(environment, draft, table);
  if (assigned) pending.updatesOnly(assigned);
  const settle = conflicts && conflictSettler(conflicts);
  const counters = [...(numbered ?? [])];
  for (const [column, used] of counters) if (used !== 'each row') takeNumbers(draft, table.name, column, used);

  let count = 0;
  for await (let rows of queryRows(environment, draft, query)) {
    for (const [column, used] of counters) if (used === 'each row') takeNumbers(draft, table.name, column, rows.length);
    if (settle) {
      // As in PostgreSQL, a row must be valid even if it is never stored.
      await checkConstraints(table, pickColumns(rows, conflicts.proposed));
      rows = keeping(rows, settle(rows));
    }
    if (deleted !== undefined) {
      const { nulls } = rows.columns[deleted];
      const ids = wholeNumbersOf(rows.columns[deleted]);
      const fresh = pending.delete(nulls ? ids.filter((_, row) => !nulls[row]) : ids);
      // A row that a join finds twice changes once.
      if (!settle) rows = keeping(rows, fresh);
    }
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
  return runRowChange(environment, draft, { command: 'INSERT', table, query, effects });
}
