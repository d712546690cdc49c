import { readCopyTextPiece } from '../formats/copy-text.js';
import { readCsvPiece, surveyCsvPiece } from '../formats/csv/csv-piece.js';
import { readCsv, readRawCsv, readTsv } from '../formats/csv/read-csv.js';
import type { FileReader, Job, PieceReader } from '../formats/incoming-file.js';
import {
  readStagedPiece,
  rehearseStagedPiece,
  stagedReader,
  surveyStagedFile,
} from '../formats/staged/staged-reader.js';

/** The formats that can be loaded. */
export const FILE_READERS = {
  csv: readCsv,
  'csv-raw': readRawCsv,
  tsv: readTsv,
  json: stagedReader('json'),
  ndjson: stagedReader('ndjson'),
  parquet: stagedReader('parquet'),
  arrow: stagedReader('arrow'),
} as const satisfies Record<string, FileReader>;

export type LoadFormat = keyof typeof FILE_READERS;

/** The media types of each format. */
export const MEDIA_TYPES: Readonly<Record<LoadFormat, readonly string[]>> = {
  csv: ['text/csv', 'application/csv'],
  'csv-raw': [],
  tsv: ['text/tab-separated-values'],
  json: ['application/json'],
  ndjson: ['application/x-ndjson', 'application/ndjson', 'application/jsonl', 'application/x-jsonlines'],
  parquet: ['application/vnd.apache.parquet', 'application/x-parquet'],
  arrow: ['application/vnd.apache.arrow.file', 'application/vnd.apache.arrow.stream'],
};

export const LOAD_FORMATS = Object.keys(MEDIA_TYPES) as readonly LoadFormat[];

/** By the `kind` of piece. */
export const PIECE_READERS: Readonly<Record<string, PieceReader<never>>> = {
  csv: readCsvPiece,
  'copy-text': readCopyTextPiece,
  staged: readStagedPiece,
};

/** What readers may ask of a worker thread, which finds each by its place here. */
export const READER_JOBS: readonly Job<never, unknown>[] = [surveyCsvPiece, surveyStagedFile, rehearseStagedPiece];
