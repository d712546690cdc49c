import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Segment } from './table.js';

/** Some rows of a segment: a bit for each stored row, deflated, in base64. */
export type RowSet = string;

export function encodeRowSet(bits: Uint8Array): RowSet {
  return deflateRawSync(bits, { level: 1 }).toString('base64');
}

export function decodeRowSet(rows: RowSet): Uint8Array {
  return inflateRawSync(Buffer.from(rows, 'base64'));
}

export function emptyBits(segment: Segment): Uint8Array {
  return new Uint8Array(Math.ceil(segment.rows / 8));
}

export function hasBit(bits: Uint8Array, row: number): boolean {
  return (bits[row >> 3] & (1 << (row & 7))) !== 0;
}

export function countBits(bits: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bits.length; at++) for (let byte = bits[at]; byte !== 0; byte &= byte - 1) count++;
  return count;
}

const decoded = new WeakMap<Segment, Uint8Array>();

/** A bit for each stored row, set if it is deleted. Undefined if none is. */
export function deletedBits(segment: Segment): Uint8Array | undefined {
  if (!segment.deleted) return undefined;
  let bits = decoded.get(segment);
  if (!bits) decoded.set(segment, (bits = decodeRowSet(segment.deleted.rows)));
  return bits;
}

/** The segment with more of its rows deleted. */
export function withDeleted(segment: Segment, rows: RowSet): Segment {
  const [bits, before] = [decodeRowSet(rows), deletedBits(segment)];
  if (before) for (let at = 0; at < bits.length; at++) bits[at] |= before[at];
  const result = { ...segment, deleted: { count: countBits(bits), rows: before ? encodeRowSet(bits) : rows } };
  decoded.set(result, bits);
  return result;
}

/** The positions of the rows that are left, among the first `end` stored ones. */
export function livePositions(segment: Segment, end = segment.rows): Int32Array {
  const bits = deletedBits(segment) ?? emptyBits(segment);
  const positions = new Int32Array(Math.min(end, segment.rows - (segment.deleted?.count ?? 0)) + 1);
  let count = 0;
  for (let at = 0; at * 8 < end; at++) {
    const byte = bits[at];
    if (byte === 0xff) continue;
    for (let row = at * 8, stop = Math.min(end, row + 8); row < stop; row++) {
      positions[count] = row;
      count += ((byte >> (row & 7)) & 1) ^ 1;
    }
  }
  return positions.subarray(0, count);
}

export function positionsIn(rows: RowSet): Int32Array {
  const bits = decodeRowSet(rows);
  const positions = new Int32Array(countBits(bits));
  for (let at = 0, count = 0; count < positions.length; at++)
    for (let byte = bits[at]; byte !== 0; byte &= byte - 1) positions[count++] = at * 8 + 31 - Math.clz32(byte & -byte);
  return positions;
}
