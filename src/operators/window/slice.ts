import type { Expression } from '../../expressions/expression.js';
import type { Eventually } from '../../storage/cache.js';
import { type Batch, batchOf, gatherColumn, gatherOrNull, sliceBatch } from '../../vector/batch.js';
import { type Column, columnOf, rowNumbers } from '../../vector/column.js';
import { concatBatches, withOwnText } from '../../vector/column-builder.js';
import type { RowRange } from '../spills/sorted-runs.js';
import type { InputChunk, Outline } from './outline.js';
import { computeColumn } from './totals.js';

/** For each of some rows or frames, a range of rows of the whole input. Neither list ever decreases. */
export interface Spans {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
}

/** The group of each row, and that group's number among all of the input's. */
export interface RowGroups extends Spans {
  readonly numbers: Float64Array;
}

/** Stands for a row that does not exist. */
export const NO_ROW = -1;

/** How many other chunks stay at hand, whatever the cache does. */
const CHUNKS_HELD = 2;

/** Some rows of one chunk, whose calls are being computed, and their way to all other rows. */
export class Slice {
  readonly rows: Batch;
  readonly length: number;
  private readonly held = new Map<number, InputChunk>();
  private readonly grouped = new Map<number, RowGroups>();

  constructor(
    readonly outline: Outline,
    private readonly load: (chunk: number) => Eventually<InputChunk>,
    private readonly own: InputChunk,
    /** Counted over the whole input, as are all row numbers here. */
    readonly range: RowRange,
    readonly chunk = outline.chunkAt(range.start),
  ) {
    this.rows = sliceBatch(own.rows, range.start - outline.starts[chunk], range.end - outline.starts[chunk]);
    this.length = this.rows.length;
  }

  async read(chunk: number): Promise<InputChunk> {
    if (chunk === this.chunk) return this.own;
    const rows = this.held.get(chunk) ?? (await this.load(chunk));
    this.held.set(chunk, rows);
    if (this.held.size > CHUNKS_HELD) this.held.delete([...this.held.keys()][0]);
    return rows;
  }

  /** The rows that are like each row in their first `keyCount` keys: its partition, or its peers. */
  groups(keyCount: number): RowGroups {
    const groups = this.grouped.get(keyCount) ?? this.findGroups(keyCount);
    this.grouped.set(keyCount, groups);
    return groups;
  }

  private findGroups(keyCount: number): RowGroups {
    const { before, lastStart, nextStart } = this.outline.groups(keyCount);
    const { chunk, length } = this;
    const { shared } = this.own;
    const base = this.outline.starts[chunk];
    const first = this.range.start - base;
    const [starts, ends, numbers] = Array.from({ length: 3 }, () => new Float64Array(length));
    for (let row = 0, start = lastStart[chunk], number = before[chunk] - 1; row < first + length; row++) {
      if (shared[row] < keyCount) {
        start = base + row;
        number++;
      }
      if (row < first) continue;
      starts[row - first] = start;
      numbers[row - first] = number;
    }
    for (let row = shared.length - 1, end = nextStart[chunk]; row >= first; row--) {
      if (row < first + length) ends[row - first] = end;
      if (shared[row] < keyCount) end = base + row;
    }
    return { starts, ends, numbers };
  }

  /** An expression's value in any rows of the input, with NULL for `NO_ROW`. Each chunk is read once. */
  async fetch(value: Expression, rows: Float64Array): Promise<Column> {
    const { starts } = this.outline;
    // For each row: its place in the list of those wanted from its chunk. Repeats share a place.
    const places = new Int32Array(rows.length).fill(-1);
    const chunks = new Int32Array(rows.length);
    const wanted = new Map<number, number[]>();
    let list: number[] = [];
    for (let at = 0, chunk = -1; at < rows.length; at++) {
      if (rows[at] === NO_ROW) continue;
      if (chunk < 0 || rows[at] < starts[chunk] || rows[at] >= starts[chunk + 1]) {
        chunk = this.outline.chunkAt(rows[at]);
        wanted.set(chunk, (list = wanted.get(chunk) ?? []));
      }
      const row = (rows[at] - starts[chunk]) | 0;
      if (list.length === 0 || list[list.length - 1] !== row) list.push(row);
      places[at] = list.length - 1;
      chunks[at] = chunk;
    }

    const parts = [batchOf([columnOf(value.type, [])], 0)];
    const firstPlaces = new Int32Array(this.outline.chunkCount);
    let count = 0;
    for (const [chunk, picked] of wanted) {
      const values = gatherColumn(computeColumn(value, (await this.read(chunk)).rows), new Int32Array(picked));
      parts.push(batchOf([chunk === this.chunk ? values : withOwnText(values)], picked.length));
      firstPlaces[chunk] = count;
      count += picked.length;
    }
    for (let at = 0; at < rows.length; at++) if (places[at] >= 0) places[at] += firstPlaces[chunks[at]];
    return gatherOrNull(concatBatches(parts.slice(count > 0 ? 1 : 0)).columns[0], places, value.type);
  }

  /** Each row's own number, plus `offset`. */
  rowNumbers(offset = 0): Float64Array {
    const numbers = new Float64Array(rowNumbers(this.length));
    const first = this.range.start + offset;
    for (let row = 0; row < numbers.length; row++) numbers[row] += first;
    return numbers;
  }
}
