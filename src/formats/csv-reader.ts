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

/** Splits UTF-8 text that arrives in pieces into records. The header line decides the delimiter. */
export class CsvReader {
  private readonly decoder = new TextDecoder('utf-8', { fatal: true });
  private dialect: { delimiter: string; newline: '\n' | '\r' } | undefined;
  private pending = '';
  /** A long record is parsed again only when the text has doubled, which keeps the time linear. */
  private parseAt = 0;
  private line = 1;

  constructor(private readonly onRecord: CsvRecordHandler) {}

  push(bytes: Uint8Array): void {
    this.decode(bytes);
    if (this.pending.length < this.parseAt) return;
    this.parse(false);
    if (this.pending.length > LIMITS.recordBytes) {
      const message = `line ${this.line}: the record is longer than ${LIMITS.recordBytes} characters, or a quote is not closed`;
      throw limitError('program_limit_exceeded', message, { line: this.line });
    }
    this.parseAt = Math.min(this.pending.length * 2, LIMITS.recordBytes);
  }

  end(): void {
    this.decode();
    this.parse(false);
    if (this.pending !== '') this.parse(true);
  }

  private decode(bytes?: Uint8Array): void {
    let text;
    try {
      text = this.decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const [valid] = /^\uFFFD{0,3}[^\uFFFD]*/.exec(new TextDecoder().decode(bytes)) ?? [''];
      throw this.errorAfter(valid, 'the file is not UTF-8; save it as "CSV UTF-8"');
    }
    const nul = text.indexOf('\0');
    if (nul >= 0) throw this.errorAfter(text.slice(0, nul), 'the file has a NUL character; save it as "CSV UTF-8"');
    this.pending += text;
  }

  /** An error at the end of the pending text and `more`. */
  private errorAfter(more: string, message: string): DogearError {
    const text = this.pending + more;
    const lastLine = text.slice(text.lastIndexOf('\n') + 1).replace(/"[^"]*"?/g, '');
    return fileError(
      message,
      this.line + occurrences(text, '\n'),
      occurrences(lastLine, this.dialect?.delimiter ?? ',') + 1,
    );
  }

  private findDialect(isEnd: boolean): typeof this.dialect {
    const unquoted = this.pending.replace(/"[^"]*"?/g, '').trimStart();
    const end = unquoted.search(/\n|\r./s);
    if (end < 0 && !isEnd) return undefined;
    const header = end < 0 ? unquoted : unquoted.slice(0, end);
    const delimiter = DELIMITERS.reduce((best, other) =>
      occurrences(header, other) > occurrences(header, best) ? other : best,
    );
    return { delimiter, newline: unquoted[end] === '\r' && unquoted[end + 1] !== '\n' ? '\r' : '\n' };
  }

  private parse(isEnd: boolean): void {
    this.dialect ??= this.findDialect(isEnd);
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
          at += cell.length + 1;
          const value = isLast && cell.endsWith('\r') ? cell.slice(0, -1) : cell;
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
