import type { BlobStore } from '../storage/blob-store.js';
import type { TableColumn } from '../storage/table.js';
import { DogearError, type ErrorDetails, quoted } from '../types/errors.js';
import type { SqlType } from '../types/sql-type.js';
import type { Batch } from '../vector/batch.js';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** How a file is written, where the file itself does not say. Named as users give them. */
export interface ReadOptions {
  readonly delimiter?: string;
  /** With `none`, a quote is a character like any other. */
  readonly quotes?: 'double' | 'none';
  /** The line of the header, from 1. With 0 there is none. */
  readonly header_row?: number;
  readonly date_order?: DateOrder;
  readonly decimal_mark?: '.' | ',';
  /** Cells that stand for NULL, besides the empty one. */
  readonly null_text?: readonly string[];
  readonly encoding?: string;
  readonly empty_rows?: 'skip' | 'keep';
  /** The member of a JSON object that holds the rows. */
  readonly rows_key?: string;
  readonly nanoseconds?: 'refuse' | 'truncate';
}

/** The options that no other format can follow. */
export const CSV_OPTIONS = [
  'delimiter',
  'quotes',
  'header_row',
  'date_order',
  'decimal_mark',
  'null_text',
  'encoding',
  'empty_rows',
] as const;

/** A part of a file that any thread can read by itself. It is plain data, and its `kind` names its reader. */
export interface Piece {
  readonly kind: string;
  /** So small that it is read faster than it is sent to another thread. */
  readonly isLight?: boolean;
}

/** Gives a piece's rows with one type for each of the file's columns. A load that loses a race asks again. */
export type PieceReader<P extends Piece> = (
  blobs: BlobStore,
  piece: P,
  types: readonly SqlType[],
) => AsyncIterable<FileRows>;

/** A reader's work for another thread. Its input and output are plain data. */
export type Job<Input, Output> = (blobs: BlobStore, input: Input) => Promise<Output>;

/** What a job found in a piece, and the piece's rows, which it has at hand. */
export interface Surveyed<Findings> {
  readonly findings: Findings;
  readonly rows: (types: readonly SqlType[]) => FileRows | AsyncIterable<FileRows>;
  /** Called once the rows are no longer in use. */
  readonly release?: () => void;
}

/** What the file will be found to have, if the rest is like the part that has been read. */
export interface Forecast {
  readonly heading: Heading;
  readonly piece: Piece;
}

/** What a reader is given. */
export interface Upload {
  /** Can be read once, and must be read to the end. */
  readonly bytes: AsyncIterable<Uint8Array>;
  readonly options: ReadOptions;
  readonly blobs: BlobStore;
  /** For the reader's scratch blobs. It is removed when the load ends. */
  readonly folder: string;
  /** The best number of rows for a piece. */
  readonly segmentRows: number;
  /** How many jobs to keep in flight. */
  readonly window: number;
  readonly run: <Input, Output>(job: Job<Input, Output>, input: Input) => Promise<Output>;
  /** Runs a job and writes its rows at once. If the forecast comes true, the piece is not read again. */
  readonly survey: <Input, Findings>(
    job: Job<Input, Surveyed<Findings>>,
    input: Input,
    forecast: Forecast,
  ) => Promise<Findings>;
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

export interface Heading {
  /** With the types that the file declares, or that keep every value. */
  readonly columns: readonly TableColumn[];
  /** The names as the file has them, if they are not those of `columns`. */
  readonly writtenNames?: readonly string[];
  /** Where a column is named. */
  readonly placeOfName?: (column: number) => Place;
}

/** A file of any format that has arrived whole. */
export interface IncomingFile extends Heading {
  readonly pieces: readonly Piece[];
  /** Tells the user of anything that was passed over. */
  readonly notes?: readonly string[];
  /** The same for a column read as a type, which is either that of `columns` or one that the user chose. */
  readonly notesOn?: (column: number, type: SqlType, isChosen: boolean) => string[];
}

export type FileReader = (upload: Upload) => Promise<IncomingFile>;

export function fileError(message: string, place: Place = {}, details: ErrorDetails = {}): DogearError {
  const { line, column } = place;
  const parts = (['line', 'row', 'column'] as const).flatMap((part) => (place[part] ? `${part} ${place[part]}` : []));
  const detail = parts.length > 0 ? `${parts.join(', ')}: ${message}` : message;
  return new DogearError('bad_file', detail, { ...details, line, column });
}

/** Places an error that a value raised. */
export function valueError({ message, details }: DogearError, place: Place, columnName: string): DogearError {
  return fileError(`${message} (column ${quoted(columnName)})`, place, details);
}
