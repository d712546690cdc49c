import { packBits } from '../../storage/arrow-buffers.js';
import type { TextEntries } from '../../vector/text-entries.js';
import type { ByteSink } from '../byte-sink.js';

// Parquet's encodings of levels, dictionary codes and text. Each appends to a page.

function writeVarint(page: ByteSink, value: number): void {
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) page.bytes[page.length++] = rest | 0x80;
  page.bytes[page.length++] = rest;
}

export function writeBytes(page: ByteSink, bytes: Uint8Array): void {
  page.reserve(bytes.length);
  page.bytes.set(bytes, page.length);
  page.length += bytes.length;
}

/** Definition levels after their length: one repeated run if there is no NULL, and otherwise one bit-packed run. */
export function writeLevels(page: ByteSink, rows: number, nulls: Uint8Array | null): void {
  page.reserve(16);
  const start = (page.length += 4);
  writeVarint(page, nulls ? Math.ceil(rows / 8) * 2 + 1 : rows * 2);
  writeBytes(page, nulls ? packBits(nulls, 0) : Uint8Array.of(1));
  page.view.setInt32(start - 4, page.length - start, true);
}

/** Codes into a dictionary of up to 2^16 entries: their width in bits, then one bit-packed run. */
export function writeCodes(page: ByteSink, codes: Int32Array, entries: number): void {
  const width = Math.max(1, 32 - Math.clz32(entries - 1));
  page.reserve(1);
  page.bytes[page.length++] = width;
  writePacked(page, codes, width);
}

/** Repetition or definition levels of `width` bits, after their length. */
export function writeListLevels(page: ByteSink, levels: Int32Array, width: number): void {
  page.reserve(4);
  const start = (page.length += 4);
  writePacked(page, levels, width);
  page.view.setInt32(start - 4, page.length - start, true);
}

function writePacked(page: ByteSink, codes: Int32Array, width: number): void {
  const groups = Math.ceil(codes.length / 8);
  page.reserve(16 + groups * width);
  writeVarint(page, groups * 2 + 1);
  const { view } = page;
  let at = page.length;
  let pending = 0;
  let bits = 0;
  for (let row = 0; row < codes.length; row++) {
    pending |= codes[row] << bits;
    bits += width;
    view.setInt32(at, pending, true);
    at += bits >> 3;
    pending >>>= bits & ~7;
    bits &= 7;
  }
  page.length += groups * width;
  page.bytes.fill(0, at + Math.sign(bits), page.length);
}

/** Below this length a loop copies faster than a native call. */
const SHORT = 64;

/** Every entry, each after its length. */
export function writePlainText(page: ByteSink, { bytes, view: source, offsets, count }: TextEntries): void {
  page.reserve(count * 4 + offsets[count] + 4);
  const { view } = page;
  let at = page.length;
  for (let entry = 0; entry < count; entry++) {
    const start = offsets[entry];
    const length = offsets[entry + 1] - start;
    view.setInt32(at, length, true);
    at += 4;
    if (length > SHORT || start + length + 4 > bytes.length) bytes.copy(page.bytes, at, start, start + length);
    else for (let k = 0; k < length; k += 4) view.setInt32(at + k, source.getInt32(start + k, true), true);
    at += length;
  }
  page.length = at;
}
