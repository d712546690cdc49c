import { limitError } from '../../types/errors.js';
import { type Batch, gatherBatch, pickColumns, sliceBatch } from '../../vector/batch.js';
import { type SortKey, sortOrder } from '../../vector/sort.js';
import { areUnordered } from './fences.js';
import type { RunIndex } from './run-index.js';
import type { Spills } from './spills.js';

/** The rows from `start` up to `end` of a merged order. */
export interface RowRange {
  readonly start: number;
  readonly end: number;
}

/** The most that is merged at once where the fences cannot tell keys apart. */
const MOST_UNORDERED_BYTES = 128 * 2 ** 20;

/** Some consecutive runs of an index, from which any range of their merged order can be read directly. */
export class SortedRuns {
  /** The blocks, in the order of their fences. */
  private readonly blocks: Int32Array;
  /** For the first of some places whose fences cannot be ordered: the place after them. */
  private readonly unordered = new Map<number, number>();

  constructor(
    private readonly index: RunIndex,
    private readonly keys: readonly SortKey[],
    firstRun = 0,
    endRun = index.runCount,
  ) {
    const first = index.runs.indexOf(firstRun);
    const end = index.runs.lastIndexOf(Math.min(endRun, index.runCount) - 1) + 1;
    const fenceKeys = keys.map((key, column) => ({ ...key, column }));
    this.blocks =
      first < 0
        ? new Int32Array(0)
        : sortOrder(sliceBatch(index.fences, first, end), fenceKeys).map((at) => at + first);
    for (let start = 0, next = 1; start < this.blocks.length; start = next++) {
      while (next < this.blocks.length && areUnordered(index.fences, this.blocks[start], this.blocks[next])) next++;
      if (next - start < 2) continue;
      this.unordered.set(start, next);
      this.blocks.subarray(start, next).sort();
    }
  }

  /** Cuts the first `limit` rows into ranges of about `bytes`. */
  ranges(bytes: number, limit = Infinity): RowRange[] {
    const ranges: RowRange[] = [];
    let start = 0;
    let end = 0;
    let size = 0;
    for (let at = 0; at < this.blocks.length && start < limit; at++) {
      end += this.index.rows[this.blocks[at]];
      size += this.index.lengths[this.blocks[at]];
      if (size < bytes && at < this.blocks.length - 1) continue;
      ranges.push({ start, end: Math.min(end, limit) });
      [start, size] = [end, 0];
    }
    return ranges;
  }

  /**
   * The blocks that may hold rows of a range, and how many rows lie in blocks wholly before it. The place of a fence in
   * the merged order is at most the rows of all blocks with earlier fences, and at least that less the latest block of
   * each run. So at most about two blocks a run are read in vain.
   */
  cover({ start, end }: RowRange): { blocks: number[]; rowsBefore: number } {
    const { rows, runs, runCount } = this.index;
    const latest = new Int32Array(runCount).fill(-1);
    const blocks: number[] = [];
    let earlier = 0;
    let open = 0;
    let rowsBefore = 0;
    for (let first = 0, next: number; first < this.blocks.length && earlier - open < end; first = next) {
      next = this.unordered.get(first) ?? first + 1;
      // Any of these fences may be the last of them.
      let through = earlier;
      for (let at = first; at < next; at++) through += rows[this.blocks[at]];
      for (let at = first; at < next; at++) {
        const block = this.blocks[at];
        const previous = latest[runs[block]];
        const previousRows = previous < 0 ? 0 : rows[previous];
        if (through - rows[block] <= start) rowsBefore += previousRows;
        else if (previous >= 0) blocks.push(previous);
        latest[runs[block]] = block;
        open += rows[block] - previousRows;
      }
      earlier = through;
    }
    return { blocks: [...blocks, ...latest.filter((block) => block >= 0)].sort((a, b) => a - b), rowsBefore };
  }

  /** The sort is stable and the blocks are in input order, so ties keep that order. */
  async read(spills: Spills, range: RowRange, output?: readonly number[]): Promise<Batch> {
    const { blocks, rowsBefore } = this.cover(range);
    if (this.unordered.size > 0 && this.index.bytesOf(blocks) > MOST_UNORDERED_BYTES) {
      throw limitError(
        'program_limit_exceeded',
        'too many rows have sort keys that are alike in their first 1,024 bytes',
        {
          hint: 'Sort by a shorter value, such as substr(column, 1, 200).',
        },
      );
    }
    const rows = await this.index.read(spills, blocks);
    const order = sortOrder(rows, this.keys).subarray(range.start - rowsBefore, range.end - rowsBefore);
    return gatherBatch(output ? pickColumns(rows, output) : rows, order);
  }
}
