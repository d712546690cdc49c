import type { PlanNode } from '../plan/physical.js';
import type { Eventually } from '../storage/cache.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import { Operator } from './operator.js';
import { Blocked, DONE, Slot, type Step, WORKING } from './step.js';

export interface ChunkPosition {
  readonly chunk: number;
  /** Counted from the start of `chunk`. After a skip it may lie beyond that chunk's end. */
  readonly row: number;
  /** In a task, the chunk to stop before. */
  readonly end?: number;
}

export const START: ChunkPosition = { chunk: 0, row: 0 };

/** An operator whose output is a list of numbered chunks, any of which can be loaded by itself. They are its morsels. */
export abstract class ChunkSource<Node extends PlanNode, State extends ChunkPosition> extends Operator<Node, State> {
  private readonly current = new Slot<Batch>();
  private readAhead = -1;

  /** Once prepared: the rows of each chunk. */
  protected abstract chunkSizes(): readonly number[];

  /** Whether those sizes are exact, and not estimates. */
  protected abstract readonly sizesAreExact: boolean;

  protected abstract loadChunk(chunk: number): Eventually<Batch>;

  /** Whether the consumer would drop all of a chunk's rows, so that it need not be read. */
  protected isIdle?(chunk: number): boolean;

  /** A reader of pages comes back to its chunk, so that is worth caching. A task reads each chunk once. */
  protected get isInTask(): boolean {
    return this.state.end !== undefined;
  }

  next(): Step {
    const pause = this.prepare();
    if (pause) return pause;
    const sizes = this.chunkSizes();
    const end = this.state.end ?? sizes.length;
    let { chunk, row } = this.state;
    while (this.sizesAreExact && chunk < end && row >= sizes[chunk]) row -= sizes[chunk++];
    const first = chunk;
    while (row === 0 && chunk < end && this.isIdle?.(chunk)) chunk++;
    if (chunk >= end) return DONE;
    // A step of its own, since the rows used of a batch are counted from the position before it.
    if (chunk > first) {
      this.state = { ...this.state, chunk, row };
      return WORKING;
    }

    const rows = this.current.get(chunk, () => this.loadChunk(chunk));
    if (rows instanceof Blocked) return rows;
    if (row >= rows.length) {
      this.state = { ...this.state, chunk: chunk + 1, row: row - rows.length };
      return WORKING;
    }
    if (row * 2 >= rows.length && chunk + 1 < end) this.startLoading(chunk + 1);
    const batch = this.rowsOf(rows, row, Math.min(rows.length, row + this.context.batchRows));
    this.state = { ...this.state, chunk, row: row + batch.length };
    return batch;
  }

  protected rowsOf(chunk: Batch, start: number, end: number): Batch {
    return sliceBatch(chunk, start, end);
  }

  /** Warms the cache for a reader that is half-way to a chunk. A failure will come again when the chunk is needed. */
  private startLoading(chunk: number): void {
    if (this.context.window === 1 || this.readAhead === chunk) return;
    this.readAhead = chunk;
    const loading = this.loadChunk(chunk);
    if (loading instanceof Promise) loading.catch(() => undefined);
  }

  override skip(rows: number): void {
    this.state = { ...this.state, row: this.state.row + rows };
  }

  override get seeks(): boolean {
    return true;
  }

  override morsels(): readonly number[] {
    return this.chunkSizes();
  }

  override restrict(first: number, end: number): void {
    this.state = { ...this.state, chunk: first, end };
  }

  override progress(): number {
    return this.state.chunk / Math.max(1, this.chunkSizes().length);
  }
}
