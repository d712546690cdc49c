import { isUtf8 } from 'node:buffer';
import { hasCode } from '../../types/errors.js';
import { withRoom } from '../../vector/column-builder.js';
import { fileError } from '../incoming-file.js';

export const [LF, CR, SPACE, QUOTE] = [0x0a, 0x0d, 0x20, 0x22];

/** How a cell is written. `ESCAPED` is quoted, with doubled quotes inside. */
export const [BARE, QUOTED, ESCAPED] = [0, 1, 2];

export const QUOTE_HINT = { hint: 'If the file does not quote its cells, give quotes=none.' };

export interface Dialect {
  readonly delimiter: number;
  /** Whether a cell that starts with a quote is quoted. */
  readonly hasQuotes: boolean;
  /** Spaces around a cell are no part of it. */
  readonly isPadded: boolean;
}

/**
 * Whether a line ends with the byte at `at`. Lines end in LF, CR, CRLF, or the CR CR LF that a program leaves when it
 * writes CRLF in text mode on Windows.
 */
export function endsLine(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] !== CR) return bytes[at] === LF;
  return bytes[at + 1] !== LF && (bytes[at + 1] !== CR || bytes[at + 2] !== LF);
}

/** Finds the cells of one record after another. A quote that does not start a cell is just a character. */
export class RecordScanner {
  /** Where the next record starts. */
  at = 0;
  /** The start and end of each cell of the last record, inside any quotes. */
  bounds = new Int32Array(64);
  forms = new Uint8Array(32);

  constructor(
    private readonly bytes: Buffer,
    private readonly dialect: Dialect,
    /** That of the next record. */
    public line: number,
  ) {}

  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  /** Reads a record, and returns how many cells it has. */
  next(): number {
    const { bytes } = this;
    const { length } = bytes;
    const { delimiter, hasQuotes, isPadded } = this.dialect;
    let { at } = this;
    for (let count = 0; ; at++) {
      if (count === this.forms.length) this.grow();
      if (isPadded) while (at < length && bytes[at] === SPACE) at++;
      if (at < length && bytes[at] === QUOTE && hasQuotes) {
        at = this.readQuoted(at, count);
      } else {
        const start = at;
        for (; at < length; at++) {
          const byte = bytes[at];
          if (byte === delimiter || (byte <= CR && (byte === LF || byte === CR))) break;
        }
        let end = at;
        if (isPadded) while (end > start && bytes[end - 1] === SPACE) end--;
        this.bounds[count * 2] = start;
        this.bounds[count * 2 + 1] = end;
        this.forms[count] = BARE;
      }
      count++;
      if (at < length && bytes[at] === delimiter) continue;
      while (at < length && !endsLine(bytes, at)) at++;
      this.at = at + 1;
      this.line++;
      return count;
    }
  }

  /** A cell of the last record. */
  text(cell: number): string {
    const text = this.bytes.toString('utf8', this.bounds[cell * 2], this.bounds[cell * 2 + 1]);
    return this.forms[cell] === ESCAPED ? text.replaceAll('""', '"') : text;
  }

  private grow(): void {
    this.forms = withRoom(this.forms, this.forms.length * 2);
    this.bounds = withRoom(this.bounds, this.forms.length * 2);
  }

  /** Returns where the delimiter or the line's end is. */
  private readQuoted(opening: number, cell: number): number {
    const { bytes, line } = this;
    const { length } = bytes;
    const { delimiter } = this.dialect;
    let form = QUOTED;
    let at = opening + 1;
    for (; at < length; at++) {
      const byte = bytes[at];
      if (byte > QUOTE) continue;
      if (byte === QUOTE) {
        if (at + 1 === length || bytes[at + 1] !== QUOTE) break;
        form = ESCAPED;
        at++;
      } else if (byte <= CR && endsLine(bytes, at)) this.line++;
    }
    if (at === length) throw fileError('a quote is not closed', { line, column: cell + 1 }, QUOTE_HINT);
    this.bounds[cell * 2] = opening + 1;
    this.bounds[cell * 2 + 1] = at++;
    this.forms[cell] = form;
    if (delimiter !== SPACE) while (at < length && bytes[at] === SPACE) at++;
    if (at === length || bytes[at] === delimiter || bytes[at] === LF || bytes[at] === CR) return at;
    throw fileError('a quote is not closed, or not doubled inside quotes', { line, column: cell + 1 }, QUOTE_HINT);
  }
}

/** Refuses bytes that cannot be text in a table. They start with a record, at `line`. */
export function checkText(bytes: Buffer, dialect: Dialect, line: number): void {
  const isValid = isUtf8(bytes);
  const nul = bytes.indexOf(0);
  if (isValid && nul < 0) return;
  const mended = Buffer.from(bytes.toString());
  const bad = isValid ? nul : mended.findIndex((byte, at) => byte !== bytes[at]);
  const scanner = new RecordScanner(Buffer.concat([bytes.subarray(0, bad), Buffer.from('?')]), dialect, line);
  const place = { line, column: 1 };
  try {
    while (!scanner.isDone) Object.assign(place, { column: scanner.next(), line: scanner.line - 1 });
  } catch (error) {
    if (!hasCode(error, 'bad_file')) throw error;
    Object.assign(place, { line: scanner.line, column: error.details.column });
  }
  const cause = isValid ? 'has a NUL character' : 'is not UTF-8';
  throw fileError(
    `the file ${cause}; save it as "CSV UTF-8", or give encoding=windows-1252, utf-16le or another`,
    place,
  );
}
