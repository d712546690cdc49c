import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { viewOf } from '../../vector/text-entries.js';
import { CR, type Dialect, endsLine, LF, QUOTE, QUOTE_HINT, SPACE } from './records.js';

/** Whole records. */
export interface Cut {
  /** Valid until the next cut is asked for. */
  readonly bytes: Buffer;
  readonly line: number;
  readonly records: number;
  readonly isLast: boolean;
}

const CUT_BYTES = 12 * 2 ** 20;

/** `endsLine` looks this far ahead. */
const LOOKAHEAD = 2;

/** Cuts a stream between records without finding their cells, which is left to other threads. */
export class Cutter {
  private bytes = Buffer.allocUnsafe(2 ** 16);
  private length = 0;
  /** Where the cut starts, where its last record starts, and how far that has been read. */
  private start = 0;
  private recordStart = 0;
  private at = 0;
  private records = 0;
  private line: number;
  private recordLine: number;
  private isQuoted = false;
  /** A quote here doubles the one before it. */
  private afterQuote = -1;

  constructor(
    private readonly dialect: Dialect,
    private firstLine: number,
    private readonly mostRecords: number,
  ) {
    this.line = this.recordLine = firstLine;
  }

  async *cuts(source: AsyncIterable<Uint8Array>): AsyncGenerator<Cut> {
    for await (const more of source) {
      this.append(more);
      while (this.scan(this.length - LOOKAHEAD)) yield this.cut(false);
      if (this.length - this.recordStart > LIMITS.recordBytes) {
        const line = this.recordLine;
        const message = `line ${line}: the record is longer than ${LIMITS.recordBytes} bytes, or a quote is not closed`;
        throw limitError('program_limit_exceeded', message, { line, ...QUOTE_HINT });
      }
    }
    this.bytes = this.bytes.subarray(0, this.length);
    while (this.scan(this.length) && this.at < this.length) yield this.cut(false);
    if (this.recordStart < this.length) this.records++;
    this.recordStart = this.length;
    if (this.records > 0) yield this.cut(true);
  }

  private append(more: Uint8Array): void {
    const { bytes, start } = this;
    const needed = this.length - start + more.length;
    if (needed > bytes.length) this.bytes = Buffer.allocUnsafe(needed * 2);
    if (start > 0 || this.bytes !== bytes) bytes.copy(this.bytes, 0, start, this.length);
    this.bytes.set(more, this.length - start);
    this.length = needed;
    this.start = 0;
    this.recordStart -= start;
    this.at -= start;
    this.afterQuote = Math.max(-1, this.afterQuote - start);
  }

  private cut(isLast: boolean): Cut {
    const { start, recordStart, firstLine: line, records } = this;
    [this.start, this.firstLine, this.records] = [recordStart, this.line, 0];
    return { bytes: this.bytes.subarray(start, recordStart), line, records, isLast };
  }

  /** Reads up to `end`. Stops early, with true, once there is enough for a cut. */
  private scan(end: number): boolean {
    const { bytes } = this;
    const words = viewOf(bytes);
    for (let { at } = this; at < end; at++) {
      // Passes over four bytes at a time while none is as low as a quote.
      for (; at + 4 < end; at += 4) {
        const word = words.getInt32(at, true);
        const low = (word - 0x23232323) & ~word & 0x80808080;
        if (low === 0) continue;
        at += (31 - Math.clz32(low & -low)) >> 3;
        break;
      }
      const byte = bytes[at];
      if (byte === QUOTE) {
        if (this.isQuoted) this.afterQuote = at + 1;
        this.isQuoted = !this.isQuoted && (at === this.afterQuote || this.opensCell(at));
      } else if (byte === LF || (byte === CR && endsLine(bytes, at))) {
        this.line++;
        if (this.isQuoted) continue;
        this.at = this.recordStart = at + 1;
        this.recordLine = this.line;
        if (++this.records >= this.mostRecords || at - this.start >= CUT_BYTES) return true;
      }
    }
    this.at = Math.max(this.at, end);
    return false;
  }

  private opensCell(quote: number): boolean {
    const { bytes, recordStart, dialect } = this;
    let at = quote;
    if (dialect.isPadded) while (at > recordStart && bytes[at - 1] === SPACE) at--;
    return dialect.hasQuotes && (at === recordStart || bytes[at - 1] === dialect.delimiter);
  }
}
