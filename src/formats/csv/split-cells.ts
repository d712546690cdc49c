import { Arena } from '../../vector/arena.js';
import { nullsOrNone, textColumn } from '../../vector/column.js';
import { TextEntries } from '../../vector/text-entries.js';
import { ColumnScan } from '../column-scan.js';
import { fileError } from '../incoming-file.js';
import { BARE, checkText, type Dialect, ESCAPED, QUOTE, QUOTED, RecordScanner, SPACE } from './records.js';

/** What all the records of a file have in common. */
export interface Shape {
  readonly dialect: Dialect;
  readonly width: number;
  /** A record may end before the columns that have no name. */
  readonly leastWidth: number;
  /** A blank line is such a row only in a file of one column. */
  readonly keepsEmptyRows: boolean;
  /** Unless the file quotes every cell, a row with `""` in it has a value. */
  readonly quotesAll: boolean;
  readonly nullTexts: readonly string[];
}

/** How often something happened, and the line where it first did. */
export interface Tally {
  readonly count: number;
  readonly line: number;
}

export interface Cells {
  /** Their entries lie in the file's bytes, with other entries for the gaps. */
  readonly columns: readonly ColumnScan[];
  /** The line of each row. */
  readonly lines: Float64Array;
  readonly emptyRows?: Tally;
}

let evenNumbers = new Int32Array(0);

/** Undoes the doubling of quotes in place, and returns the new end. */
function undouble(bytes: Buffer, start: number, end: number): number {
  let to = start;
  for (let at = start; at < end; at++) if ((bytes[to++] = bytes[at]) === QUOTE) at++;
  return to;
}

function areBlank(bytes: Buffer, bounds: Int32Array, firstCell: number, endCell: number): boolean {
  for (let cell = firstCell; cell < endCell; cell++) {
    for (let at = bounds[cell * 2]; at < bounds[cell * 2 + 1]; at++) if (bytes[at] > SPACE) return false;
  }
  return true;
}

function widthError(count: number, width: number, line: number) {
  const message = `the record has ${count} ${count === 1 ? 'cell' : 'cells'}, but the header has ${width}`;
  const hint =
    'Quote any cell that has the delimiter in it. If the wrong line or character was taken, give header_row= or delimiter=.';
  return fileError(message, { line, column: Math.min(count, width) + 1 }, { hint });
}

function isAnyOf(bytes: Buffer, start: number, end: number, texts: readonly Buffer[]): boolean {
  for (const text of texts) {
    if (text.length === end - start && text.every((byte, at) => byte === bytes[start + at])) return true;
  }
  return false;
}

/**
 * Splits up to `records` whole records into columns, without copying their text. As in PostgreSQL's COPY, a cell is
 * NULL if it is empty or one of the `nullTexts`, and has no quotes.
 */
export function splitCells(
  source: Buffer,
  shape: Shape,
  firstLine: number,
  records: number,
  arena = new Arena(),
): Cells {
  const { dialect, width, leastWidth, keepsEmptyRows } = shape;
  checkText(source, dialect, firstLine);
  const nullTexts = shape.nullTexts.map((text) => Buffer.from(text));
  const scanner = new RecordScanner(source, dialect, firstLine);
  // The odd length keeps the columns from competing for the same lines of the processor's cache.
  const room = records + 17;
  const offsets = arena.ints(width * room * 2);
  const nulls = arena.bytes(width * room);
  const lines = arena.doubles(records);
  let bytes = source;
  let rows = 0;
  let emptyRows: Tally | undefined;
  while (!scanner.isDone) {
    const { line } = scanner;
    const count = scanner.next();
    const { bounds, forms } = scanner;
    const isBlank = !(keepsEmptyRows && count > 1) && areBlank(source, bounds, 0, count);
    if (isBlank && (shape.quotesAll || !forms.subarray(0, count).includes(QUOTED))) {
      emptyRows = { count: (emptyRows?.count ?? 0) + 1, line: emptyRows?.line ?? line };
      if (width > 1 || !keepsEmptyRows) continue;
    }
    if (count < leastWidth || (count > width && !areBlank(source, bounds, width, count)))
      throw widthError(count, width, line);
    for (let cell = 0, place = rows; cell < width; cell++, place += room) {
      const start = cell < count ? bounds[cell * 2] : 0;
      let end = cell < count ? bounds[cell * 2 + 1] : 0;
      const form = cell < count ? forms[cell] : BARE;
      if (form === BARE) {
        if (nullTexts.length > 0 && isAnyOf(source, start, end, nullTexts)) end = start;
        if (end === start) nulls[place] = 1;
      } else if (form === ESCAPED) {
        if (bytes === source) bytes = Buffer.from(source);
        end = undouble(bytes, start, end);
      }
      offsets[place * 2] = start;
      offsets[place * 2 + 1] = end;
    }
    lines[rows++] = line;
  }

  if (evenNumbers.length < rows) evenNumbers = new Int32Array(rows).map((_, at) => at * 2);
  const columns = Array.from({ length: width }, (_, cell) => {
    const first = cell * room;
    const entries = new TextEntries(bytes, offsets.subarray(first * 2, (first + rows) * 2));
    return new ColumnScan(
      textColumn(entries, nullsOrNone(nulls.subarray(first, first + rows)), evenNumbers.subarray(0, rows)),
      arena,
    );
  });
  return { columns, lines: lines.subarray(0, rows), emptyRows };
}
