import { definitionOf, isSameRecord, type TableDefinition } from '../../storage/table.js';
import { quoted, sqlError } from '../../types/errors.js';
import type { Draft } from '../draft.js';

/** For a write that is not the table's own sync. */
export function checkNotFollowed(table: TableDefinition | undefined): void {
  if (!table?.origin?.isFollowed && table?.origin?.stagedFor === undefined) return;
  throw sqlError(
    'object_not_in_prerequisite_state',
    `table ${quoted(table.name)} follows PostgreSQL, so it cannot be changed`,
    {
      hint: 'Change it at the source, or end the following with dogear sync-postgres --stop. Views, and indexes that are not unique, can be added.',
    },
  );
}

/** What only the source may decide. It knows nothing of a unique index made here, and could break one at any time. */
function fixedParts({ id, name, columns, indexes, checks, partitioning, origin }: TableDefinition): unknown {
  return [id, name, columns, indexes.filter(({ unique }) => unique), checks ?? [], partitioning, origin];
}

/** Refuses a draft that changes a followed table in more than its indexes and the order of its rows. */
export function checkLeavesFollowedTables({ base, changes }: Draft): void {
  if (!base.syncs?.size || changes.some(({ kind }) => kind === 'sync')) return;
  for (const change of changes) {
    if (change.kind === 'view' || change.kind === 'sync' || (change.kind === 'rows' && change.rearranges)) continue;
    const table = base.tables.get(change.kind === 'create' ? change.definition.name : change.name);
    if (!table?.origin) continue;
    if (change.kind !== 'alter' || !isSameRecord(fixedParts(change.definition), fixedParts(definitionOf(table))))
      checkNotFollowed(table);
  }
}
