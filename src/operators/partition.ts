import type { PartitionNode } from '../plan/physical.js';
import type { Eventually } from '../storage/cache.js';
import { type Batch, batchOf, emptyBatch, gatherBatch, pickColumns } from '../vector/batch.js';
import { intColumn, rowNumbers } from '../vector/column.js';
import { hashesByValue, hashRows, hashWholes } from '../vector/hash.js';
import { Breaker, type Layout, WAITING } from './breaker.js';
import { JoinTable } from './join-table.js';
import { RowBuffer, type Sink } from './sinks/sink.js';
import {
  estimatedRows,
  hashesOf,
  type HashRange,
  hashRanges,
  NULL_KEY,
  readRange,
  sortByHash,
  splitRange,
} from './spills/hash-ranges.js';
import type { RunIndex } from './spills/run-index.js';
import type { Pause, Step } from './step.js';

interface PartitionLayout extends Layout {
  /** One for each chunk. Only the chunks of a single, very common hash share a range. */
  readonly slices: readonly HashRange[];
  readonly highs: readonly number[];
}

/**
 * One side of a join, with the hash of its keys added. Until `fill` is called, rows pass straight through. After that
 * they are spilled and come back in hash order, in chunks that each fit in a hash table.
 */
export class Partition extends Breaker<PartitionNode, PartitionLayout> {
  state = WAITING;
  protected readonly sizesAreExact = false;
  protected readonly reduces = false;

  private get passesThrough(): boolean {
    return this.state.phase === 'waiting';
  }

  /** Whether a hash below `FIRST_MIXED` stands for just one key. */
  readonly hashesByValue = hashesByValue(
    this.node.keys.map((key) => this.node.types[key]),
    this.context.budgets.hashBits,
  );

  /** Undefined once all rows are spilled. */
  fill(): Pause | undefined {
    return super.prepare();
  }

  /** Once filled. */
  get slices(): Pick<PartitionLayout, 'slices' | 'highs'> {
    return this.layout;
  }

  /** Once filled. */
  table(slice: number): Eventually<JoinTable> {
    if (this.layout.slices.length === 0) return new JoinTable(emptyBatch(this.node.types));
    return this.context.cache.obtain(this.cacheKey(`table ${slice}`), async () => {
      const value = new JoinTable(await this.fetchChunk(slice));
      return { value, bytes: value.bytes };
    });
  }

  private withHashes(batch: Batch): Batch {
    const keys = pickColumns(batch, this.node.keys).columns;
    const hashes = this.hashesByValue
      ? hashWholes(keys[0])
      : hashRows(keys, batch.length, this.context.budgets.hashBits);
    for (const key of this.node.keys) {
      const { nulls } = batch.columns[key];
      if (!nulls || this.node.nullSafe.includes(key)) continue;
      for (let row = 0; row < hashes.length; row++) hashes[row] |= nulls[row] * NULL_KEY;
    }
    return batchOf([...batch.columns, intColumn(hashes)], batch.length);
  }

  override next(): Step {
    if (!this.passesThrough) return super.next();
    const step = this.inputs[0].peek();
    if (step.kind !== 'batch') return step;
    this.inputs[0].take(step.length);
    return this.withHashes(step);
  }

  override skip(rows: number): void {
    if (this.passesThrough) this.inputs[0].take(rows);
    else super.skip(rows);
  }

  override prepare(): Pause | undefined {
    return this.passesThrough ? this.inputs[0].operator.prepare() : super.prepare();
  }

  override morsels(): readonly number[] {
    return this.passesThrough ? this.inputs[0].operator.morsels() : super.morsels();
  }

  override restrict(first: number, end: number): void {
    if (this.passesThrough) this.inputs[0].operator.restrict(first, end);
    else super.restrict(first, end);
  }

  override progress(): number {
    return this.passesThrough ? this.inputs[0].operator.progress() : super.progress();
  }

  protected get runKeys(): readonly number[] {
    return [this.node.types.length - 1];
  }

  protected createSink(): Sink {
    return new RowBuffer(this.context.budgets.taskBytes, (input) => {
      const rows = this.withHashes(input);
      const hashes = hashesOf(rows);
      if (this.node.preserved || !hashes.includes(NULL_KEY)) return sortByHash(rows);
      const matchable = rowNumbers(rows.length).filter((row) => hashes[row] !== NULL_KEY);
      return sortByHash(gatherBatch(rows, matchable));
    });
  }

  protected layOut(index: RunIndex): PartitionLayout {
    const { tableBytes } = this.context.budgets;
    const slices = hashRanges(index, tableBytes).flatMap((range) =>
      range.high - range.low === 1 ? splitRange(index, range, tableBytes) : [range],
    );
    const sizes = slices.map((slice) => estimatedRows(index, slice));
    return { index, slices, sizes, highs: slices.map((slice) => slice.high) };
  }

  protected chunkCost({ index, slices }: PartitionLayout, chunk: number): number {
    return index.bytesOf(slices[chunk].blocks);
  }

  protected async computeChunk({ index, slices }: PartitionLayout, chunk: number): Promise<Batch> {
    if (slices[chunk].blocks.length === 0) return emptyBatch(this.node.types);
    return readRange(index, this.context.spills, slices[chunk], true);
  }
}
