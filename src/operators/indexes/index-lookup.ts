import type { KeySearch } from '../../plan/index-access.js';
import { type Eventually, whenReady } from '../../storage/cache.js';
import { deletedBits, emptyBits, hasBit } from '../../storage/delete-vector.js';
import { directoryOf } from '../../storage/indexes/directory.js';
import { readKeys } from '../../storage/indexes/key-files.js';
import { rangesOf } from '../../storage/indexes/key-ranges.js';
import type { Segment } from '../../storage/table.js';
import { batchOf, gatherInts } from '../../vector/batch.js';
import { type Chunk, Scan } from '../scan.js';
import { withinBounds } from './kept-segments.js';

/** Beyond this many, rows are put in order faster by marking them than by sorting. */
const MOST_SORTED = 1024;

function inStoredOrder(segment: Segment, rows: Int32Array): Int32Array {
  if (rows.length <= MOST_SORTED) return rows.sort();
  const marks = emptyBits(segment);
  for (const row of rows) marks[row >> 3] |= 1 << (row & 7);
  for (let row = 0, at = 0; at < rows.length; row++) if (hasBit(marks, row)) rows[at++] = row;
  return rows;
}

/** A scan of only the rows with certain keys. It keeps the table's order, and so holds one segment at a time. */
export class IndexLookup extends Scan {
  protected override readonly sizesAreExact = false;
  private readonly search = this.node.search as KeySearch;
  private readonly ranges = rangesOf(this.search);

  protected override choose(): readonly Segment[] {
    const { table } = this;
    const found = this.ranges.places(directoryOf(table, this.search.index)).sort((a, b) => a - b);
    return withinBounds(this.node, this.context.snapshot, found).map((place) => table.segments[place]);
  }

  protected override sizesOf(segments: readonly Segment[]): number[] {
    return segments.map(() => Math.ceil(this.search.rows / segments.length));
  }

  override get seeks(): boolean {
    return false;
  }

  /** Few of the segments may have rows, so the size of them all says little of what passes through the cache. */
  protected override get keepsColumns(): boolean {
    return true;
  }

  protected override loadChunk(chunk: number): Eventually<Chunk> {
    const segment = this.pruned.segments[chunk];
    return whenReady(readKeys(this.context, this.table, this.search.index, segment), (sorted) => {
      const deleted = deletedBits(segment);
      const rows = inStoredOrder(segment, gatherInts(sorted.rows, this.ranges.ranks(sorted)));
      const live = deleted ? rows.filter((row) => !hasBit(deleted, row)) : rows;
      if (live.length === 0) return batchOf([], 0);
      return whenReady(this.readColumns(segment), (columns) => ({ ...batchOf(columns, live.length), live }));
    });
  }
}
