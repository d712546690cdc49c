import { type TypeName, TYPES } from '../../types/sql-type.js';
import { batchOf, gatherColumn } from '../../vector/batch.js';
import { type Column, columnOf, rowNumbers } from '../../vector/column.js';
import { compareKeys, type Keys } from '../../vector/compare-keys.js';
import { countLeading, gallop } from '../../vector/search.js';
import { sortOrder } from '../../vector/sort.js';
import type { Index } from './definition.js';
import type { IndexDirectory } from './directory.js';
import type { SortedKeys } from './key-files.js';

/** Values in text form. Their type may be wider than that of the index's column. */
export interface Choices {
  readonly type: TypeName;
  readonly texts: readonly (string | null)[];
}

export interface KeyLimit {
  readonly type: TypeName;
  readonly text: string | null;
  readonly inclusive: boolean;
}

/** Some keys of an index, as plain data. NULL is a value like any other here. */
export interface KeyConditions {
  /** For each of the first columns. */
  readonly choices: readonly Choices[];
  /** For the next column, in the order of the index. */
  readonly from?: KeyLimit;
  readonly to?: KeyLimit;
}

function parsed(type: TypeName, texts: Choices['texts']): Column {
  return columnOf(
    type,
    texts.map((text) => (text === null ? null : TYPES[type].parse(text))),
  );
}

function distinctInOrder({ type, texts }: Choices, key: Index['keys'][number]): Column {
  const column = parsed(type, texts);
  if (texts.length === 1) return column;
  const order = sortOrder(batchOf([column], texts.length), [{ ...key, column: 0 }]);
  const [directions, keys] = [[key], [column]];
  const isNew = (row: number, at: number) => at === 0 || compareKeys(directions, keys, order[at - 1], keys, row) !== 0;
  return gatherColumn(column, order.filter(isNew));
}

/** The keys that meet some conditions, as ranges in the order of the index: one for each combination of choices. */
export class KeyRanges {
  private readonly count: number;
  private readonly starts: Keys;
  private readonly ends: Keys;

  constructor(
    private readonly index: Index,
    private readonly conditions: KeyConditions,
  ) {
    const choices = conditions.choices.map((each, at) => distinctInOrder(each, index.keys[at]));
    const count = choices.reduce((product, { values }) => product * values.length, 1);
    const repeated = (column: Column, times: number) => {
      const { length } = column.values;
      if (length === count) return column;
      return gatherColumn(
        column,
        rowNumbers(count).map((range) => Math.floor(range / times) % length),
      );
    };
    let times = count;
    const prefix = choices.map((column) => repeated(column, (times /= column.values.length)));
    const upTo = (limit?: KeyLimit) => (limit ? [...prefix, repeated(parsed(limit.type, [limit.text]), 1)] : prefix);
    this.count = count;
    this.starts = upTo(conditions.from);
    this.ends = upTo(conditions.to);
  }

  /** Whether a key comes before a range; by default, before them all. */
  isBefore(keys: Keys, row: number, range = 0): boolean {
    const order = compareKeys(this.index.keys, keys, row, this.starts, range);
    return order < 0 || (order === 0 && this.conditions.from?.inclusive === false);
  }

  isAfter(keys: Keys, row: number, range = this.count - 1): boolean {
    const order = compareKeys(this.index.keys, keys, row, this.ends, range);
    return order > 0 || (order === 0 && this.conditions.to?.inclusive === false);
  }

  /** The first range that does not end before a key. */
  private firstReaching(keys: Keys, row: number, from = 0): number {
    return gallop(from, this.count, (range) => this.isAfter(keys, row, range));
  }

  /** The segments that may have such keys, by ascending first key. */
  places(directory: IndexDirectory): number[] {
    const { firsts, lasts } = directory;
    if (this.count === 0) return [];
    const places = directory.meeting(
      (place) => !this.isAfter(firsts, place),
      (place) => !this.isBefore(lasts, place),
    );
    if (this.count === 1) return places;
    return places.filter((place) => !this.isBefore(lasts, place, this.firstReaching(firsts, place)));
  }

  /** The ascending ranks of a segment's keys that are within the ranges. */
  ranks({ keys, rows: { length } }: SortedKeys): Int32Array {
    const spans: number[] = [];
    let total = 0;
    for (let rank = 0, range = 0; rank < length && range < this.count; range++) {
      if (this.count > 1) range = this.firstReaching(keys, rank, range);
      if (range === this.count) break;
      const isEarly = (other: number) => this.isBefore(keys, other, range);
      const start = rank === 0 ? countLeading(length, isEarly) : gallop(rank, length, isEarly);
      rank = gallop(start, length, (other) => !this.isAfter(keys, other, range));
      if (rank > start) spans.push(start, rank);
      total += rank - start;
    }
    if (spans.length === 2) return rowNumbers(length).subarray(spans[0], spans[1]);
    const ranks = new Int32Array(total);
    for (let span = 0, at = 0; span < spans.length; span += 2)
      for (let rank = spans[span]; rank < spans[span + 1]; rank++) ranks[at++] = rank;
    return ranks;
  }
}

const rangesByConditions = new WeakMap<KeyConditions, KeyRanges>();

/** A long list of choices is sorted once, and not for each page. */
export function rangesOf(search: KeyConditions & { readonly index: Index }): KeyRanges {
  let ranges = rangesByConditions.get(search);
  if (!ranges) rangesByConditions.set(search, (ranges = new KeyRanges(search.index, search)));
  return ranges;
}
