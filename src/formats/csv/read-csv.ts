import { quoted } from '../../types/errors.js';
import { inOrder } from '../in-order.js';
import type { Heading, IncomingFile, ReadOptions, Upload } from '../incoming-file.js';
import { scratchFor } from '../scratch-blob.js';
import { columnNames } from './column-names.js';
import { type CsvPiece, type Findings, joinFindings, surveyCells, surveyCsvPiece } from './csv-piece.js';
import { type Cut, Cutter } from './cutter.js';
import { type FileStart, readStart } from './file-start.js';
import { findHeader, type Header, SAMPLE_RECORDS } from './header.js';
import { columnNotes, counted } from './notes.js';
import { chooseReadings } from './readings.js';
import { type Shape, splitCells } from './split-cells.js';
import type { Conventions } from './survey.js';

/** A file up to this size is read on the calling thread. */
const LIGHT_BYTES = 2 ** 16;

/** Bounds the memory for a piece's cells, however small they are. */
const PIECE_CELLS = 2 ** 21;

type Records = Pick<CsvPiece, 'source' | 'line' | 'records' | 'isLight'>;

/** Reads the rows of a file whose header is known. */
class CsvFile {
  private readonly names: string[];
  private readonly shape: Shape;
  private readonly conventions: Conventions;
  /** Memory that worker threads can read, and are not reading now. */
  private readonly spare: SharedArrayBuffer[] = [];

  constructor(
    private readonly upload: Upload,
    private readonly header: Header,
  ) {
    const { decimal_mark, date_order, null_text, empty_rows, header_row } = upload.options;
    const { dialect, names, line, quotesAll } = header;
    this.names = columnNames(names, line);
    this.shape = {
      dialect,
      width: names.length,
      leastWidth: header_row === 0 ? names.length : names.findLastIndex(Boolean) + 1,
      keepsEmptyRows: empty_rows ? empty_rows === 'keep' : names.length === 1,
      quotesAll,
      nullTexts: null_text ?? [],
    };
    this.conventions = { decimal_mark, date_order, null_text, quotesAll, hasSemicolons: dialect.delimiter === 0x3b };
  }

  async read(start: FileStart): Promise<IncomingFile> {
    const { upload, shape } = this;
    const { dialect, body, sampleEnd } = this.header;
    const mostRecords = Math.min(upload.segmentRows, Math.floor(PIECE_CELLS / shape.width));
    const cuts = new Cutter(dialect, body.line, mostRecords).cuts(start.from(body.offset));
    const sample = start.head.subarray(body.offset, sampleEnd);
    const early = this.surveyHere(sample, body.line, (upload.options.header_row ?? 0) + SAMPLE_RECORDS * 2 + 1);
    let found: Findings | undefined;
    const all: Records[] = [];
    for await (const { records, findings } of inOrder(cuts, upload.window, (cut) => this.survey(cut, found ?? early))) {
      all.push(records);
      found = found ? joinFindings(found, findings) : findings;
    }
    return this.finish(found ?? early, all);
  }

  private surveyHere(bytes: Buffer, line: number, records: number): Findings {
    return surveyCells(splitCells(bytes, this.shape, line, records), this.conventions);
  }

  private async survey(cut: Cut, soFar: Findings): Promise<{ records: Records; findings: Findings }> {
    const { line, records: count } = cut;
    const { length } = cut.bytes;
    if (cut.isLast && line === this.header.body.line && length <= LIGHT_BYTES) {
      const records = { source: cut.bytes, line, records: count, isLight: true };
      return { records, findings: this.surveyHere(cut.bytes, line, count) };
    }
    let memory = this.spare.pop();
    if (!memory || memory.byteLength < length) memory = new SharedArrayBuffer(Math.ceil(length * 1.25));
    const bytes = new Uint8Array(memory, 0, length);
    bytes.set(cut.bytes);
    const records = { source: scratchFor(this.upload.folder, bytes), line, records: count };
    const { heading, pieceOf } = this.conclude(soFar);
    const piece = pieceOf(records);
    const request = { bytes, piece, conventions: this.conventions };
    const findings = await this.upload.survey(surveyCsvPiece, request, { heading, piece });
    this.spare.push(memory);
    return { records, findings };
  }

  /** What the file is, if the findings are all there is to find. */
  private conclude({ surveys }: Findings) {
    const { names, shape, header } = this;
    const readings = chooseReadings(surveys, this.conventions);
    // A delimiter at the end of every line makes a column with no name and no values.
    const isUsed = (cell: number) =>
      cell < shape.leastWidth || surveys[cell].typed > 0 || surveys[cell].first.odd !== undefined;
    const cells = names.map((_, cell) => cell).filter(isUsed);
    const heading: Heading = {
      columns: cells.map((cell) => ({ name: names[cell], type: { name: readings[cell].type } })),
      writtenNames: cells.map((cell) => header.names[cell] || names[cell]),
      placeOfName: (at) => ({ line: header.line, column: (cells.at(at) ?? at) + 1 }),
    };
    const columns = cells.map((cell) => ({ name: names[cell], cell, respelling: readings[cell].respelling }));
    const pieceOf = <R extends Records>(records: R) => ({ kind: 'csv' as const, ...records, shape, columns });
    return { heading, cells, readings, pieceOf };
  }

  private finish(findings: Findings, all: readonly Records[]): IncomingFile {
    const { names } = this;
    const { surveys, emptyRows, totalsLine } = findings;
    const { heading, cells, readings, pieceOf } = this.conclude(findings);
    const notes = [...this.header.notes];
    if (emptyRows && (names.length > 1 || !this.shape.keepsEmptyRows))
      notes.push(`passed over ${counted(emptyRows, 'empty row')}`);
    else if (emptyRows && !this.upload.options.empty_rows)
      notes.push(
        `loaded ${counted(emptyRows, 'empty row')}, as the file has one column; empty_rows=skip leaves them out`,
      );
    const unused = names.filter((_, cell) => !cells.includes(cell));
    if (unused.length > 0) notes.push(`passed over ${unused.map(quoted).join(', ')}, with no name and no values`);
    if (totalsLine) notes.push(`line ${totalsLine} looks like a row of totals, and was loaded as a row`);
    return {
      ...heading,
      pieces: all.map(pieceOf),
      notes,
      notesOn: (at, type, isChosen) =>
        columnNotes(names[cells[at]], surveys[cells[at]], readings[cells[at]], type, isChosen),
    };
  }
}

async function readDelimited(upload: Upload, defaults: ReadOptions): Promise<IncomingFile> {
  const given = Object.entries(upload.options).filter(([, value]) => value !== undefined);
  const options = { ...defaults, ...Object.fromEntries(given) };
  const start = await readStart(upload.bytes, options);
  try {
    return await new CsvFile({ ...upload, options }, findHeader(start.head, start.isWhole, options)).read(start);
  } finally {
    await start.close();
  }
}

export function readCsv(upload: Upload): Promise<IncomingFile> {
  return readDelimited(upload, {});
}

/** As an export or PostgreSQL's COPY writes it. */
export function readRawCsv(upload: Upload): Promise<IncomingFile> {
  return readDelimited(upload, { delimiter: ',', header_row: 1, decimal_mark: '.', empty_rows: 'keep' });
}

export function readTsv(upload: Upload): Promise<IncomingFile> {
  return readDelimited(upload, { delimiter: '\t' });
}
