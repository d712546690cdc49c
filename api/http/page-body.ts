import type { Page } from '../../src/cursors/cursors.js';
import type { RowConsumer } from '../../src/cursors/reader.js';
import { END_OF_STREAM, schemaMessage } from '../../src/formats/arrow/messages.js';
import { RecordBatchWriter } from '../../src/formats/arrow/record-batch.js';
import { ByteSink } from '../../src/formats/byte-sink.js';
import { type FormatOptions, type ResultFormat, resultFormat } from '../../src/formats/result-format.js';
import type { ResultColumn } from '../../src/plan/logical.js';
import { LIMITS } from '../../src/types/limits.js';
import type { Batch } from '../../src/vector/batch.js';
import type { Ticket } from './admission.js';
import type { PageOptions } from './page-options.js';

/** The bytes of one page. */
export interface PageBody extends RowConsumer {
  readonly sink: ByteSink;
  /** Completes the bytes in `sink`. In a streamed result, only the last page ends the reply. */
  finish(page: Page<PageBody>, endsReply: boolean): void;
}

class TextBody implements PageBody {
  readonly sink = new ByteSink();

  constructor(
    private readonly format: ResultFormat,
    private readonly isDocument: boolean,
    withOpening: boolean,
    private readonly ticket: Ticket,
  ) {
    if (withOpening) this.sink.write(format.opening);
  }

  write(batch: Batch): number {
    const rows = this.format.rows.write(batch, this.sink, LIMITS.pageBytes);
    this.ticket.holdPage(this.sink.length);
    return rows;
  }

  get isFull(): boolean {
    return this.sink.length >= LIMITS.pageBytes;
  }

  /** Ends a JSON page with the fields that follow `data`. */
  finish(page: Page<PageBody>): void {
    if (!this.isDocument) return;
    const fields = JSON.stringify({
      offset: page.offset,
      has_more: page.next !== null,
      next_cursor: page.next,
      prev_cursor: page.previous,
      snapshot: page.snapshot,
      expires_at: page.expiresAt === null ? null : new Date(page.expiresAt).toISOString(),
      total: page.total,
      progress: page.next !== null && page.rows === 0 ? page.progress : undefined,
    });
    // The last row's comma.
    if (page.rows > 0) this.sink.length--;
    this.sink.write(`],${fields.slice(1)}`);
  }
}

/** A page's rows are one record batch of an Arrow IPC stream. */
class ArrowBody implements PageBody {
  readonly sink = new ByteSink();
  private readonly writer: RecordBatchWriter;

  constructor(
    columns: readonly ResultColumn[],
    withOpening: boolean,
    private readonly ticket: Ticket,
  ) {
    if (withOpening) this.append(schemaMessage(columns));
    this.writer = new RecordBatchWriter(columns, LIMITS.pageBytes - this.sink.length);
  }

  write(batch: Batch): number {
    const rows = this.writer.add(batch);
    // The values are held once as they are collected, and again in the sink.
    this.ticket.holdPage(this.writer.bytes * 2);
    return rows;
  }

  get isFull(): boolean {
    return this.writer.isFull;
  }

  finish({ rows }: Page<PageBody>, endsReply: boolean): void {
    if (rows > 0) this.writer.write((length) => this.extend(length).fill(0));
    if (endsReply) this.append(END_OF_STREAM);
  }

  private extend(length: number): Uint8Array {
    const { sink } = this;
    sink.reserve(length + END_OF_STREAM.length);
    return sink.bytes.subarray(sink.length, (sink.length += length));
  }

  private append(bytes: Uint8Array): void {
    this.extend(bytes.length).set(bytes);
  }
}

export function createPageBody(
  columns: readonly ResultColumn[],
  options: PageOptions,
  withOpening: boolean,
  ticket: Ticket,
): PageBody {
  if (options.format === 'arrow') return new ArrowBody(columns, withOpening, ticket);
  return new TextBody(resultFormat(columns, options as FormatOptions), options.format === 'json', withOpening, ticket);
}
