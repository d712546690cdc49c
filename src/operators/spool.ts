import type { NodeId, SpoolNode, SpoolScanNode } from '../plan/physical.js';
import { type Batch, pickColumns, sliceBatch } from '../vector/batch.js';
import { Breaker, type Layout, WAITING } from './breaker.js';
import { RowBuffer, type Sink } from './sinks/sink.js';
import type { RunIndex } from './spills/run-index.js';
import type { RowRange } from './spills/sorted-runs.js';

interface SpoolLayout extends Layout {
  readonly chunks: readonly (readonly number[])[];
}

/**
 * Keeps rows in their order, as chunks of known sizes. As a SpoolScan it has no input: it reads the spills of another
 * Spool, once it has been told how many tasks wrote them.
 */
export class Spool extends Breaker<SpoolNode | SpoolScanNode, SpoolLayout> {
  state = WAITING;
  protected readonly sizesAreExact = true;
  protected readonly reduces = false;
  protected readonly runKeys = [];

  protected override get writer(): NodeId {
    return this.node.kind === 'SpoolScan' ? this.node.spool : this.node.id;
  }

  /** Tells a SpoolScan of the spills, if they are the ones that it reads. */
  offer(spool: NodeId, tasks: number): void {
    if (this.node.kind !== 'SpoolScan' || this.node.spool !== spool) return;
    this.state = { ...this.state, phase: 'output', tasks };
  }

  override progress(): number {
    return this.node.kind === 'Spool' ? super.progress() : Number(this.state.phase === 'output');
  }

  protected createSink(): Sink {
    return new RowBuffer(this.context.budgets.taskBytes, (rows) => rows);
  }

  protected layOut(index: RunIndex): SpoolLayout {
    const chunks: number[][] = [];
    for (let block = 0, size = Infinity; block < index.blockCount; size += index.lengths[block++]) {
      if (size >= this.context.budgets.chunkBytes) [chunks[chunks.length], size] = [[], 0];
      chunks[chunks.length - 1].push(block);
    }
    const sizes = chunks.map((blocks) => blocks.reduce((rows, block) => rows + index.rows[block], 0));
    return { index, chunks, sizes };
  }

  protected chunkCost({ index, chunks }: SpoolLayout, chunk: number): number {
    return index.bytesOf(chunks[chunk]);
  }

  /** Any rows of the finished output. */
  async readRows({ start, end }: RowRange): Promise<Batch> {
    const { index } = await this.loadLayout();
    let [block, first] = [0, 0];
    while (first + index.rows[block] <= start) first += index.rows[block++];
    const blocks: number[] = [];
    for (let row = first; row < end; row += index.rows[block++]) blocks.push(block);
    return sliceBatch(await index.read(this.context.spills, blocks), start - first, end - first);
  }

  protected async computeChunk({ index, chunks }: SpoolLayout, chunk: number): Promise<Batch> {
    const rows = await index.read(this.context.spills, chunks[chunk]);
    return this.node.kind === 'SpoolScan' ? pickColumns(rows, this.node.output) : rows;
  }
}
