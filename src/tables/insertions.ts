import { RowBuffer } from '../operators/sinks/sink.js';
import { definitionOf, type Segment, type Table } from '../storage/table.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import type { Draft } from './draft.js';
import { SEGMENT_BYTES, type WriteEnvironment } from './environment.js';
import { writeRowsOnThread } from './write-rows-task.js';

/** Turns rows into segments, in their order, with each worker thread writing one at a time. */
export class Insertions {
  private readonly written: Segment[] = [];
  private readonly writing: Promise<readonly Segment[]>[] = [];
  private readonly buffer = new RowBuffer(SEGMENT_BYTES, (rows) => rows);
  private buffered = 0;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly draft: Draft,
    private readonly table: Table,
  ) {}

  async add(rows: Batch): Promise<void> {
    const { segmentRows, budgets } = this.environment;
    for (let start = 0; start < rows.length;) {
      const taken = this.buffer.add(sliceBatch(rows, start, start + segmentRows - this.buffered));
      start += taken;
      this.buffered += taken;
      if (this.buffered === segmentRows || this.buffer.isFull) this.flush();
      await this.waitUntil(budgets.threads);
    }
  }

  adopt(segments: readonly Segment[]): void {
    this.draft.own(segments);
    this.writing.push(Promise.resolve(segments));
  }

  /** The segments of all that came since the last call. */
  async take(): Promise<Segment[]> {
    this.flush();
    await this.waitUntil(0);
    return this.written.splice(0);
  }

  private flush(): void {
    if (this.buffered === 0) return;
    this.buffered = 0;
    const segments = writeRowsOnThread(this.environment, definitionOf(this.table), this.buffer.finish());
    this.draft.ownWhenWritten(segments);
    this.writing.push(segments);
  }

  private async waitUntil(writing: number): Promise<void> {
    for (const segments of this.writing.splice(0, this.writing.length - writing))
      for (const segment of await segments) this.written.push(segment);
  }
}
