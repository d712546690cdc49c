import { viewOf } from '../../vector/text-entries.js';

// Several doubles as one text value, so that they can pass wherever a column can. Each half byte becomes a letter.

export const PACKED_BYTES = 16;

const HALF_BYTES = 0x0f0f0f0f;
const LETTERS = 0x40404040;
const double = new DataView(new ArrayBuffer(8));

export function packDouble(target: DataView, at: number, value: number): void {
  double.setFloat64(0, value, true);
  for (let half = 0; half < 8; half += 4) {
    const word = double.getInt32(half, true);
    target.setInt32(at + half * 2, (word & HALF_BYTES) | LETTERS, true);
    target.setInt32(at + half * 2 + 4, ((word >>> 4) & HALF_BYTES) | LETTERS, true);
  }
}

export function unpackDouble(source: DataView, at: number): number {
  for (let half = 0; half < 8; half += 4) {
    const low = source.getInt32(at + half * 2, true) & HALF_BYTES;
    const high = source.getInt32(at + half * 2 + 4, true) & HALF_BYTES;
    double.setInt32(half, low | (high << 4), true);
  }
  return double.getFloat64(0, true);
}

const pair = Buffer.alloc(2 * PACKED_BYTES);
const pairView = viewOf(pair);

export function packPair(first: number, second: number): string {
  packDouble(pairView, 0, first);
  packDouble(pairView, PACKED_BYTES, second);
  return pair.toString('latin1');
}

export function unpackDoubles(text: string): number[] {
  const view = viewOf(Buffer.from(text, 'latin1'));
  const values = [];
  for (let at = 0; at < text.length; at += PACKED_BYTES) values.push(unpackDouble(view, at));
  return values;
}
