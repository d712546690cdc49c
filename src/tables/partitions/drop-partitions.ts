import type { Drop } from '../../sql/definitions/bind-drop.js';
import type { RowsChange } from '../../storage/changes.js';
import { segmentsIn } from '../../storage/partitions/layout.js';
import {
  checkOwnPartitions,
  findPartition,
  type FoundPartition,
  isPartitioned,
} from '../../storage/partitions/relations.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { drop } from '../definitions/drop.js';
import type { Draft } from '../draft.js';
import type { WriteEnvironment } from '../environment.js';
import { carryOver, followers, type Orphans } from './followers.js';
import { dropViewsOnLost } from './lost-partitions.js';

/** Takes a partition out of its table, with its rows. */
export async function removePartition(
  environment: WriteEnvironment,
  draft: Draft,
  { table, placed }: FoundPartition,
  orphans: Orphans,
): Promise<void> {
  checkOwnPartitions(draft.snapshot, table);
  draft.table(table.name, 'rows');
  const removed = segmentsIn(table, placed).map(({ id }) => id);
  const change: RowsChange = {
    kind: 'rows',
    name: table.name,
    removed,
    partitions: { dropped: [placed.partition.id] },
  };
  draft.apply(change);
  await carryOver(environment, draft, table, change, orphans);
}

function checkFollowersGo(draft: Draft, name: string, { names, cascade }: Drop): void {
  const table = draft.snapshot.tables.get(name);
  const child = table && followers(draft, table).find((each) => !names.includes(each.name));
  if (!child) return;
  const hint = `Drop ${quoted(child.name)} first, or in the same statement.`;
  if (cascade) throw unsupported('CASCADE to a table that follows the partitions of the dropped one', { hint });
  const message = `cannot drop table ${quoted(name)} because table ${quoted(child.name)} follows its partitions`;
  throw sqlError('dependent_objects_still_exist', message, { hint });
}

/** DROP TABLE, whose names may be those of partitions. */
export async function dropTables(environment: WriteEnvironment, draft: Draft, statement: Drop): Promise<void> {
  const { names, cascade } = statement;
  const partitions = names.filter((name) => findPartition(draft.snapshot, name));
  for (const name of names) checkFollowersGo(draft, name, statement);
  const tables = names.flatMap((name) => draft.snapshot.tables.get(name) ?? []);
  drop(draft, { ...statement, names: names.filter((name) => !partitions.includes(name)) });
  for (const table of tables.filter(isPartitioned)) dropViewsOnLost(draft, table, cascade);
  for (const name of partitions) {
    // It may have gone with its table, or with the partition above it.
    const found = findPartition(draft.snapshot, name);
    if (!found) continue;
    await removePartition(environment, draft, found, cascade ? 'cascade' : 'as declared');
    dropViewsOnLost(draft, found.table, cascade);
  }
}
