import type { Level, Partition, PartitionEdit } from '../../storage/partitions/definition.js';
import { layoutOf } from '../../storage/partitions/layout.js';
import type { Partitioned } from '../../storage/partitions/relations.js';
import type { Draft } from '../draft.js';
import { PartitionMaker } from './maker.js';

type Namer = (partition: Partition) => string;

function mirrorPartition(partition: Partition, nameOf: Namer): Partition {
  const { level } = partition;
  return { ...partition, name: nameOf(partition), level: level && mirrorLevel(level, nameOf) };
}

/** A level of a parent as a table that follows it has it. */
export function mirrorLevel({ method, partitions }: Level, nameOf: Namer): Level {
  return { method, columns: [], partitions: partitions.map((partition) => mirrorPartition(partition, nameOf)) };
}

/** An edit of the parent's partitions for a table that follows it. A partition that keeps its id keeps its name. */
export function mirrorEdit(draft: Draft, parent: string, child: Partitioned, edit: PartitionEdit): PartitionEdit {
  const { dropped = [], added = [] } = edit;
  const { byId } = layoutOf(child.partitioning);
  const maker = new PartitionMaker(draft, child.partitioning);
  const back = new Set(added.map(({ partition }) => partition.id));
  maker.release(dropped.flatMap((id) => (back.has(id) ? [] : (byId.get(id)?.partition ?? []))));
  const nameOf: Namer = (partition) =>
    byId.get(partition.id)?.partition.name ?? maker.nameLike(partition, parent, child.name);
  return { dropped, added: added.map((each) => ({ ...each, partition: mirrorPartition(each.partition, nameOf) })) };
}
