import { isUtf8 } from 'node:buffer';
import Papa from 'papaparse';
import { DogearError, limitError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';

/** A cell is null if it is empty and unquoted, as in PostgreSQL's COPY. */
export type CsvRecordHandler = (cells: (string | null)[], line: number) => void;

const DELIMITERS = [',', ';', '\t', '|'];

export function fileError(message: string, line: number, column: number, sqlstate?: string): DogearError {
  return new DogearError('bad_file', `line ${line}, column ${column}: ${message}`, { line, column, sqlstate });
}

function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** Replaces each quoted cell, closed or not, by one letter. A quote that does not start a cell is just a character. */
function maskQuoted(text: string): string {
  return text.replace(/(?<=^|[,;\t|\r\n])(?:"[^"]*"?)+/g, 'q');
}

/** The length without the last character, if that is not ASCII and so may go on in the next piece. */
function finishedLength(bytes: Buffer): number {
  const tail = bytes.subarray(-3);
  const lead = tail.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return tail[lead] >= 0xc0 ? bytes.length - tail.length + lead : bytes.length;
}

/** The text before the first byte that is not UTF-8. */
function validStart(bytes: Buffer): string {
  const mended = Buffer.from(bytes.toString());
  return bytes.toString(
    'utf8',
    0,
    mended.findIndex((byte, at) => byte !== bytes[at]),
  );
}

function withoutCarriageReturns(cell: string): string {
  let end = cell.length;
  while (cell.charCodeAt(end - 1) === 0x0d) end--;
  return cell.slice(0, end);
}

interface Dialect {
  readonly delimiter: string;
  readonly newline: '\n' | '\r';
}

/** The dialect of the header line. Undefined if more text could change it. */
function findDialect(text: string, isEnd: true): Dialect;
function findDialect(text: string, isEnd: boolean): Dialect | undefined;
function findDialect(text: string, isEnd: boolean): Dialect | undefined {
  const masked = maskQuoted(text).replace(/^[ \r\n]+/, '');
  // CR CR LF is what a program that writes CRLF in text mode leaves on Windows.
  const end = /\n|\r\r?[^\r]|\r{3}/.exec(masked);
  if (!end && !isEnd) return undefined;
  const header = masked.slice(0, end?.index);
  const delimiter = DELIMITERS.reduce((best, other) =>
    occurrences(header, other) > occurrences(header, best) ? other : best,
  );
  return { delimiter, newline: !end || end[0].endsWith('\n') ? '\n' : '\r' };
}

/** Splits UTF-8 text that arrives in pieces into records. The header line decides the delimiter. */
export class CsvReader {
  private unfinished = Buffer.alloc(0);
  private hasBegun = false;
  private dialect: Dialect | undefined;
  private pending = '';
  /** A long record is parsed again only when the text has doubled, which keeps the time linear. */
  private parseAt = 0;
  private line = 1;

  constructor(private readonly onRecord: CsvRecordHandler) {}

  push(bytes: Uint8Array): void {
    const all = Buffer.concat([this.unfinished, bytes]);
    const length = finishedLength(all);
    this.unfinished = all.subarray(length);
    this.decode(all.subarray(0, length));
    if (this.pending.length < this.parseAt) return;
    this.parse(false);
    if (this.pending.length > LIMITS.recordBytes) {
      const message = `line ${this.line}: the record is longer than ${LIMITS.recordBytes} characters, or a quote is not closed`;
      throw limitError('program_limit_exceeded', message, { line: this.line });
    }
    this.parseAt = Math.min(this.pending.length * 2, LIMITS.recordBytes);
  }

  end(): void {
    this.decode(this.unfinished);
    this.parse(false);
    if (this.pending !== '') this.parse(true);
  }

  private decode(bytes: Buffer): void {
    if (!isUtf8(bytes)) throw this.errorAfter(validStart(bytes), 'the file is not UTF-8; save it as "CSV UTF-8"');
    const text = bytes.toString();
    const nul = text.indexOf('\0');
    if (nul >= 0) throw this.errorAfter(text.slice(0, nul), 'the file has a NUL character; save it as "CSV UTF-8"');
    this.pending += this.hasBegun ? text : text.replace(/^\ufeff/, '');
    this.hasBegun ||= text !== '';
  }

  /** An error at the end of the pending text and `more`. */
  private errorAfter(more: string, message: string): DogearError {
    const text = this.pending + more;
    const { delimiter, newline } = this.dialect ?? findDialect(text, true);
    const masked = maskQuoted(text);
    const record = masked.slice(masked.lastIndexOf(newline) + 1);
    return fileError(message, this.line + occurrences(text, newline), occurrences(record, delimiter) + 1);
  }

  private parse(isEnd: boolean): void {
    this.dialect ??= findDialect(this.pending, isEnd);
    if (!this.dialect) return;
    const { delimiter, newline } = this.dialect;
    const text = isEnd && !this.pending.endsWith(newline) ? this.pending + newline : this.pending;
    const { data, errors, meta } = new Papa.Parser(this.dialect).parse(text, 0, true) as Papa.ParseResult<
      (string | null)[]
    >;
    const badRow = errors.at(0)?.row;

    // The parser does not say which cells were quoted, nor on which line, so this follows it through the text.
    let at = 0;
    data.forEach((cells, row) => {
      const { line } = this;
      if (row === badRow)
        throw this.quoteError(text.slice(at, errors[0].index), 'a quote inside quotes must be doubled');
      for (let column = 0; column < cells.length; column++) {
        const cell = cells[column] as string;
        const isLast = column === cells.length - 1;
        if (text.charCodeAt(at) === 0x22) {
          at = text.indexOf(isLast ? newline : delimiter, at + cell.length + occurrences(cell, '"') + 2) + 1;
          this.line += occurrences(cell, newline);
        } else {
          if (newline === '\r' && cell.includes('\n'))
            throw fileError('the header line ends in CR, but this line has an LF', this.line, column + 1);
          at += cell.length + 1;
          const value = isLast ? withoutCarriageReturns(cell) : cell;
          cells[column] = value === '' ? null : value;
        }
      }
      this.line++;
      this.onRecord(cells, line);
    });
    this.pending = text.slice(meta.cursor);
    if (isEnd && this.pending !== '') {
      const opened = /^(?:[^"]+|"[^"]*")*/.exec(this.pending)?.[0] ?? '';
      throw this.quoteError(
        badRow === undefined ? opened : text.slice(at, errors[0].index),
        'a quote is not closed, or not doubled inside quotes',
      );
    }
  }

  /** `before` runs from the start of the record to the quote. */
  private quoteError(before: string, message: string): DogearError {
    this.pending = '';
    return this.errorAfter(before, message);
  }
}
