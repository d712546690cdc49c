import { requireTable, type Snapshot } from '../../storage/snapshot.js';
import type { SegmentChoice } from '../physical.js';
import { chooseLeaves } from './choose-leaves.js';

/** The places of the leaves that a scan reads, if its table has partitions. */
export function leavesOfScan(node: SegmentChoice, snapshot: Snapshot): readonly number[] | undefined {
  const table = requireTable(snapshot, node.table);
  if (!table.partitioning) return undefined;
  const followed = node.followed?.map(({ table: name, bounds }) => ({ table: requireTable(snapshot, name), bounds }));
  return chooseLeaves(table, node.bounds, followed);
}
