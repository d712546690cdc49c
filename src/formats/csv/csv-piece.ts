import type { BlobStore } from '../../storage/blob-store.js';
import type { SqlType } from '../../types/sql-type.js';
import { Arena } from '../../vector/arena.js';
import { batchOf } from '../../vector/batch.js';
import { asBuffer } from '../../vector/text-entries.js';
import { type FileRows, type Piece, type Surveyed, valueError } from '../incoming-file.js';
import { readScratch, type Scratch } from '../scratch-blob.js';
import { readColumn } from './read-column.js';
import type { Respelling } from './readings.js';
import { type Cells, type Shape, splitCells, type Tally } from './split-cells.js';
import { addTallies, type Conventions, joinSurveys, type Survey, surveyColumn } from './survey.js';

/** A column of the file that is loaded. */
export interface CsvColumn {
  readonly name: string;
  readonly cell: number;
  readonly respelling?: Respelling;
}

export interface CsvPiece extends Piece {
  readonly kind: 'csv';
  /** The records, or where they are kept. */
  readonly source: Uint8Array | Scratch;
  readonly line: number;
  readonly records: number;
  readonly shape: Shape;
  readonly columns: readonly CsvColumn[];
}

export interface Findings {
  /** One for each cell of the header. */
  readonly surveys: readonly Survey[];
  readonly emptyRows?: Tally;
  /** The line of the last row, if that looks like a spreadsheet's totals. */
  readonly totalsLine?: number;
}

export function joinFindings(a: Findings, later: Findings): Findings {
  return {
    surveys: a.surveys.map((survey, at) => joinSurveys(survey, later.surveys[at])),
    emptyRows: addTallies(a.emptyRows, later.emptyRows),
    totalsLine: later.totalsLine,
  };
}

export function surveyCells({ columns, lines, emptyRows }: Cells, conventions: Conventions): Findings {
  const last = lines.length - 1;
  const label =
    last < 0 ? '' : columns.map(({ cells: { entries, values } }) => entries.get(values[last])).find(Boolean);
  return {
    surveys: columns.map((column) => surveyColumn(column, lines, conventions)),
    emptyRows,
    totalsLine: /^\s*((grand )?totals?|sum):?\s*$/i.test(label ?? '') ? lines[last] : undefined,
  };
}

function rowsOf({ columns: cells, lines }: Cells, { columns, shape }: CsvPiece, types: readonly SqlType[]): FileRows {
  const placeOf = (row: number, column: number) => ({ line: lines[row], column: columns[column].cell + 1 });
  const converted = columns.map(({ name, cell, respelling }, at) =>
    readColumn(cells[cell], types[at], respelling, shape.nullTexts, (error, row) => {
      throw valueError(error, placeOf(row, at), name);
    }),
  );
  return { batch: batchOf(converted, lines.length), placeOf };
}

interface SurveyRequest {
  readonly bytes: Uint8Array;
  readonly piece: CsvPiece & { readonly source: Scratch };
  readonly conventions: Conventions;
}

/** Keeps the records too: a later piece may widen a column, and a load that loses a race starts again. */
export async function surveyCsvPiece(
  blobs: BlobStore,
  { bytes, piece, conventions }: SurveyRequest,
): Promise<Surveyed<Findings>> {
  const arena = Arena.borrow();
  const cells = splitCells(asBuffer(bytes), piece.shape, piece.line, piece.records, arena);
  await blobs.put(piece.source.key, bytes, 'scratch');
  return {
    findings: surveyCells(cells, conventions),
    rows: (types) => rowsOf(cells, piece, types),
    release: () => arena.release(),
  };
}

export async function* readCsvPiece(blobs: BlobStore, piece: CsvPiece, types: readonly SqlType[]) {
  const { source, shape, line, records } = piece;
  const bytes = 'key' in source ? await readScratch(blobs, source) : source;
  yield rowsOf(splitCells(asBuffer(bytes), shape, line, records), piece, types);
}
