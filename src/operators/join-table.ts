import { type Batch, batchBytes, batchOf, sliceColumn } from '../vector/batch.js';
import { type Column, textColumn, type TextColumn } from '../vector/column.js';
import { dictionaryOf } from '../vector/group-table.js';
import { FIRST_MIXED } from '../vector/hash.js';
import { scratchInts } from '../vector/scratch.js';
import type { Pairs } from './pairs.js';
import { Sieve } from './sieve.js';
import { hashesOf, lowerBound } from './spills/hash-ranges.js';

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

// The long loops take only arrays and numbers, so that V8 keeps their optimized code from one query to the next.

function bucketOf(hash: number, low: number, high: number, shift: number): number {
  return (Math.min(Math.max(hash, low), high) - low) >>> shift;
}

/** Each bucket's first row. */
function directoryOf(hashes: Int32Array, first: number, low: number, high: number, shift: number): Int32Array {
  const starts = new Int32Array(((high - low) >>> shift) + 2);
  for (let row = first; row < hashes.length; row++) starts[bucketOf(hashes[row], low, high, shift) + 1]++;
  for (let bucket = 0, start = first; bucket < starts.length; bucket++) starts[bucket] = start += starts[bucket];
  return starts;
}

function hasRepeats(hashes: Int32Array, first: number): boolean {
  for (let row = first + 1; row < hashes.length; row++) if (hashes[row] === hashes[row - 1]) return true;
  return false;
}

/** So few rows at each end may lie outside the directory's span, so that a stray key cannot crowd the rest together. */
const STRAY_SHARE = 1 / 256;

/** Rows sorted by hash, with a directory on the hash's leading bits. A probe's candidates lie side by side. */
export class JoinTable {
  readonly rows: Batch;
  private readonly hashes: Int32Array;
  /** For each bucket, its first row. */
  private readonly starts: Int32Array;
  private readonly least: number;
  private readonly greatest: number;
  /** The hashes that the directory spans. Any beyond them belong to the buckets at its ends. */
  private readonly low: number;
  private readonly high: number;
  private readonly shift: number;
  /** Whether no two rows have the same hash. */
  private readonly isUnique: boolean;
  private readonly sieves = new Map<number, Sieve>();

  constructor(rows: Batch) {
    this.rows = batchOf(rows.columns.map(compacted), rows.length);
    const hashes = (this.hashes = hashesOf(rows));
    const first = lowerBound(hashes, 0);
    const strays = Math.floor((hashes.length - first) * STRAY_SHARE);
    const hashAt = (row: number, otherwise: number) => (first < hashes.length ? hashes[row] : otherwise);
    [this.least, this.greatest] = [hashAt(first, 1), hashAt(hashes.length - 1, 0)];
    [this.low, this.high] = [hashAt(first + strays, 0), hashAt(hashes.length - 1 - strays, 0)];
    const span = this.high - this.low;
    // Two to four buckets a row, so that most hold one row or none.
    this.shift = Math.max(0, Math.clz32(hashes.length) - Math.clz32(span) - 1);
    this.starts = directoryOf(hashes, first, this.low, this.high, this.shift);
    this.isUnique = !hasRepeats(hashes, first);
  }

  get bytes(): number {
    return batchBytes(this.rows) + this.starts.byteLength + Math.min(this.rows.length * 64, 2 ** 21);
  }

  /** Whether `hashWholes` gave each key here a hash of its own. */
  get hashesAreKeys(): boolean {
    return this.greatest < FIRST_MIXED;
  }

  sieve(column: number): Sieve {
    const sieve = this.sieves.get(column) ?? new Sieve(this.rows.columns[column]);
    this.sieves.set(column, sieve);
    return sieve;
  }

  /** The first row whose hash is at least `hash`, which lies between the least and the greatest. */
  private seek(hash: number): number {
    const { hashes, starts } = this;
    const bucket = bucketOf(hash, this.low, this.high, this.shift);
    const end = starts[bucket + 1];
    let first = starts[bucket];
    if (end - first > 8 && hashes[first] < hash) first = lowerBound(hashes, hash, first, end);
    // The usual step takes no branch. No search can pass the row of the greatest hash.
    first += +(hashes[first] < hash);
    while (hashes[first] < hash) first++;
    return first;
  }

  /** At most one pair for each probe, and `most` in all. */
  firstCandidates(probes: Int32Array, count: number, most: number): Pairs {
    const { hashes, least, greatest } = this;
    const probeRows = probeScratch(most + 1);
    const tableRows = tableScratch(most + 1);
    let pairs = 0;
    let probe = 0;
    for (; probe < count; probe++) {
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

  /** Valid until the next are found: up to `most` pairs of equal hash for the first `count` probes, where the first probe has had `tried` pairs already. */
  candidates(probes: Int32Array, count: number, tried: number, most: number): Pairs {
    if (this.isUnique && tried === 0) return this.firstCandidates(probes, count, most);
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
