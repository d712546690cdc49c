import { TYPES, type Value } from '../../types/sql-type.js';
import { batchOf } from '../../vector/batch.js';
import { columnOf } from '../../vector/column.js';
import { compareKeys, type Keys } from '../../vector/compare-keys.js';
import { countLeading } from '../../vector/search.js';
import type { Table } from '../table.js';
import type { Index, KeyText } from './definition.js';
import { keyFileOf } from './key-files.js';
import { comparedType, indexedTypes, keyOrder } from './keys.js';

export type SegmentedTable = Pick<Table, 'columns' | 'segments'>;

/** The most segments, and the most rows of segments, that span any one key. */
export interface Overlap {
  readonly segments: number;
  readonly rows: number;
}

/** A bound outlives many states of its table. */
const parsedBounds = new WeakMap<KeyText, readonly (Value | null)[]>();

/** Tells which segments can have which keys of an index, from the catalog alone. A segment is known by its place. */
export class IndexDirectory {
  /** A row for each segment. */
  readonly firsts: Keys;
  readonly lasts: Keys;
  /** The places by ascending first key. */
  readonly byFirst: Int32Array;
  /** Those of the segments that are themselves in the order of the index. */
  readonly rowsInOrder: number;
  /** A tree whose leaves are `byFirst`. Each node has the place with the greatest last key below it, or -1. */
  private readonly reach: Int32Array;
  private readonly rows: readonly number[];
  private knownOverlap: Overlap | undefined;

  constructor(
    table: SegmentedTable,
    readonly index: Index,
  ) {
    const types = indexedTypes(table, index).map(comparedType);
    const parse = (bound: KeyText) => {
      const values =
        parsedBounds.get(bound) ?? bound.map((text, at) => (text === null ? null : TYPES[types[at]].parse(text)));
      parsedBounds.set(bound, values);
      return values;
    };
    [this.firsts, this.lasts] = (['first', 'last'] as const).map((end) => {
      const bounds = table.segments.map((segment) => parse(keyFileOf(segment, index)[end]));
      return types.map((type, at) =>
        columnOf(
          type,
          bounds.map((bound) => bound[at]),
        ),
      );
    });
    const count = table.segments.length;
    this.rows = table.segments.map(({ rows }) => rows);
    this.rowsInOrder = table.segments.reduce((sum, each) => sum + (keyFileOf(each, index).inOrder ? each.rows : 0), 0);
    this.byFirst = keyOrder(index, batchOf(this.firsts, count));
    const leaves = 2 ** Math.ceil(Math.log2(Math.max(1, count)));
    this.reach = new Int32Array(leaves * 2).fill(-1);
    this.reach.set(this.byFirst, leaves);
    for (let node = leaves - 1; node > 0; node--) {
      const [a, b] = [this.reach[node * 2], this.reach[node * 2 + 1]];
      this.reach[node] = b >= 0 && compareKeys(index.keys, this.lasts, b, this.lasts, a) > 0 ? b : a;
    }
  }

  get overlap(): Overlap {
    if (this.knownOverlap) return this.knownOverlap;
    const { index, firsts, lasts, byFirst } = this;
    const byLast = keyOrder(index, batchOf(lasts, byFirst.length));
    const most = { segments: 0, rows: 0 };
    let [ended, rows] = [0, 0];
    byFirst.forEach((place, at) => {
      while (compareKeys(index.keys, lasts, byLast[ended], firsts, place) < 0) rows -= this.rows[byLast[ended++]];
      rows += this.rows[place];
      most.segments = Math.max(most.segments, at + 1 - ended);
      most.rows = Math.max(most.rows, rows);
    });
    return (this.knownOverlap = most);
  }

  /**
   * The places, by ascending first key, of the segments that meet a range of keys: those that start before its end and end
   * after its start. The others cost nothing.
   */
  meeting(startsInTime: (place: number) => boolean, endsInTime: (place: number) => boolean): number[] {
    const { byFirst, reach } = this;
    const end = countLeading(byFirst.length, (at) => startsInTime(byFirst[at]));
    const places: number[] = [];
    const visit = (node: number, first: number, leaves: number): void => {
      if (first >= end || !endsInTime(reach[node])) return;
      if (leaves === 1) return void places.push(reach[node]);
      visit(node * 2, first, leaves / 2);
      visit(node * 2 + 1, first + leaves / 2, leaves / 2);
    };
    visit(1, 0, reach.length / 2);
    return places;
  }

  /** The same for the keys from one row of `keys` to another, which may have only the index's first columns. */
  between(keys: Keys, least: number, greatest: number): number[] {
    const order = this.index.keys;
    return this.meeting(
      (place) => compareKeys(order, this.firsts, place, keys, greatest) <= 0,
      (place) => compareKeys(order, this.lasts, place, keys, least) >= 0,
    );
  }
}

const directories = new WeakMap<SegmentedTable['segments'], Map<string, IndexDirectory>>();

export function directoryOf(table: SegmentedTable, index: Index): IndexDirectory {
  let known = directories.get(table.segments);
  if (!known) directories.set(table.segments, (known = new Map<string, IndexDirectory>()));
  let directory = known.get(index.id);
  if (!directory) known.set(index.id, (directory = new IndexDirectory(table, index)));
  return directory;
}
