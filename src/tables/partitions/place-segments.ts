import { layoutOf } from '../../storage/partitions/layout.js';
import { isPartitioned } from '../../storage/partitions/relations.js';
import { requireTable } from '../../storage/snapshot.js';
import { filesOf, type Segment, type Table } from '../../storage/table.js';
import type { Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { carryOver } from './followers.js';
import { readOnce } from './read-once.js';
import { routerFor } from './router.js';
import { Scatter } from './scatter.js';
import { outsidePartition } from './violations.js';

function checkWithin(draft: Draft, { name, partitionOf }: Table, segments: readonly Segment[]): void {
  const { partitioning } = requireTable(draft.snapshot, partitionOf ?? name);
  if (partitionOf === undefined || !partitioning) return;
  const { byId } = layoutOf(partitioning);
  for (const { partition = NaN } of segments) {
    const leaf = byId.get(partition);
    if (leaf?.partition.name !== name && leaf?.parent?.partition.name !== name) throw outsidePartition(name);
  }
}

/**
 * Finishes the work of `writeRows` for a partitioned table, or for one partition as a table: the rows that it left in no
 * partition are written into theirs. Automatic partitions that they need are added to the draft.
 */
export async function placeSegments(
  environment: WriteEnvironment,
  draft: Draft,
  target: Table,
  segments: readonly Segment[],
): Promise<Segment[]> {
  const placed = segments.filter(({ partition }) => partition !== undefined);
  const table = target.partitioning && draft.table(target.partitionOf ?? target.name);
  if (!isPartitioned(table)) return [...segments];
  if (placed.length < segments.length) {
    const router = routerFor(environment, draft, table);
    const unplaced = segments.filter(({ partition }) => partition === undefined);
    const written = await Scatter.write(environment, draft, table, async (scatter) => {
      for (const segment of unplaced) {
        const rows = await readOnce(environment.runtime, segment);
        await scatter.add(rows, await router.route(rows));
        await takeTurn(environment);
      }
    });
    for (const segment of written) placed.push(segment);
    const partitions = router.finish();
    if (partitions) {
      const change = { kind: 'rows', name: table.name, partitions, rearranges: true } as const;
      draft.apply(change);
      await carryOver(environment, draft, table, change);
    }
    for (const file of unplaced.flatMap(filesOf)) await environment.runtime.blobs.delete(file);
  }
  checkWithin(draft, target, placed);
  return placed;
}
