import { emptyBits, encodeRowSet, hasBit, type RowSet } from '../storage/delete-vector.js';
import { ROW_IDS_PER_SEGMENT } from '../storage/row-ids.js';
import type { Segment } from '../storage/table.js';

/** Collects rows of some segments by their row ids, with a bit for each row of a segment that has any. */
export class Deletions {
  private readonly bits = new Map<Segment, Uint8Array>();

  constructor(private readonly segments: readonly Segment[]) {}

  get isEmpty(): boolean {
    return this.bits.size === 0;
  }

  /** Returns the places of the ids that were not given before. */
  add(rowIds: Float64Array): Int32Array {
    const fresh = new Int32Array(rowIds.length);
    let count = 0;
    let bits: Uint8Array = new Uint8Array(0);
    for (let at = 0, current = -1; at < rowIds.length; at++) {
      const place = Math.floor(rowIds[at] / ROW_IDS_PER_SEGMENT);
      if (place !== current) bits = this.bitsOf(this.segments[(current = place)]);
      const row = rowIds[at] - place * ROW_IDS_PER_SEGMENT;
      if (!hasBit(bits, row)) fresh[count++] = at;
      bits[row >> 3] |= 1 << (row & 7);
    }
    return fresh.subarray(0, count);
  }

  /** By the id of the segment. */
  rowSets(): Record<string, RowSet> {
    return Object.fromEntries(Array.from(this.bits, ([{ id }, bits]) => [id, encodeRowSet(bits)]));
  }

  private bitsOf(segment: Segment): Uint8Array {
    let bits = this.bits.get(segment);
    if (!bits) this.bits.set(segment, (bits = emptyBits(segment)));
    return bits;
  }
}
