import type { IndexScanNode } from '../../plan/physical.js';
import { directoryOf } from '../../storage/indexes/directory.js';
import { type KeyRanges, rangesOf } from '../../storage/indexes/key-ranges.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { compareKeys, type Direction, type Keys } from '../../vector/compare-keys.js';
import { countLeading } from '../../vector/search.js';
import { withinBounds } from './kept-segments.js';

/** One key. */
export interface Point {
  readonly keys: Keys;
  readonly row: number;
}

/** A morsel starts `piece / pieces` of the way through those keys of one segment that come before the start of another. */
export interface MorselStart {
  readonly place: number;
  readonly before: number | undefined;
  readonly piece: number;
  readonly pieces: number;
}

/** What the catalog tells of an index scan. Start, end, before and after all go by the direction of the scan. */
export class ScanOrder {
  readonly backward: boolean;
  readonly ranges: KeyRanges;
  /** The segments that may have rows, by where they start. */
  readonly places: readonly number[];
  private readonly directions: readonly Direction[];
  private readonly starts: Keys;
  private readonly ends: Keys;
  private knownMorsels: readonly MorselStart[] | undefined;

  constructor(
    private readonly table: Table,
    node: IndexScanNode,
    snapshot: Snapshot,
  ) {
    const { search, backward } = node;
    const directory = directoryOf(table, search.index);
    const { firsts, lasts } = directory;
    this.backward = backward ?? false;
    this.directions = search.index.keys;
    [this.starts, this.ends] = backward ? [lasts, firsts] : [firsts, lasts];
    this.ranges = rangesOf(search);
    const places = withinBounds(node, snapshot, this.ranges.places(directory));
    this.places = backward ? places.sort((a, b) => this.compare(lasts, a, lasts, b)) : places;
  }

  compare(a: Keys, aRow: number, b: Keys, bRow: number): number {
    const order = compareKeys(this.directions, a, aRow, b, bRow);
    return this.backward ? -order : order;
  }

  isBefore(a: Point, b: Point): boolean {
    return this.compare(a.keys, a.row, b.keys, b.row) < 0;
  }

  startOf(place: number): Point {
    return { keys: this.starts, row: place };
  }

  endsBefore(place: number, { keys, row }: Point): boolean {
    return this.compare(this.ends, place, keys, row) < 0;
  }

  /** How many of `places` have started by the first wanted key at or after `from`: at least one. */
  startedBy(from: Point | undefined): number {
    const { places, ranges, starts } = this;
    const hasStarted = (place: number) =>
      (this.backward ? ranges.isAfter(starts, place) : ranges.isBefore(starts, place)) ||
      (from !== undefined && !this.isBefore(from, this.startOf(place)));
    return Math.max(
      1,
      countLeading(places.length, (at) => hasStarted(places[at])),
    );
  }

  /**
   * About one for each large segment. The keys between the starts of two of those are cut into as many pieces as such
   * segments end there. So segments that lie apart are a morsel each, and those that overlap are cut across.
   */
  get morsels(): readonly MorselStart[] {
    if (this.knownMorsels) return this.knownMorsels;
    const rowsOf = (place: number) => this.table.segments[place].rows;
    const most = this.places.reduce((rows, place) => Math.max(rows, rowsOf(place)), 0);
    const large = this.places.filter((place) => rowsOf(place) * 2 > most);
    const ending = large.map(() => 0);
    for (const place of large) {
      const passed = countLeading(large.length, (at) => this.compare(this.starts, large[at], this.ends, place) < 0);
      ending[Math.max(0, passed - 1)]++;
    }
    return (this.knownMorsels = large.flatMap((place, at) =>
      Array.from({ length: ending[at] }, (_, piece) => ({
        place,
        before: large.at(at + 1),
        piece,
        pieces: ending[at],
      })),
    ));
  }
}
