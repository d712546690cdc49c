import type * as pg from 'libpg-query';
import { bindVacuum } from '../../sql/statements/bind-vacuum.js';
import type { Table } from '../../storage/table.js';
import { DogearError } from '../../types/errors.js';
import type { WriteEnvironment } from '../environment.js';
import { Compaction } from './compaction.js';

/** How many of a table's commits other writes may spoil. */
const LOSSES = 10;

/** Only the segments that the table has now are merged, so that it ends however fast others write. */
async function vacuumTable(
  compaction: Compaction,
  { name, partitionOf, segments }: Table,
  isFull: boolean,
): Promise<void> {
  const ids = new Set(segments.map(({ id }) => id));
  const choose = (table: Table) => compaction.policy.thorough(table, ({ id }) => ids.has(id), isFull);
  for (let losses = 0, outcome; (outcome = await compaction.step(partitionOf ?? name, choose));) {
    if (outcome.lost > 0 && ++losses === LOSSES)
      throw new DogearError('too_busy', 'other writes kept changing the segments that VACUUM was merging');
  }
}

/** Compacts tables now, in commits of its own. */
export async function vacuum(environment: WriteEnvironment, statement: pg.VacuumStmt) {
  const { catalog } = environment.runtime;
  const { command, tables, isFull } = bindVacuum(await catalog.latest(), statement);
  const compaction = new Compaction(environment);
  for (const table of tables) await vacuumTable(compaction, table, isFull);
  return { snapshot: (await catalog.latest()).number, results: [{ command, row_count: 0 }] };
}
