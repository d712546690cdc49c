import { writeAscii } from './write-numbers.js';

// Each function writes the UTF-8 from `start` up to `end` of `source` at `at`, and returns the new end.

const QUOTE = 0x22;

/** The most bytes that one byte of text can become. */
export const TEXT_EXPANSION = 6;

const JSON_ESCAPES = Array.from({ length: 0x60 }, (_, byte) => JSON.stringify(String.fromCharCode(byte)).slice(1, -1));

export function writeRaw(view: DataView, at: number, source: DataView, start: number, end: number): number {
  for (let from = start; from < end; from++) view.setUint8(at + from - start, source.getUint8(from));
  return at + end - start;
}

/** Valid JSON has line breaks only between its tokens, where a space does as well. */
export function writeJsonLine(view: DataView, at: number, source: DataView, start: number, end: number): number {
  for (let from = start; from < end; from++) view.setUint8(at + from - start, Math.max(source.getUint8(from), 0x20));
  return at + end - start;
}

/** Non-zero if one of the four bytes is a control character, a quote or a backslash. */
function needsJsonEscape(word: number): number {
  // The XOR turns a quote into 0x20 and keeps control characters below that.
  const low = word ^ 0x02020202;
  const backslash = word ^ 0x5c5c5c5c;
  return ((((low - 0x21212121) | 0) & ~low) | (((backslash - 0x01010101) | 0) & ~backslash)) & 0x80808080;
}

function writeJsonBytes(view: DataView, at: number, source: DataView, start: number, end: number): number {
  let to = at;
  for (let from = start; from < end; from++) {
    const byte = source.getUint8(from);
    if (byte < 0x20 || byte === QUOTE || byte === 0x5c) to = writeAscii(view, to, JSON_ESCAPES[byte]);
    else view.setUint8(to++, byte);
  }
  return to;
}

/** Without the quotes. Copies four bytes at a time, and starts again byte by byte if any needed an escape. */
export function writeJsonText(view: DataView, at: number, source: DataView, start: number, end: number): number {
  const last = end - 4;
  if (last < start) return writeJsonBytes(view, at, source, start, end);
  const shift = at - start;
  let escapes = 0;
  for (let from = start; from < last; from += 4) {
    const word = source.getInt32(from, true);
    view.setInt32(from + shift, word, true);
    escapes |= needsJsonEscape(word);
  }
  const word = source.getInt32(last, true);
  view.setInt32(last + shift, word, true);
  return (escapes | needsJsonEscape(word)) === 0 ? end + shift : writeJsonBytes(view, at, source, start, end);
}

function byteSet(characters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) set[byte] = 1;
  return set;
}

const NEEDS_QUOTES = byteSet(',"\r\n');
/** Where a spreadsheet splits at semicolons or tabs, a formula could start after one. */
const NEEDS_QUOTES_IN_SPREADSHEET = byteSet(',"\r\n;\t');
const STARTS_FORMULA = byteSet('=+-@\t\r\n');

function startsFormula(source: DataView, start: number, end: number): number {
  let first = start;
  while (first < end && source.getUint8(first) === 0x20) first++;
  return first < end ? STARTS_FORMULA[source.getUint8(first)] : 0;
}

/** For each pair of bytes, whether either might need quotes. */
const SUSPECT_PAIRS = new Uint8Array(2 ** 16).map(
  (_, pair) => NEEDS_QUOTES_IN_SPREADSHEET[pair & 0xff] | NEEDS_QUOTES_IN_SPREADSHEET[pair >> 8],
);
const SUSPECT_START = STARTS_FORMULA.map((starts, byte) => starts | +(byte === 0x20));

/** Copies four bytes at a time, and starts again byte by byte if the text might need more than that. */
export function writeCsvText(
  view: DataView,
  at: number,
  source: DataView,
  start: number,
  end: number,
  defuse: number,
): number {
  const last = end - 4;
  if (last < start) return writeCsvBytes(view, at, source, start, end, defuse);
  const shift = at - start;
  const tail = source.getInt32(last, true);
  let suspect = SUSPECT_START[source.getUint8(start)] | SUSPECT_PAIRS[tail & 0xffff] | SUSPECT_PAIRS[tail >>> 16];
  for (let from = start; from < last; from += 4) {
    const word = source.getInt32(from, true);
    view.setInt32(from + shift, word, true);
    suspect |= SUSPECT_PAIRS[word & 0xffff] | SUSPECT_PAIRS[word >>> 16];
  }
  view.setInt32(last + shift, tail, true);
  return suspect === 0 ? end + shift : writeCsvBytes(view, at, source, start, end, defuse);
}

/** Empty text is quoted, which tells it from NULL. So is `\.`, which would end a PostgreSQL COPY. */
function writeCsvBytes(
  view: DataView,
  at: number,
  source: DataView,
  start: number,
  end: number,
  defuse: number,
): number {
  const special = defuse === 1 ? NEEDS_QUOTES_IN_SPREADSHEET : NEEDS_QUOTES;
  const apostrophe = defuse === 1 ? startsFormula(source, start, end) : 0;
  let quoted = +(start === end || (end - start === 2 && source.getUint16(start) === 0x5c2e));
  view.setUint8(at, 0x27);
  let to = at + apostrophe;
  for (let from = start; from < end; from++) {
    const byte = source.getUint8(from);
    view.setUint8(to++, byte);
    quoted |= special[byte];
  }
  if (quoted === 0) return to;

  view.setUint16(at, 0x2227);
  to = at + 1 + apostrophe;
  for (let from = start; from < end; from++) {
    const byte = source.getUint8(from);
    view.setUint8(to++, byte);
    if (byte === QUOTE) view.setUint8(to++, QUOTE);
  }
  view.setUint8(to, QUOTE);
  return to + 1;
}
