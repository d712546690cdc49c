import type { NewPartition, PartitionStatement } from '../../sql/partitions/bind-partition-statement.js';
import { invalidOption } from '../../sql/partitions/options.js';
import { type Divided, findPartition, requireDivided } from '../../storage/partitions/relations.js';
import { quoted, unsupported } from '../../types/errors.js';
import { updateSources } from '../definitions/dependents.js';
import { isFree } from '../definitions/names.js';
import { checkName, type Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { attach, detach } from './attach.js';
import { PartitionMaker } from './maker.js';
import { addPartition, rehash, splitOff, usualLevel } from './repartition.js';

async function create(environment: WriteEnvironment, draft: Draft, owner: Divided, wanted: NewPartition) {
  const { name, bound, level } = wanted;
  if (!isFree(draft, name, wanted.ifNotExists)) return;
  if (wanted.splits) return splitOff(environment, draft, owner, wanted, level);
  const maker = new PartitionMaker(draft, owner.table.partitioning);
  return addPartition(environment, draft, owner, maker.partition(name, bound, level ?? usualLevel(owner)));
}

function rename(draft: Draft, from: string, name: string): void {
  const found = findPartition(draft.snapshot, from);
  if (!found) return;
  checkName(name);
  isFree(draft, name);
  updateSources(draft, new Set([from]), (source) => ({ ...source, name }));
  const { partition, within, parent } = found.placed;
  const at = within.partitions.indexOf(partition);
  const added = [{ under: parent?.partition.id, at, partition: { ...partition, name } }];
  draft.apply({
    kind: 'rows',
    name: found.table.name,
    partitions: { dropped: [partition.id], added },
    rearranges: true,
  });
}

/** `count` is for the owner's own level, and `countBelow` for the template and every hash level under the table's. */
function setCounts(environment: WriteEnvironment, draft: Draft, owner: Divided, count?: number, countBelow?: number) {
  const { table, name, level, under } = owner;
  if (count !== undefined && level.method !== 'hash') {
    const hint = 'For the level below it, set subpartitions.';
    throw invalidOption(`${quoted(name)} is partitioned by ${level.method}, so it has no number of partitions`, hint);
  }
  if (countBelow === undefined) return rehash(environment, draft, table, [owner], count);
  const below = level.partitions.flatMap((partition) =>
    partition.level?.method === 'hash'
      ? [{ table, name: partition.name, level: partition.level, under: partition.id }]
      : [],
  );
  const usual = table.partitioning.template;
  const template = usual?.method === 'hash' ? { ...usual, count: countBelow } : usual;
  if (under !== undefined || (below.length === 0 && template === usual))
    throw invalidOption(`${quoted(name)} has no subpartitions by hash`);
  if (count === undefined) return rehash(environment, draft, table, below, countBelow, template);
  if (template === usual) throw unsupported('setting both partitions and subpartitions without subpartition_by');
  return rehash(environment, draft, table, [owner], count, template);
}

export async function runPartitionStatement(
  environment: WriteEnvironment,
  draft: Draft,
  { owner: name, change }: PartitionStatement,
): Promise<void> {
  await takeTurn(environment);
  draft.table(name);
  if (change.action === 'rename') {
    rename(draft, name, change.name);
    return;
  }
  const owner = requireDivided(draft.snapshot, name);
  switch (change.action) {
    case 'create':
      return create(environment, draft, owner, change);
    case 'attach':
      return attach(environment, draft, owner, change.name, change.bound);
    case 'detach':
      return detach(environment, draft, owner, change.name);
    case 'rehash':
      return setCounts(environment, draft, owner, change.count, change.countBelow);
  }
}
