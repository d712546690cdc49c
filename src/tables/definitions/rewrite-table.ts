import { scanOf } from '../../sql/from/bind-relation.js';
import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { TableDefinition } from '../../storage/table.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { PendingChanges } from '../pending-changes.js';
import { queryRows } from '../query-rows.js';

/** Gives a new column for old rows, of which `ordinal` came before. */
export type Derivation = (rows: Batch, ordinal: number) => Column;

/** Gives a table a new definition, and rows derived from those that it had in `before`. All constraints are enforced. */
export async function rewriteTable(
  environment: WriteEnvironment,
  draft: Draft,
  before: Snapshot,
  definition: TableDefinition,
  derivations: readonly Derivation[],
): Promise<void> {
  const { name } = definition;
  draft.apply({ kind: 'rows', name, removed: requireTable(draft.snapshot, name).segments.map(({ id }) => id) });
  draft.apply({ kind: 'alter', name, definition });
  const pending = new PendingChanges(environment, draft, requireTable(draft.snapshot, name));
  const reader = new Draft(environment.runtime.blobs, before);
  let ordinal = 0;
  for await (const rows of queryRows(environment, reader, scanOf(requireTable(before, name)))) {
    const columns = derivations.map((derive) => derive(rows, ordinal));
    await pending.insert(batchOf(columns, rows.length));
    ordinal += rows.length;
  }
  await pending.apply();
}
