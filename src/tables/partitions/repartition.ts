import type { RowsChange } from '../../storage/changes.js';
import { arrange, joinEdits } from '../../storage/partitions/arrange.js';
import { keyTypes } from '../../storage/partitions/bounds.js';
import type { Partition, PartitionEdit } from '../../storage/partitions/definition.js';
import { editPartitions, layoutOf, type Placed, segmentsIn } from '../../storage/partitions/layout.js';
import type { Divided, Partitioned } from '../../storage/partitions/relations.js';
import { shrunkBy } from '../../storage/partitions/split.js';
import type { Segment } from '../../storage/table.js';
import { type DogearError, quoted, sqlError, unsupported } from '../../types/errors.js';
import type { Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { carryOver } from './followers.js';
import { dropViewsOnLost } from './lost-partitions.js';
import { type Below, PartitionMaker } from './maker.js';
import { readOnce } from './read-once.js';
import { routerFor } from './router.js';
import { Scatter } from './scatter.js';

function segmentsOf(table: Partitioned, partitions: readonly Partition[]): Segment[] {
  const { byId } = layoutOf(table.partitioning);
  return partitions.flatMap(({ id }) => segmentsIn(table, byId.get(id) as Placed));
}

/**
 * Changes a table's partitions, and routes the rows of `sources` again. A segment whose rows all stay is kept as it is.
 * If any must move, `refusal` is thrown where there is one.
 */
async function repartition(
  environment: WriteEnvironment,
  draft: Draft,
  table: Partitioned,
  { edit, sources, refusal }: { edit: PartitionEdit; sources: readonly Partition[]; refusal?: DogearError },
): Promise<void> {
  if (sources.length > 0) draft.table(table.name, 'rows');
  const router = routerFor(environment, draft, { ...table, partitioning: editPartitions(table.partitioning, edit) });
  const removed: string[] = [];
  const added = await Scatter.write(environment, draft, table, async (scatter) => {
    for (const segment of segmentsOf(table, sources)) {
      await takeTurn(environment);
      const rows = await readOnce(environment.runtime, segment);
      const partitions = await router.route(rows);
      if (partitions.every((id) => id === segment.partition)) continue;
      if (refusal) throw refusal;
      removed.push(segment.id);
      await scatter.add(rows, partitions);
    }
  });
  const partitions = joinEdits([edit, router.finish() ?? {}]);
  const crossesPartitions = added.length > 0 || undefined;
  const change: RowsChange = {
    kind: 'rows',
    name: table.name,
    added,
    removed,
    partitions,
    rearranges: true,
    crossesPartitions,
  };
  draft.apply(change);
  if (edit.dropped?.length) dropViewsOnLost(draft, table, false);
  await carryOver(environment, draft, table, change);
}

function defaultsOf({ level }: Divided): Partition[] {
  return level.partitions.filter(({ bound }) => bound.kind === 'default');
}

/** As in PostgreSQL, the default partition may have no row that belongs in the new one. */
export function addPartition(
  environment: WriteEnvironment,
  draft: Draft,
  owner: Divided,
  partition: Partition,
): Promise<void> {
  const edit = arrange(owner.table, owner, [partition]);
  const sources = defaultsOf(owner);
  const message = `the default partition of ${quoted(owner.name)} has rows that belong in ${quoted(partition.name)}`;
  const hint = 'CREATE TABLE ... PARTITION OF ... WITH (split = true) moves them.';
  const refusal = sqlError('check_violation', message, { hint });
  return repartition(environment, draft, owner.table, { edit, sources, refusal });
}

/** How the partitions are divided again, if they all are in the same way. */
function sharedLevel(partitions: readonly Partition[]): Below | undefined {
  const shapes = partitions.map(({ level }) =>
    JSON.stringify(level && { ...level, partitions: level.partitions.map(({ bound }) => bound) }),
  );
  if (new Set(shapes).size > 1) {
    const hint = 'Split them one by one, or make a new table with CREATE TABLE AS.';
    throw unsupported('moving rows between partitions that are divided in different ways', { hint });
  }
  const { name = '', level } = partitions.at(0) ?? {};
  return level && { name, level };
}

/** The second level for a new partition of `owner` that names none, and takes rows from `sources`. */
export function usualLevel(owner: Divided, sources: readonly Partition[] = []): Below | undefined {
  return owner.under === undefined ? (owner.table.partitioning.template ?? sharedLevel(sources)) : undefined;
}

/** Adds a partition that takes its bound, and the rows in it, from those that have them. */
export function splitOff(
  environment: WriteEnvironment,
  draft: Draft,
  owner: Divided,
  { name, bound }: Pick<Partition, 'name' | 'bound'>,
  below?: Below,
): Promise<void> {
  const { table, level } = owner;
  const shrunk = shrunkBy(level.partitions, bound, keyTypes(table, level));
  const maker = new PartitionMaker(draft, table.partitioning);
  const partition = maker.partition(
    name,
    bound,
    below ?? usualLevel(owner, shrunk.length > 0 ? shrunk : defaultsOf(owner)),
  );
  const edit = arrange(
    table,
    owner,
    [...shrunk, partition],
    shrunk.map(({ id }) => id),
  );
  return repartition(environment, draft, table, { edit, sources: [...shrunk, ...defaultsOf(owner)] });
}

/** Replaces the hash partitions of each of these with `count` new ones. */
export function rehash(
  environment: WriteEnvironment,
  draft: Draft,
  table: Partitioned,
  owners: readonly Divided[],
  count: number | undefined,
  template = table.partitioning.template,
): Promise<void> {
  const maker = new PartitionMaker(draft, table.partitioning);
  const sources = owners.flatMap(({ level }) => level.partitions);
  maker.release(sources);
  const edits = owners.map((owner) => {
    const { name, level, under } = owner;
    const below = under === undefined ? (template ?? sharedLevel(level.partitions)) : undefined;
    const { partitions } = maker.level(name, { method: 'hash', columns: level.columns, count }, below);
    return arrange(
      table,
      owner,
      partitions,
      level.partitions.map(({ id }) => id),
    );
  });
  return repartition(environment, draft, table, { edit: { ...joinEdits(edits), template }, sources });
}
