import type { ScanNode, TableReference } from '../plan/physical.js';
import { chooseSegments } from '../plan/pruning/choose-segments.js';
import { leavesOfScan } from '../plan/pruning/scan-leaves.js';
import { all, type Eventually, whenReady } from '../storage/cache.js';
import { livePositions } from '../storage/delete-vector.js';
import { withLeafColumn } from '../storage/partitions/leaf-column.js';
import { withRowIds } from '../storage/row-ids.js';
import { readColumn, storedBytes } from '../storage/segment-reader.js';
import { requireTable, type Snapshot } from '../storage/snapshot.js';
import { liveRows, type Segment, type Table } from '../storage/table.js';
import { asNumber, TYPES } from '../types/sql-type.js';
import { type Batch, batchOf, gatherBatch, sliceColumn } from '../vector/batch.js';
import { type Column, rowNumbers } from '../vector/column.js';
import { type ChunkPosition, ChunkSource, START } from './chunk-source.js';
import type { Sieve } from './sieve.js';

type KeyRange = Pick<Sieve, 'least' | 'greatest'>;

interface Pruned {
  readonly segments: readonly Segment[];
  readonly sizes: readonly number[];
  /** Of all that the scan reads. */
  bytes?: number;
}

/** Its columns have the deleted rows too, and `live` has the positions of the others. */
export interface Chunk extends Batch {
  readonly live?: Int32Array;
}

export function tableOf(snapshot: Snapshot, { table: name, rowIds, leafColumn }: TableReference): Table {
  const table = requireTable(snapshot, name);
  if (leafColumn) return withLeafColumn(table);
  return rowIds ? withRowIds(table) : table;
}

/** A node belongs to one snapshot, so its segments are worked out once. */
const prunedByNode = new WeakMap<ScanNode, Pruned>();

/** Reads some columns of the segments that its bounds do not rule out. Each segment is a chunk. */
export class Scan extends ChunkSource<ScanNode, ChunkPosition> {
  state = START;
  protected readonly sizesAreExact: boolean = true;
  private readonly keyRanges: { readonly position: number; readonly keys: KeyRange }[] = [];
  private knownCovered: readonly Segment[] | undefined;

  protected get table(): Table {
    return tableOf(this.context.snapshot, this.node);
  }

  /** The places of the leaf partitions that it reads, in all groups. */
  protected get leaves(): readonly number[] | undefined {
    return leavesOfScan(this.node, this.context.snapshot);
  }

  /** In the order of the table. */
  protected choose(): readonly Segment[] {
    return chooseSegments(this.table, this.node.bounds, this.node.within?.leaves ?? this.leaves);
  }

  protected sizesOf(segments: readonly Segment[]): number[] {
    return segments.map(liveRows);
  }

  protected get pruned(): Pruned {
    const { node } = this;
    let pruned = prunedByNode.get(node);
    if (!pruned) {
      const segments = node.backward ? this.choose().toReversed() : this.choose();
      prunedByNode.set(node, (pruned = { segments, sizes: this.sizesOf(segments) }));
    }
    return pruned;
  }

  /** Later queries can use what a task read, unless the scan is so large that it would only empty the cache. */
  protected get keepsColumns(): boolean {
    if (!this.isInTask) return true;
    const { pruned, node } = this;
    pruned.bytes ??= node.columns.reduce((sum, position) => sum + storedBytes(pruned.segments, position), 0);
    return pruned.bytes * (node.within?.groups ?? 1) <= this.context.cache.maxBytes;
  }

  protected readColumns(segment: Segment): Eventually<Column[]> {
    const { blobs, cache } = this.context;
    return all(this.node.columns.map((position) => readColumn(blobs, cache, segment, position, this.keepsColumns)));
  }

  /** The segments of all groups of partitions. */
  private get covered(): readonly Segment[] {
    return (this.knownCovered ??= this.node.within
      ? chooseSegments(this.table, this.node.bounds, this.leaves)
      : this.pruned.segments);
  }

  /** For EXPLAIN: how many segments the table has, and the chunks that neither bounds nor joins rule out. */
  get coverage(): { readonly segments: number; readonly chunks: readonly number[] } {
    const chunks = [...this.covered.keys()].filter((chunk) => this.node.within !== undefined || !this.isIdle(chunk));
    return { segments: this.table.segments.length, chunks };
  }

  /** The present chunk, as `coverage` numbers it. */
  get coveredChunk(): number {
    return this.covered.indexOf(this.pruned.segments[this.state.chunk]);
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
    const { cache } = this.context;
    const segment = this.pruned.segments[chunk];
    const columns = this.readColumns(segment);
    if (!segment.deleted) return whenReady(columns, (loaded) => batchOf(loaded, segment.rows));
    const findLive = () => Promise.resolve({ value: livePositions(segment), bytes: liveRows(segment) * 4 });
    const key = `live/${segment.rows}/${segment.deleted.rows}`;
    return whenReady(columns, (loaded) =>
      whenReady(cache.obtain(key, findLive, this.keepsColumns), (live) => ({ ...batchOf(loaded, live.length), live })),
    );
  }
}
