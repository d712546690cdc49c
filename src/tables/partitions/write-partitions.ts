import type { Segment, Table } from '../../storage/table.js';
import type { Batch } from '../../vector/batch.js';
import type { Draft } from '../draft.js';
import { takeTurn, type WriteEnvironment } from '../environment.js';
import { Insertions } from '../insertions.js';

export interface PartitionRows {
  /** The id of a leaf. */
  readonly partition: number;
  readonly rows: Batch;
}

/** Writes rows that were checked already, and come partition by partition. A few partitions are written at a time. */
export async function writePartitions(
  environment: WriteEnvironment,
  draft: Draft,
  table: Table,
  pieces: AsyncIterable<PartitionRows> | Iterable<PartitionRows>,
): Promise<Segment[]> {
  const plain = { ...table, partitioning: undefined, checks: undefined };
  const writes: Promise<Segment[]>[] = [];
  let open: { readonly partition: number; readonly insertions: Insertions } | undefined;
  const close = async () => {
    if (!open) return;
    const { partition, insertions } = open;
    const write = insertions.take().then((segments) => segments.map((segment) => ({ ...segment, partition })));
    // A failure is met when its turn comes.
    write.catch(() => undefined);
    writes.push(write);
    await writes.at(-1 - environment.budgets.threads);
    await takeTurn(environment);
  };
  try {
    for await (const { partition, rows } of pieces) {
      if (partition !== open?.partition) {
        await close();
        open = { partition, insertions: new Insertions(environment, draft, plain) };
      }
      await open.insertions.add(rows);
    }
    await close();
    return (await Promise.all(writes)).flat();
  } finally {
    await Promise.allSettled(writes);
  }
}
