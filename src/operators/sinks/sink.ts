import { type Batch, batchOf, leadingRows } from '../../vector/batch.js';
import { concatBatches, withOwnText } from '../../vector/column-builder.js';
import type { TextEntries } from '../../vector/text-entries.js';

/** Gathers one task's rows into a run. */
export interface Sink {
  /** Returns how many of the batch's leading rows it took: at least one. */
  add(batch: Batch): number;
  readonly isFull: boolean;
  /** The run in key order. Needs an earlier `add`. */
  finish(): Batch;
}

/** Keeps every row, up to `maxBytes`. */
export class RowBuffer implements Sink {
  protected batches: Batch[] = [];
  private bytes = 0;
  isFull = false;
  /** The text that the batches from `firstSharing` on keep alive, of which they may use very little. */
  private shared = new Set<TextEntries>();
  private sharedBytes = 0;
  private firstSharing = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly arrange: (rows: Batch) => Batch,
  ) {}

  add(batch: Batch): number {
    const { rows, bytes } = leadingRows(batch, this.maxBytes - this.bytes);
    this.keep(rows, bytes);
    this.isFull = rows.length < batch.length || this.bytes >= this.maxBytes;
    return rows.length;
  }

  protected keep(rows: Batch, bytes: number): void {
    this.batches.push(rows);
    this.bytes += bytes;
    for (const column of rows.columns) {
      if (column.form !== 'text' || this.shared.has(column.entries)) continue;
      this.shared.add(column.entries);
      this.sharedBytes += column.entries.bytes.length;
    }
    if (this.sharedBytes <= this.maxBytes * 2) return;
    for (let at = this.firstSharing; at < this.batches.length; at++) {
      const { columns, length } = this.batches[at];
      this.batches[at] = batchOf(columns.map(withOwnText), length);
    }
    this.stopSharing();
  }

  private stopSharing(): void {
    [this.shared, this.sharedBytes, this.firstSharing] = [new Set(), 0, this.batches.length];
  }

  /** Leaves the buffer empty. */
  finish(): Batch {
    const rows = concatBatches(this.batches);
    [this.batches, this.bytes] = [[], 0];
    this.stopSharing();
    return this.arrange(rows);
  }
}
