import { type Batch, batchBytes, batchOf, sliceColumn } from '../vector/batch.js';
import { type Column, textColumn, type TextColumn } from '../vector/column.js';
import { dictionaryOf } from '../vector/group-table.js';
import { scratchInts } from '../vector/scratch.js';
import { hashesOf, lowerBound } from './spills/hash-ranges.js';

/** Pairs of a probe row and a table row with the same hash, in probe order. Valid until the next are found. */
export interface Candidates {
  readonly probeRows: Int32Array;
  readonly tableRows: Int32Array;
  /** How many probe rows have had all their pairs. */
  readonly finished: number;
  /** How many pairs the probe row after those has had. */
  readonly tried: number;
}

const probeScratch = scratchInts();
const tableScratch = scratchInts();

const SAMPLE_ROWS = 2048;

/** Text that repeats gets a small dictionary, which the operators above hash, compare and copy much faster. */
function compacted(column: Column): Column {
  if (column.form !== 'text' || column.values.length < SAMPLE_ROWS) return column;
  if (dictionaryOf(sliceColumn(column, 0, SAMPLE_ROWS)).values.values.length > SAMPLE_ROWS / 2) return column;
  const { codes, values } = dictionaryOf(column);
  return textColumn((values as TextColumn).entries, column.nulls, codes);
}

/** Rows sorted by hash, with a directory on the hash's leading bits. A probe's candidates lie side by side. */
export class JoinTable {
  readonly rows: Batch;
  private readonly hashes: Int32Array;
  /** For each bucket, its first row. */
  private readonly starts: Int32Array;
  private readonly least: number;
  private readonly greatest: number;
  private readonly shift: number;

  constructor(rows: Batch) {
    this.rows = batchOf(rows.columns.map(compacted), rows.length);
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

  /** The first row whose hash is at least `hash`, which lies between the least and the greatest. */
  private seek(hash: number): number {
    const { hashes, starts } = this;
    const bucket = (hash - this.least) >>> this.shift;
    const end = starts[bucket + 1];
    let first = starts[bucket];
    if (end - first > 8) first = lowerBound(hashes, hash, first, end);
    // The usual step takes no branch. No search can pass the row of the greatest hash.
    first += +(hashes[first] < hash);
    while (hashes[first] < hash) first++;
    return first;
  }

  /** At most one pair for each probe, and `most` in all. */
  firstCandidates(probes: Int32Array, most: number): Candidates {
    const { hashes, least, greatest } = this;
    const probeRows = probeScratch(most + 1);
    const tableRows = tableScratch(most + 1);
    let pairs = 0;
    let probe = 0;
    for (; probe < probes.length; probe++) {
      const hash = probes[probe];
      if (hash < least || hash > greatest) continue;
      const row = this.seek(hash);
      const found = +(hashes[row] === hash);
      if (pairs + found > most) break;
      probeRows[pairs] = probe;
      tableRows[pairs] = row;
      pairs += found;
    }
    return {
      probeRows: probeRows.subarray(0, pairs),
      tableRows: tableRows.subarray(0, pairs),
      finished: probe,
      tried: 0,
    };
  }

  /** Up to `most` pairs for the first `count` probes, where the first probe has had `tried` pairs already. */
  candidates(probes: Int32Array, count: number, tried: number, most: number): Candidates {
    const { hashes, least, greatest } = this;
    const probeRows = probeScratch(most);
    const tableRows = tableScratch(most);
    let pairs = 0;
    let probe = 0;
    let skipped = tried;
    probing: for (; probe < count; probe++, skipped = 0) {
      const hash = probes[probe];
      if (hash < least || hash > greatest) continue;
      const first = this.seek(hash);
      for (let row = first + skipped; row < hashes.length && hashes[row] === hash; row++) {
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
