import { mergeKind } from '../functions/accumulators/accumulator.js';
import type { AggregateNode } from '../plan/physical.js';
import type { Batch } from '../vector/batch.js';
import { Breaker, type Layout, WAITING } from './breaker.js';
import { GroupSink } from './sinks/group-sink.js';
import type { Sink } from './sinks/sink.js';
import { estimatedRows, hashesOf, type HashRange, hashRanges, readRange, splitRange } from './spills/hash-ranges.js';
import type { RunIndex } from './spills/run-index.js';

interface AggregateLayout extends Layout {
  readonly ranges: readonly HashRange[];
}

/** GROUP BY, and with no aggregates DISTINCT. Each chunk merges the tasks' groups in one range of hashes. */
export class Aggregate extends Breaker<AggregateNode, AggregateLayout> {
  state = WAITING;
  protected readonly sizesAreExact = false;
  protected readonly reduces = true;

  protected get runKeys(): readonly number[] {
    return [this.node.types.length];
  }

  protected createSink(): Sink {
    const { hashBits, taskBytes } = this.context.budgets;
    return new GroupSink(this.node, hashBits, taskBytes);
  }

  protected layOut(index: RunIndex): AggregateLayout {
    const { chunkBytes, blockBytes } = this.context.budgets;
    if (this.node.keyCount === 0) {
      return { index, ranges: [{ low: 0, high: 1, blocks: Array.from(index.runs.keys()) }], sizes: [1] };
    }
    const bytes = Math.min(Math.max(chunkBytes, index.runCount * blockBytes * 2), chunkBytes * 8);
    const ranges = hashRanges(index, bytes).filter((range) => range.blocks.length > 0);
    return { index, ranges, sizes: ranges.map((range) => estimatedRows(index, range)) };
  }

  protected chunkCost({ index, ranges }: AggregateLayout, chunk: number): number {
    return index.bytesOf(ranges[chunk].blocks);
  }

  /** Results merge in task order, so a float sum is the same whichever task finished first. */
  protected async computeChunk({ index, ranges }: AggregateLayout, chunk: number): Promise<Batch> {
    const { node } = this;
    const { spills, budgets } = this.context;
    if (index.blockCount === 0) return new GroupSink(node, budgets.hashBits).groups();
    const aggregates = node.aggregates.map(({ kind }, at) => ({ kind: mergeKind(kind), column: node.keyCount + at }));
    const merged = new GroupSink({ ...node, aggregates }, budgets.hashBits);
    for (const part of splitRange(index, ranges[chunk], budgets.chunkBytes)) {
      const rows = await readRange(index, spills, part, false);
      merged.add(rows, hashesOf(rows));
    }
    return merged.groups();
  }
}
