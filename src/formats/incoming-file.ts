import type { BlobStore } from '../storage/blob-store.js';
import type { TableColumn } from '../storage/table.js';
import { DogearError, quoted } from '../types/errors.js';
import type { SqlType } from '../types/sql-type.js';
import type { Batch } from '../vector/batch.js';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** How a file is written, where the file itself does not say. Named as users give them. */
export interface ReadOptions {
  readonly delimiter?: string;
  /** The line of the header, from 1. With 0 there is none. */
  readonly header_row?: number;
  readonly date_order?: DateOrder;
  readonly decimal_mark?: '.' | ',';
  /** Cells that stand for NULL, besides the empty one. */
  readonly null_text?: readonly string[];
  readonly encoding?: string;
}

/** What a reader is given. */
export interface Upload {
  /** Can be read once, and must be read to the end. */
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly options: ReadOptions;
  readonly blobs: BlobStore;
  /** For the reader's scratch blobs. It is removed when the load ends. */
  readonly folder: string;
}

/** Where in a file something is. A text file has lines; any other has only rows. Each counts from 1. */
export interface Place {
  readonly line?: number;
  readonly row?: number;
  readonly column?: number;
}

export interface FileRows {
  /** Has the file's columns, in the file's order. */
  readonly batch: Batch;
  placeOf(row: number, column: number): Place;
}

/** A file of any format that has arrived whole. */
export interface IncomingFile {
  /** Named as the file names them, with the types that it declares or that keep every value. */
  readonly columns: readonly TableColumn[];
  /** Tells the user of anything that was passed over. Read after `rows`. */
  readonly notes?: readonly string[];
  /** Where a column is named. */
  placeOfName?(column: number): Place;
  /** The rows with one type for each of `columns`. A load that loses a race asks again. */
  rows(types: readonly SqlType[]): AsyncIterable<FileRows>;
}

export type FileReader = (upload: Upload) => Promise<IncomingFile>;

export function fileError(message: string, place: Place = {}, sqlstate?: string): DogearError {
  const { line, column } = place;
  const parts = (['line', 'row', 'column'] as const).flatMap((part) => (place[part] ? `${part} ${place[part]}` : []));
  const detail = parts.length > 0 ? `${parts.join(', ')}: ${message}` : message;
  return new DogearError('bad_file', detail, { line, column, sqlstate });
}

/** Places an error that a value raised. */
export function valueError({ message, details }: DogearError, place: Place, columnName: string): DogearError {
  return fileError(`${message} (column ${quoted(columnName)})`, place, details.sqlstate);
}
