import { RowError } from '../../expressions/row-error.js';
import type { TableColumn } from '../../storage/table.js';
import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { batchOf } from '../../vector/batch.js';
import { fileError, type FileRows, valueError } from '../incoming-file.js';
import type { StagedBytes } from '../staged/staged-bytes.js';
import { megabytes, type Part, type Source, type StagedFormat } from '../staged/staged-format.js';
import { Cells } from './cells.js';
import { closeEnvelope, type Envelope, openEnvelope } from './envelope.js';
import { typeFor, TypeSurvey } from './infer-types.js';
import { RowScanner } from './row-scanner.js';
import { Cut, END, JsonScanner, type Position } from './scanner.js';

// JSON is scanned twice. The first scan checks it and finds its columns, their types, and where rows can be cut apart.

interface Rows extends Part {
  readonly start: Position;
  readonly length: number;
}

interface Plan {
  readonly inArray: boolean;
  readonly keys: readonly string[];
}

interface Progress {
  readonly envelope: Envelope;
  readonly position: Position;
  readonly keys: readonly string[];
  readonly seen: Int32Array;
  readonly parts: readonly Rows[];
}

/** Rows that each have few of many keys are read in smaller batches. */
const BATCH_CELLS = 2 ** 21;

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

async function scannerAt(file: StagedBytes, start: Position, most: number = LIMITS.recordBytes): Promise<JsonScanner> {
  const length = Math.min(most, file.size - start.offset);
  return new JsonScanner(await file.read(start.offset, length), start, start.offset + length === file.size);
}

function tooLong(what: string, { line, column }: Position): Error {
  const message = `line ${line}, column ${column}: ${what} is longer than ${megabytes(LIMITS.recordBytes)}`;
  return limitError('program_limit_exceeded', message, { line, column });
}

async function begin({ file, options }: Source, mayWrap: boolean): Promise<Progress> {
  const head = await file.read(0, Math.min(file.size, BYTE_ORDER_MARK.length));
  if (head.includes(0) || head[0] >= 0xfe)
    throw fileError('the file is not UTF-8, as JSON must be', { line: 1, column: 1 });
  const scanner = await scannerAt(file, { offset: head.equals(BYTE_ORDER_MARK) ? head.length : 0, line: 1, column: 1 });
  // NDJSON with no rows has no bytes.
  if (mayWrap && scanner.peek() === END) throw scanner.error('the file is empty');
  const envelope = openEnvelope(scanner, mayWrap, options.rows_key);
  const position = scanner.positionOf(scanner.at);
  return { envelope, position, keys: [], seen: new Int32Array(LIMITS.columns), parts: [] };
}

/** Scans one more part: a segment's rows, or as many as the scanner's bytes hold. */
async function advance({ file, segmentRows }: Source, progress: Progress) {
  const { envelope, position: start, seen, parts } = progress;
  const scanner = await scannerAt(file, start);
  const last = parts.at(-1);
  const firstRow = last ? last.firstRow + last.rows : 0;
  const rows = new RowScanner(scanner, envelope.inArray, progress.keys, firstRow);
  const survey = new TypeSurvey(scanner.bytes, seen);
  let length = 0;
  let isDone = false;
  try {
    while (rows.row - firstRow < segmentRows && !(isDone = !rows.next(survey))) length = scanner.at;
  } catch (error) {
    if (!(error instanceof Cut)) throw error;
    if (length === 0) throw tooLong('a row', start);
    scanner.at = length;
  }
  scanner.checkEncoding();
  const part = { firstRow, rows: rows.row - firstRow, start, length };
  const position = scanner.positionOf(scanner.at);
  const next = { envelope, position, keys: rows.names, seen, parts: length > 0 ? [...parts, part] : parts };
  return { progress: next, isDone };
}

async function closingNotes(file: StagedBytes, { envelope, position }: Progress): Promise<string[]> {
  try {
    return closeEnvelope(await scannerAt(file, position), envelope);
  } catch (error) {
    throw error instanceof Cut ? tooLong('what follows the rows', position) : error;
  }
}

function readBatch(scanner: JsonScanner, rows: RowScanner, count: number, wanted: readonly TableColumn[]): FileRows {
  const cells = new Cells(scanner, count, wanted.length);
  const ends = new Int32Array(count);
  for (; cells.row < count; cells.row++) {
    rows.next(cells);
    ends[cells.row] = scanner.at - 1;
  }
  const placeOf = (row: number, column: number) => scanner.positionOf(cells.startOf(row, column) || ends[row]);
  const columns = wanted.map(({ name, type }, at) => {
    try {
      return cells.column(at, type);
    } catch (error) {
      throw error instanceof RowError ? valueError(error.cause, placeOf(error.row, at), name) : error;
    }
  });
  return { batch: batchOf(columns, count), placeOf };
}

function jsonFiles(mayWrap: boolean): StagedFormat<Plan, Rows, Progress> {
  return {
    title: 'JSON',

    async survey(source, earlier) {
      const { progress, isDone } = await advance(source, earlier ?? (await begin(source, mayWrap)));
      const { envelope, keys, seen, parts } = progress;
      const columns = keys.map((name, at) => ({ name, type: { name: typeFor(seen[at]) } }));
      const ending = isDone ? { notes: await closingNotes(source.file, progress) } : { progress };
      return { columns, plan: { inArray: envelope.inArray, keys }, parts, ...ending };
    },

    async *read({ file }, { inArray, keys }, parts, wanted) {
      const most = Math.ceil(BATCH_CELLS / keys.length);
      for (const { start, length, firstRow, rows: count } of parts) {
        const scanner = await scannerAt(file, start, length);
        const rows = new RowScanner(scanner, inArray, keys, firstRow);
        for (let left = count; left > 0; left -= most) yield readBatch(scanner, rows, Math.min(left, most), wanted);
      }
    },
  };
}

export const JSON_FILES = jsonFiles(true);
export const NDJSON_FILES = jsonFiles(false);
