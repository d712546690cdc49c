import { isAscii, isUtf8 } from 'node:buffer';
import { type DogearError, hasCode, quoted } from '../../types/errors.js';
import { unquoteJson } from '../../types/json-text.js';
import { LIMITS } from '../../types/limits.js';
import { fileError } from '../incoming-file.js';

/** A byte of a file, with its line and the character in that line. */
export interface Position {
  readonly offset: number;
  readonly line: number;
  readonly column: number;
}

/** The kinds of value. An `ESCAPED` string has a backslash, and an `EXPONENT` is a number that has one. */
export const [NULL, BOOLEAN, WHOLE, FRACTION, EXPONENT, STRING, ESCAPED, NESTED] = [0, 1, 2, 3, 4, 5, 6, 7];

export const [QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('",:[]{}');

/** What `peek` gives after the last byte. */
export const END = -1;

/** The bytes end inside a value, and the file goes on. */
export class Cut extends Error {}

const WORDS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
const ESCAPE = /^(?:["\\/bfnrt]|u[\da-fA-F]{4})/;

/** Checks JSON and finds its values in a window of a file's bytes, without making strings or objects of them. */
export class JsonScanner {
  at = 0;

  constructor(
    readonly bytes: Buffer,
    private readonly start: Position,
    /** Whether the file ends where the bytes do. */
    readonly isLast: boolean,
  ) {}

  positionOf(at: number): Position {
    const passed = this.bytes.subarray(0, at);
    let { line, column } = this.start;
    let lineStart = 0;
    for (let found; (found = passed.indexOf(0x0a, lineStart)) >= 0; lineStart = found + 1)
      [line, column] = [line + 1, 1];
    column += at - lineStart;
    if (!isAscii(passed.subarray(lineStart)))
      for (let k = lineStart; k < at; k++) column -= +((passed[k] & 0xc0) === 0x80);
    return { offset: this.start.offset + at, line, column };
  }

  error(message: string, at = this.at, details?: DogearError['details']): DogearError {
    return fileError(message, this.positionOf(at), details);
  }

  unexpected(expected: string, at = this.at): Error {
    if (!this.isLast && at + 6 >= this.bytes.length) return new Cut();
    if (at >= this.bytes.length) return this.error(`the file ends too soon: expected ${expected}`, this.bytes.length);
    const [found] = /^[^\r\n]*/.exec(this.bytes.toString('utf8', at, at + 20)) ?? [];
    return this.error(`expected ${expected}, but found ${found ? quoted(found) : 'a line break'}`, at);
  }

  /** Refuses the bytes that have been scanned unless they are UTF-8. */
  checkEncoding(): void {
    const scanned = this.bytes.subarray(0, this.at);
    if (isUtf8(scanned)) return;
    const repaired = Buffer.from(scanned.toString());
    const at = scanned.findIndex((byte, place) => byte !== repaired[place]);
    throw this.error('the file is not valid UTF-8, as JSON must be', at < 0 ? this.at : at);
  }

  /** Passes white space, and gives the byte after it. */
  peek(): number {
    const byte = this.at < this.bytes.length ? this.bytes[this.at] : END;
    return byte > 0x20 ? byte : this.afterSpace();
  }

  private afterSpace(): number {
    const { bytes } = this;
    for (let { at } = this; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09) {
        this.at = at;
        return byte;
      }
    }
    this.at = bytes.length;
    return END;
  }

  takes(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number, expected: string): void {
    if (!this.takes(byte)) throw this.unexpected(expected);
  }

  /** The text that the string from `start` to `end` stands for. */
  text(start: number, end: number): string {
    try {
      return unquoteJson(this.bytes.toString('utf8', start, end));
    } catch (error) {
      throw hasCode(error, 'sql_error') ? this.error(error.message, start, error.details) : error;
    }
  }

  /** Passes a key and its colon, and returns where the key ends. */
  private key(): number {
    if (this.peek() !== QUOTE) throw this.unexpected('a key in double quotes');
    this.string();
    const end = this.at;
    this.expect(COLON, '":"');
    return end;
  }

  /** Passes a key and its colon, and returns the key. */
  memberKey(): string {
    this.peek();
    return this.text(this.at, this.key());
  }

  /** Passes the value that starts after any white space, and returns its kind. */
  value(depth = 0): number {
    const first = this.peek();
    if (first === QUOTE) return this.string();
    if (first === 0x2d || (first >= 0x30 && first <= 0x39)) return this.number();
    return first === OPEN_OBJECT || first === OPEN_ARRAY ? this.nested(first, depth) : this.word(first);
  }

  private string(): number {
    const { bytes } = this;
    let kind = STRING;
    let at = this.at + 1;
    for (const { length } = bytes; at < length; at++) {
      const byte = bytes[at];
      if (byte > 0x22 && byte !== 0x5c) continue;
      if (byte === 0x22) {
        this.at = at + 1;
        return kind;
      }
      if (byte < 0x20) break;
      if (byte !== 0x5c) continue;
      kind = ESCAPED;
      const isUsual = bytes[++at] === 0x22 || bytes[at] === 0x6e || bytes[at] === 0x5c;
      if (!isUsual && !ESCAPE.test(bytes.toString('latin1', at, at + 5)))
        throw this.unexpected('an escape such as \\n', at - 1);
    }
    throw this.unexpected('the end of the string', at);
  }

  private digits(start: number): number {
    const { bytes } = this;
    let at = start;
    while (at < bytes.length && bytes[at] >= 0x30 && bytes[at] <= 0x39) at++;
    if (at === start) throw this.unexpected('a digit', at);
    return at;
  }

  private number(): number {
    const { bytes } = this;
    const first = bytes[this.at] === 0x2d ? this.at + 1 : this.at;
    let at = this.digits(first);
    if (bytes[first] === 0x30 && at > first + 1) throw this.unexpected('a number with no zero in front');
    let kind = WHOLE;
    if (bytes[at] === 0x2e) {
      at = this.digits(at + 1);
      kind = FRACTION;
    }
    if ((bytes[at] | 0x20) === 0x65) {
      at = this.digits(bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
      kind = EXPONENT;
    }
    this.at = at;
    return kind;
  }

  private word(first: number): number {
    const word = WORDS[first === 0x74 ? 0 : first === 0x66 ? 1 : 2];
    for (let k = 0; k < word.length; k++)
      if (this.bytes[this.at + k] !== word[k]) throw this.unexpected('a JSON value');
    this.at += word.length;
    return first === 0x6e ? NULL : BOOLEAN;
  }

  private nested(open: number, depth: number): number {
    if (depth >= LIMITS.jsonDepth) throw this.error(`a value is nested more than ${LIMITS.jsonDepth} levels deep`);
    const isObject = open === OPEN_OBJECT;
    const close = isObject ? CLOSE_OBJECT : CLOSE_ARRAY;
    this.at++;
    if (this.takes(close)) return NESTED;
    do {
      if (isObject) this.key();
      this.value(depth + 1);
    } while (this.takes(COMMA));
    this.expect(close, isObject ? '"," or "}"' : '"," or "]"');
    return NESTED;
  }
}
