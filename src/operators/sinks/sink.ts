import { type Batch, leadingRows } from '../../vector/batch.js';
import { concatBatches } from '../../vector/column-builder.js';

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
  protected bytes = 0;
  isFull = false;

  constructor(
    private readonly maxBytes: number,
    protected readonly arrange: (rows: Batch) => Batch,
  ) {}

  add(batch: Batch): number {
    const { rows, bytes } = leadingRows(batch, this.maxBytes - this.bytes);
    this.batches.push(rows);
    this.bytes += bytes;
    this.isFull = rows.length < batch.length || this.bytes >= this.maxBytes;
    return rows.length;
  }

  finish(): Batch {
    const rows = concatBatches(this.batches);
    this.batches = [];
    return this.arrange(rows);
  }
}
