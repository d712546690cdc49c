import type { Page } from '../../src/cursors/cursors.js';
import type { RowConsumer } from '../../src/cursors/reader.js';
import { ByteSink } from '../../src/formats/byte-sink.js';
import type { ResultFormat } from '../../src/formats/result-format.js';
import { LIMITS } from '../../src/types/limits.js';
import type { Batch } from '../../src/vector/batch.js';

/** The bytes of one page. */
export class PageBody implements RowConsumer {
  readonly sink = new ByteSink();

  constructor(
    private readonly format: ResultFormat,
    withOpening: boolean,
  ) {
    if (withOpening) this.sink.write(format.opening);
  }

  write(batch: Batch): number {
    return this.format.rows.write(batch, this.sink, LIMITS.pageBytes);
  }

  get isFull(): boolean {
    return this.sink.length >= LIMITS.pageBytes;
  }

  /** Ends a JSON page with the fields that follow `data`. */
  closeDocument(page: Page<PageBody>): void {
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
