import { all, type Eventually, whenReady } from '../../storage/cache.js';
import { deletedBits, hasBit } from '../../storage/delete-vector.js';
import type { Index } from '../../storage/indexes/definition.js';
import { readKeys, type SortedKeys, type Stores } from '../../storage/indexes/key-files.js';
import { readColumn } from '../../storage/segment-reader.js';
import type { Segment, Table } from '../../storage/table.js';
import type { Column } from '../../vector/column.js';
import { Blocked } from '../step.js';

/** What an operator reads of a table through an index. */
export interface Reading {
  readonly stores: Stores;
  readonly table: Table;
  readonly index: Index;
  readonly columns: readonly number[];
}

/** A segment that an operator is using. It holds what has been loaded, so that the cache cannot drop that meanwhile. */
export class OpenSegment {
  readonly segment: Segment;
  private readonly deleted: Uint8Array | undefined;
  private heldKeys: SortedKeys | undefined;
  private heldColumns: readonly Column[] | undefined;

  constructor(
    private readonly reading: Reading,
    readonly place: number,
  ) {
    this.segment = reading.table.segments[place];
    this.deleted = deletedBits(this.segment);
  }

  /** Once loaded. */
  get sorted(): SortedKeys {
    return this.heldKeys as SortedKeys;
  }

  get columns(): readonly Column[] {
    return this.heldColumns as Column[];
  }

  isLive(row: number): boolean {
    return !this.deleted || !hasBit(this.deleted, row);
  }

  loadKeys(): Eventually<unknown> {
    const { stores, table, index } = this.reading;
    return this.heldKeys ?? whenReady(readKeys(stores, table, index, this.segment), (keys) => (this.heldKeys = keys));
  }

  loadColumns(): Eventually<unknown> {
    if (this.heldColumns) return this.heldColumns;
    const { stores, columns } = this.reading;
    const loading = columns.map((position) => readColumn(stores.blobs, stores.cache, this.segment, position, true));
    return whenReady(all(loading), (loaded) => (this.heldColumns = loaded));
  }
}

const READS_AT_ONCE = 16;

/** Undefined if all the segments have it. Otherwise some are loading it. */
export function load(segments: Iterable<OpenSegment>, part: 'loadKeys' | 'loadColumns'): Blocked | undefined {
  const reads: Promise<unknown>[] = [];
  for (const segment of segments) {
    const read = segment[part]();
    if (read instanceof Promise && reads.push(read) === READS_AT_ONCE) break;
  }
  return reads.length > 0 ? new Blocked(Promise.all(reads)) : undefined;
}

/** One column of each segment. */
export function columnsAt(segments: readonly OpenSegment[], position: number): Column[] {
  return segments.map(({ columns }) => columns[position]);
}
