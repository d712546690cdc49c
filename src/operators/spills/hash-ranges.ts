import { type Batch, batchOf, gatherBatch, gatherInts } from '../../vector/batch.js';
import { intColumn, isCounting } from '../../vector/column.js';
import { ascending, sortOrder } from '../../vector/sort.js';
import type { RunIndex } from './run-index.js';
import type { Spills } from './spills.js';

// Aggregates and joins write runs sorted by a hash, which is their last column. Partitions are ranges of that hash,
// chosen once all sizes are known.

/** The hash of a join row whose key has a NULL. Such a row matches nothing. */
export const NULL_KEY = -1;

/** The rows whose hash is from `low` up to `high`, and blocks that have some. */
export interface HashRange {
  readonly low: number;
  readonly high: number;
  readonly blocks: readonly number[];
}

export function hashesOf(batch: Batch): Int32Array {
  return batch.columns[batch.columns.length - 1].values as Int32Array;
}

/** The first place from `start` on whose value is at least `value`. */
export function lowerBound(sorted: ArrayLike<number>, value: number, start = 0, end = sorted.length): number {
  let low = start;
  let high = end;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function hashOrder(hashes: Int32Array): Int32Array {
  return sortOrder(batchOf([intColumn(hashes)], hashes.length), [ascending(0)]);
}

export function sortByHash(batch: Batch): Batch {
  const order = hashOrder(hashesOf(batch));
  return isCounting(order) ? batch : gatherBatch(batch, order);
}

/** Ranges of about `bytes` that cover every hash. A hash with more rows than that gets a range to itself. */
export function hashRanges(index: RunIndex, bytes: number): HashRange[] {
  if (index.blockCount === 0) return [];
  const fences = hashesOf(index.fences);
  const lows = [NULL_KEY];
  let size = 0;
  for (const block of hashOrder(fences)) {
    size += index.lengths[block];
    if (size <= bytes) continue;
    const last = lows[lows.length - 1];
    if (fences[block] >= last) lows.push(fences[block] === last ? last + 1 : fences[block]);
    size = index.lengths[block];
  }
  const ranges = lows.map((low, at) => ({ low, high: lows.at(at + 1) ?? 2 ** 31, blocks: [] as number[] }));
  for (let block = 0; block < index.blockCount; block++) {
    const reach = index.runs[block + 1] === index.runs[block] ? fences[block + 1] : Infinity;
    for (let at = lowerBound(lows, fences[block] + 1) - 1; at < lows.length && lows[at] <= reach; at++) {
      ranges[at].blocks.push(block);
    }
  }
  return ranges;
}

/** The range's blocks in groups of about `bytes`: always at least one group. */
export function splitRange(index: RunIndex, range: HashRange, bytes: number): HashRange[] {
  const groups: number[][] = [[]];
  let size = 0;
  for (const block of range.blocks) {
    if (size >= bytes) [groups[groups.length], size] = [[], 0];
    groups[groups.length - 1].push(block);
    size += index.lengths[block];
  }
  return groups.map((blocks) => ({ ...range, blocks }));
}

export function estimatedRows(index: RunIndex, range: HashRange): number {
  return range.blocks.reduce((rows, block) => rows + index.rows[block], 0);
}

function rowsWithin(hashes: Int32Array, low: number, high: number): Int32Array {
  const kept = new Int32Array(hashes.length);
  let count = 0;
  for (let row = 0; row < hashes.length; row++) {
    kept[count] = row;
    count += +(hashes[row] >= low) & +(hashes[row] < high);
  }
  return kept.subarray(0, count);
}

/** The range's rows in the order of their runs, or with `sorted` by hash first. It must have a block. */
export async function readRange(index: RunIndex, spills: Spills, range: HashRange, sorted: boolean): Promise<Batch> {
  const rows = await index.read(spills, range.blocks);
  const hashes = hashesOf(rows);
  const chosen = rowsWithin(hashes, range.low, range.high);
  if (chosen.length === rows.length) return sorted ? sortByHash(rows) : rows;
  if (!sorted) return gatherBatch(rows, chosen);
  return gatherBatch(rows, gatherInts(chosen, hashOrder(gatherInts(hashes, chosen))));
}
