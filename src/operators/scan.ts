import type { ScanNode } from '../plan/physical.js';
import { chooseSegments } from '../plan/pruning/choose-segments.js';
import { all, type Eventually, whenReady } from '../storage/cache.js';
import { livePositions } from '../storage/delete-vector.js';
import { withLeafColumn } from '../storage/partitions/leaf-column.js';
import { withRowIds } from '../storage/row-ids.js';
import { readColumn } from '../storage/segment-reader.js';
import { requireTable } from '../storage/snapshot.js';
import { liveRows, type Segment, type Table } from '../storage/table.js';
import { asNumber, TYPES } from '../types/sql-type.js';
import { type Batch, batchOf, gatherBatch, sliceColumn } from '../vector/batch.js';
import { rowNumbers } from '../vector/column.js';
import { type ChunkPosition, ChunkSource, START } from './chunk-source.js';
import type { Sieve } from './sieve.js';

type KeyRange = Pick<Sieve, 'least' | 'greatest'>;

interface Pruned {
  readonly segments: readonly Segment[];
  readonly sizes: readonly number[];
  /** Of all that the scan reads. */
  readonly bytes: number;
}

/** Its columns have the deleted rows too, and `live` has the positions of the others. */
interface Chunk extends Batch {
  readonly live?: Int32Array;
}

/** A node belongs to one snapshot, so its segments are worked out once. */
const prunedByNode = new WeakMap<ScanNode, Pruned>();

/** Reads some columns of the segments that its bounds do not rule out. Each segment is a chunk. */
export class Scan extends ChunkSource<ScanNode, ChunkPosition> {
  state = START;
  protected readonly sizesAreExact = true;
  private readonly keyRanges: { readonly position: number; readonly keys: KeyRange }[] = [];

  protected get table(): Table {
    const table = requireTable(this.context.snapshot, this.node.table);
    if (this.node.leafColumn) return withLeafColumn(table);
    return this.node.rowIds ? withRowIds(table) : table;
  }

  protected get pruned(): Pruned {
    const { node } = this;
    let pruned = prunedByNode.get(node);
    if (!pruned) {
      const chosen = chooseSegments(this.table, node.bounds);
      const segments = node.backward ? chosen.toReversed() : chosen;
      const ranges = segments.flatMap(({ columns }) =>
        node.columns.flatMap((position) => Object.values(columns[position].buffers)),
      );
      const bytes = ranges.reduce((sum, [, length]) => sum + length, 0);
      prunedByNode.set(node, (pruned = { segments, sizes: segments.map(liveRows), bytes }));
    }
    return pruned;
  }

  /** For EXPLAIN: how many segments the table has, and the chunks that neither bounds nor joins rule out. */
  get coverage(): { readonly segments: number; readonly chunks: readonly number[] } {
    const segments = this.table.segments.length;
    return { segments, chunks: [...this.pruned.segments.keys()].filter((chunk) => !this.isIdle(chunk)) };
  }

  /** Passes over the segments that have no value of a column in the range of a join's keys. */
  keepWithin(position: number, keys: KeyRange): void {
    this.keyRanges.push({ position, keys });
  }

  protected override isIdle(chunk: number): boolean {
    return this.keyRanges.some(({ position, keys }) => {
      const { min, max } = this.pruned.segments[chunk].columns[this.node.columns[position]];
      const type = TYPES[this.node.types[position]];
      const [least, greatest] = [min, max].map((text) => (text === undefined ? NaN : asNumber(type.parse(text))));
      return (greatest ?? NaN) < keys.least || (least ?? NaN) > keys.greatest;
    });
  }

  protected chunkSizes(): readonly number[] {
    return this.pruned.sizes;
  }

  protected override rowsOf(chunk: Chunk, start: number, end: number): Batch {
    const { backward } = this.node;
    if (!backward && !chunk.live) return super.rowsOf(chunk, start, end);
    const live = chunk.live ?? rowNumbers(chunk.length);
    const rows = backward
      ? live.subarray(chunk.length - end, chunk.length - start).toReversed()
      : live.subarray(start, end);
    if (backward || rows[rows.length - 1] - rows[0] >= rows.length) return gatherBatch(chunk, rows);
    const columns = chunk.columns.map((column) => sliceColumn(column, rows[0], rows[0] + rows.length));
    return batchOf(columns, rows.length);
  }

  protected loadChunk(chunk: number): Eventually<Chunk> {
    const { blobs, cache } = this.context;
    // Later queries can use what a task read, unless the scan is so large that it would only empty the cache.
    const keep = !this.isInTask || this.pruned.bytes <= cache.maxBytes;
    const segment = this.pruned.segments[chunk];
    const columns = all(this.node.columns.map((position) => readColumn(blobs, cache, segment, position, keep)));
    if (!segment.deleted) return whenReady(columns, (loaded) => batchOf(loaded, segment.rows));
    const findLive = () => Promise.resolve({ value: livePositions(segment), bytes: segment.rows * 4 });
    const key = `live/${segment.rows}/${segment.deleted.rows}`;
    return whenReady(columns, (loaded) =>
      whenReady(cache.obtain(key, findLive, keep), (live) => ({ ...batchOf(loaded, live.length), live })),
    );
  }
}
