import type { Index } from '../../storage/indexes/definition.js';
import { directoryOf, type IndexDirectory, type SegmentedTable } from '../../storage/indexes/directory.js';
import { keyFileOf } from '../../storage/indexes/key-files.js';
import type { Segment } from '../../storage/table.js';
import { compareKeys } from '../../vector/compare-keys.js';

// What the ranges of keys in the catalog leave open. Nothing is read.

/** The segments that repeat a key, or whose range meets that of another. */
export function tangledSegments(table: SegmentedTable, index: Index): Segment[] {
  const isTangled = table.segments.map((segment) => keyFileOf(segment, index).repeats === true);
  if (table.segments.length > 1) {
    const { firsts, lasts, byFirst } = directoryOf(table, index);
    let furthest = byFirst[0];
    for (const place of byFirst.subarray(1)) {
      if (compareKeys(index.keys, firsts, place, lasts, furthest) <= 0) isTangled[place] = isTangled[furthest] = true;
      if (compareKeys(index.keys, lasts, place, lasts, furthest) > 0) furthest = place;
    }
  }
  return table.segments.filter((_, place) => isTangled[place]);
}

function placesMet(own: IndexDirectory, place: number, other: IndexDirectory): number[] {
  const { keys } = own.index;
  return other.meeting(
    (theirs) => compareKeys(keys, other.firsts, theirs, own.lasts, place) <= 0,
    (theirs) => compareKeys(keys, other.lasts, theirs, own.firsts, place) >= 0,
  );
}

export interface Overlap {
  /** The new segments whose ranges meet those of old ones. */
  readonly near: readonly Segment[];
  /** The places of those old ones, ascending. */
  readonly met: readonly number[];
  /** At most how many searches of a key in a segment would settle it. */
  readonly probes: number;
}

export function overlapOf(old: SegmentedTable, index: Index, fresh: readonly Segment[]): Overlap {
  const [own, other] = [directoryOf({ columns: old.columns, segments: fresh }, index), directoryOf(old, index)];
  const met = new Set<number>();
  let probes = 0;
  const near = fresh.filter((segment, place) => {
    const places = placesMet(own, place, other);
    for (const theirs of places) met.add(theirs);
    probes += segment.rows * places.length;
    return places.length > 0;
  });
  return { near, met: [...met].sort((a, b) => a - b), probes };
}
