import type { ResultColumn } from '../plan/logical.js';
import type { Batch } from '../vector/batch.js';

/** Encodes one part of a file. The same rows in the same batches always give the same bytes. */
export interface PartWriter {
  /** Returns how many of the batch's leading rows it took: at least one. */
  add(batch: Batch): number;
  /** Whether the part has reached the size that it was created with. */
  readonly isFull: boolean;
  /** `bytes` is the caller's to keep or to transfer. `note` is JSON that the footer needs. Needs an earlier `add`. */
  finish(): { readonly bytes: Uint8Array; readonly note?: unknown };
}

export interface WrittenPart {
  /** Where the part starts in the file. */
  readonly offset: number;
  readonly length: number;
  readonly rows: number;
  readonly note?: unknown;
}

/** A file that is a header, parts that were written independently of each other, and a footer, end to end. */
export interface FileFormat {
  readonly extension: string;
  readonly mediaType: string;
  header(columns: readonly ResultColumn[]): Uint8Array;
  /** The part may be written into `room`, if it fits. */
  createPart(columns: readonly ResultColumn[], maxBytes: number, room?: Buffer): PartWriter;
  footer(columns: readonly ResultColumn[], parts: readonly WrittenPart[]): Uint8Array;
}
