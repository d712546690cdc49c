import { type Batch, batchBytes } from '../vector/batch.js';
import { hashesOf, lowerBound } from './spills/hash-ranges.js';

/** Pairs of a probe row and a table row with the same hash, in probe order. */
export interface Candidates {
  readonly probeRows: Int32Array;
  readonly tableRows: Int32Array;
  /** How many probe rows have had all their pairs. */
  readonly finished: number;
  /** How many pairs the probe row after those has had. */
  readonly tried: number;
}

/** Rows sorted by hash, with a directory on the hash's leading bits. A probe's candidates lie side by side. */
export class JoinTable {
  private readonly hashes: Int32Array;
  /** For each bucket, its first row. */
  private readonly starts: Int32Array;
  private readonly least: number;
  private readonly greatest: number;
  private readonly shift: number;

  constructor(readonly rows: Batch) {
    const hashes = (this.hashes = hashesOf(rows));
    const first = lowerBound(hashes, 0);
    this.least = first < hashes.length ? hashes[first] : 1;
    this.greatest = first < hashes.length ? hashes[hashes.length - 1] : 0;
    const span = Math.max(0, this.greatest - this.least);
    // Two to four buckets a row, so that most hold one row or none.
    this.shift = Math.max(0, Math.clz32(hashes.length) - Math.clz32(span) - 1);
    this.starts = new Int32Array((span >>> this.shift) + 2);
    let bucket = 0;
    for (let row = first; row < hashes.length; row++) {
      for (const own = (hashes[row] - this.least) >>> this.shift; bucket <= own;) this.starts[bucket++] = row;
    }
    this.starts.fill(hashes.length, bucket);
  }

  get bytes(): number {
    return batchBytes(this.rows) + this.starts.byteLength;
  }

  /** Up to `most` pairs for the first `count` probes, where the first probe has had `tried` pairs already. */
  candidates(probes: Int32Array, count: number, tried: number, most: number): Candidates {
    const { hashes, starts, least, greatest, shift } = this;
    const probeRows = new Int32Array(most);
    const tableRows = new Int32Array(most);
    let pairs = 0;
    let probe = 0;
    let skipped = tried;
    probing: for (; probe < count; probe++, skipped = 0) {
      const hash = probes[probe];
      if (hash < least || hash > greatest) continue;
      const bucket = (hash - least) >>> shift;
      const end = starts[bucket + 1];
      let first = starts[bucket];
      if (end - first > 8) first = lowerBound(hashes, hash, first, end);
      // The usual step takes no branch. No search can pass the row of the greatest hash.
      first += +(hashes[first] < hash);
      while (hashes[first] < hash) first++;
      for (let row = first + skipped; row < end && hashes[row] === hash; row++) {
        if (pairs === most) {
          skipped = row - first;
          break probing;
        }
        probeRows[pairs] = probe;
        tableRows[pairs++] = row;
      }
    }
    return {
      probeRows: probeRows.subarray(0, pairs),
      tableRows: tableRows.subarray(0, pairs),
      finished: probe,
      tried: skipped,
    };
  }
}
