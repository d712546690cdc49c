import { RowBuffer } from '../operators/sinks/sink.js';
import { emptyBits, encodeRowSet, hasBit } from '../storage/delete-vector.js';
import { ROW_IDS_PER_SEGMENT } from '../storage/row-ids.js';
import { definitionOf, rowCount, type Segment, type Table } from '../storage/table.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import type { Draft } from './draft.js';
import { SEGMENT_BYTES, type WriteEnvironment } from './environment.js';
import { writeRows } from './write-rows.js';

/** The inserts and deletes of one statement or load in one table, which reach the draft together. */
export class PendingChanges {
  private readonly added: Segment[] = [];
  private readonly deleted = new Map<Segment, Uint8Array>();
  private deletesAll = false;
  private readonly buffer = new RowBuffer(SEGMENT_BYTES, (rows) => rows);
  private buffered = 0;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    /** As the draft has it. */
    readonly table: Table,
  ) {}

  /** The rows have every column of the table, in order. */
  async insert(rows: Batch): Promise<void> {
    const { segmentRows } = this.environment;
    for (let start = 0; start < rows.length;) {
      const taken = this.buffer.add(sliceBatch(rows, start, start + segmentRows - this.buffered));
      start += taken;
      this.buffered += taken;
      if (this.buffered === segmentRows || this.buffer.isFull) await this.flush();
    }
  }

  /** Inserts segments that `writeRows` made for this table. */
  adopt(segments: readonly Segment[]): void {
    this.draft.own(segments);
    for (const segment of segments) this.added.push(segment);
  }

  /** The ids are those of live rows in `withRowIds(table)`. Returns the places of those that were not given before. */
  delete(rowIds: Float64Array): Int32Array {
    const fresh = new Int32Array(rowIds.length);
    let count = 0;
    let bits: Uint8Array = new Uint8Array(0);
    for (let at = 0, current = -1; at < rowIds.length; at++) {
      const place = Math.floor(rowIds[at] / ROW_IDS_PER_SEGMENT);
      if (place !== current) bits = this.deletedIn(this.table.segments[(current = place)]);
      const row = rowIds[at] - place * ROW_IDS_PER_SEGMENT;
      if (!hasBit(bits, row)) fresh[count++] = at;
      bits[row >> 3] |= 1 << (row & 7);
    }
    return fresh.subarray(0, count);
  }

  private deletedIn(segment: Segment): Uint8Array {
    let bits = this.deleted.get(segment);
    if (!bits) this.deleted.set(segment, (bits = emptyBits(segment)));
    return bits;
  }

  /** Deletes the rows that the table had before these changes. */
  deleteAll(): void {
    this.deletesAll = true;
  }

  private async flush(): Promise<void> {
    if (this.buffered === 0) return;
    this.buffered = 0;
    const { runtime, segmentRows } = this.environment;
    this.adopt(await writeRows(runtime, definitionOf(this.table), this.buffer.finish(), segmentRows));
  }

  /** Returns how many rows were inserted. */
  async apply(): Promise<number> {
    await this.flush();
    const { added, table } = this;
    const removed = this.deletesAll ? table.segments.map(({ id }) => id) : [];
    const deleted = [...this.deleted].map(([{ id }, bits]) => [id, encodeRowSet(bits)] as const);
    if (this.deletesAll) this.draft.table(table.name, 'rows');
    if (added.length + removed.length + deleted.length > 0)
      this.draft.apply({ kind: 'rows', name: table.name, added, removed, deleted: Object.fromEntries(deleted) });
    return rowCount({ segments: added });
  }
}
