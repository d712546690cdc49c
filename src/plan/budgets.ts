/**
 * The sizes that cut a query's work into pieces. They are stored with the plan, because they decide how floats are
 * summed and how unordered rows come out: every process must use the same ones for a cursor.
 */
export interface Budgets {
  readonly batchRows: number;
  /** Source rows for one task that keeps all its rows. One that reduces them gets four times as many. */
  readonly taskRows: number;
  /** Tasks come in multiples of this, so that no thread waits long for the last. */
  readonly threads: number;
  /** A task that has gathered this much ends, and another goes on from there. */
  readonly taskBytes: number;
  /** So does one that has looked at this many rows, as a join can without finding any. */
  readonly taskWork: number;
  /** The smallest piece of a spill that can be read. */
  readonly blockBytes: number;
  /** The piece of a sort's or aggregate's output that is merged at once. */
  readonly chunkBytes: number;
  /** A join whose build side is larger than this is partitioned. */
  readonly tableBytes: number;
  /** A sort with more runs than this merges them in passes. */
  readonly fanIn: number;
  readonly hashBits: number;
  /** The main thread's cache. Planning goes by it before it has rows fetched from many segments in turn. */
  readonly cacheBytes: number;
  /** The result is read in pages, and often only its first ones. */
  readonly isPaged?: true;
}

const MB = 2 ** 20;

/** For a process whose threads each have `bytes` to work in. */
export function budgetsFor(bytes: number, threads = 1): Budgets {
  const share = (fraction: number, most: number) => Math.floor(Math.max(MB, Math.min(bytes * fraction, most)));
  const taskBytes = share(1 / 6, 16 * MB);
  return {
    batchRows: 2 ** 14,
    taskRows: 2 ** 18,
    threads,
    taskBytes,
    taskWork: 2 ** 23,
    blockBytes: Math.floor(taskBytes / 512),
    chunkBytes: Math.floor(taskBytes / 8),
    tableBytes: share(1 / 6, 32 * MB),
    fanIn: 128,
    hashBits: 31,
    cacheBytes: bytes,
  };
}

/** A batch has about this many values at most, unless that would leave it under 1,024 rows. */
const BATCH_VALUES = 2 ** 19;

/** The budgets for a plan whose widest node has so many columns. */
export function fittedTo(budgets: Budgets, columns: number): Budgets {
  return { ...budgets, batchRows: Math.min(budgets.batchRows, Math.max(1024, Math.floor(BATCH_VALUES / columns))) };
}
