import type { KeyText } from '../../storage/indexes/definition.js';
import { directoryOf } from '../../storage/indexes/directory.js';
import { keyFileOf } from '../../storage/indexes/key-files.js';
import { liveRows, type Segment, storedBytes, type Table } from '../../storage/table.js';
import { compareKeys } from '../../vector/compare-keys.js';
import { SEGMENT_BYTES } from '../environment.js';
import { byPartition } from './rewrite-segments.js';

// Which segments to merge. A merge takes neighbours in one partition, so rows keep their order, or else are clustered.

export type Merge = readonly Segment[];

/** Sizes are in full segments. A tier is merged once so many of it lie together, so a row is rewritten once in each. */
const TIERS = [
  { below: 1 / 128, count: 16 },
  { below: 1 / 16, count: 8 },
  { below: 1 / 2, count: 8 },
] as const;
const [TINY, SMALL] = [TIERS[0].below, TIERS[2].below];

/** A segment is rewritten once this much of it is deleted rows or dropped columns. */
const MOST_WASTE = 1 / 4;

/** Overlapping runs of a clustered table are merged when that makes the longest of them grow by this factor. */
const RUN_GROWTH = 1.5;

/** Keeps what a merge must remember of each row within bounds. */
export const MOST_MERGED = 256;

function wasteOf(segment: Segment): number {
  const bytes = storedBytes(segment.columns);
  return 1 - (liveRows(segment) / segment.rows) * (segment.droppedBytes ? bytes / (bytes + segment.droppedBytes) : 1);
}

/** The longest stretches of items that pass a test, each with the item that follows it. */
function stretches<T>(items: readonly T[], passes: (item: T) => boolean): { items: T[]; next?: T }[] {
  const found: { items: T[]; next?: T }[] = [{ items: [] }];
  for (const item of items) {
    if (passes(item)) found[found.length - 1].items.push(item);
    else found[found.push({ items: [] }) - 2].next = item;
  }
  return found.filter((stretch) => stretch.items.length > 0);
}

function isWidened([text]: KeyText): boolean {
  return text?.endsWith('\u{10FFFF}') === true;
}

function inPieces(segments: readonly Segment[]): Merge[] {
  return Array.from({ length: Math.ceil(segments.length / MOST_MERGED) }, (_, at) =>
    segments.slice(at * MOST_MERGED, (at + 1) * MOST_MERGED),
  );
}

export class MergePolicy {
  private readonly sizes = new WeakMap<Segment, number>();

  constructor(private readonly segmentRows: number) {}

  /** Of its live rows, in full segments. */
  sizeOf(segment: Segment): number {
    let size = this.sizes.get(segment);
    if (size === undefined) {
      const stored = Math.max(segment.rows / this.segmentRows, storedBytes(segment.columns) / SEGMENT_BYTES);
      size = ((segment.isFull ? 1 : stored) * liveRows(segment)) / segment.rows;
      this.sizes.set(segment, size);
    }
    return size;
  }

  totalSize(segments: readonly Segment[]): number {
    return segments.reduce((total, segment) => total + this.sizeOf(segment), 0);
  }

  isTiny(segment: Segment): boolean {
    return this.sizeOf(segment) < TINY;
  }

  /** Merges of tiny segments, which take a moment. */
  light(table: Table): Merge[] {
    return byPartition(table.segments).flatMap((segments) => this.ofTier(segments, 0));
  }

  /** All others. They leave alone the tiny segments at the end, which a light merge may take at any time. */
  heavy(table: Table): Merge[] {
    return byPartition(table.segments).flatMap((all) => {
      const segments = all.slice(0, all.findLastIndex((segment) => !this.isTiny(segment)) + 1);
      const choices = [
        () => this.overlapping(table, segments),
        () => this.ofTier(segments, 2),
        () => this.ofTier(segments, 1),
        () => all.filter((segment) => this.isWasteful(segment)).map((segment) => [segment]),
      ];
      return choices.reduce<Merge[]>((merges, choose) => (merges.length > 0 ? merges : choose()), []);
    });
  }

  /** For VACUUM: among the `eligible`, every merge that gains anything, or with `isFull` all of them. */
  thorough(table: Table, isEligible: (segment: Segment) => boolean, isFull: boolean): Merge[] {
    const gains = (segment: Segment) => isFull || this.sizeOf(segment) < SMALL || wasteOf(segment) > 0;
    const eligible = byPartition(table.segments).flatMap((segments) => stretches(segments, isEligible));
    return eligible.flatMap(({ items: segments }) => {
      if (this.runsOf(table, segments).length > 1) return [segments];
      const merges = stretches(segments, gains).flatMap(({ items }) => inPieces(items));
      return merges.filter((merge) => isFull || merge.length > 1 || wasteOf(merge[0]) > 0);
    });
  }

  /** A segment that was tiny from the start waits for its tier. */
  private isWasteful(segment: Segment): boolean {
    const waste = wasteOf(segment);
    return waste >= MOST_WASTE && this.sizeOf(segment) >= TINY * (1 - waste);
  }

  /** Smaller segments in between go along. A stretch that a large segment follows will not grow, so it is merged as it is. */
  private ofTier(segments: readonly Segment[], tier: number): Merge[] {
    const { below, count } = TIERS[tier];
    const least = tier > 0 ? TIERS[tier - 1].below : 0;
    return stretches(segments, (segment) => this.sizeOf(segment) < below).flatMap(({ items, next }) => {
      const members = items.filter((segment) => this.sizeOf(segment) >= least).length;
      const isClosed = below === SMALL && next !== undefined;
      return members >= count || isClosed ? inPieces(items).filter((merge) => merge.length > 1) : [];
    });
  }

  /** Cuts the segments wherever one does not go on from the last in the first column of the clustering index. */
  private runsOf(table: Table, segments: readonly Segment[]): Segment[][] {
    const index = table.indexes.find(({ id }) => id === table.clusteredBy);
    if (!index || segments.length < 2) return [[...segments]];
    const { firsts, lasts } = directoryOf({ columns: table.columns, segments }, index);
    const runs = [[segments[0]]];
    for (let at = 1; at < segments.length; at++) {
      // Bounds of long text can overlap where the rows do not, and no merge would end that.
      const isExact = ![keyFileOf(segments[at - 1], index).last, keyFileOf(segments[at], index).first].some(isWidened);
      if (isExact && compareKeys(index.keys, lasts.slice(0, 1), at - 1, firsts.slice(0, 1), at) > 0) runs.push([]);
      runs[runs.length - 1].push(segments[at]);
    }
    return runs;
  }

  /** Each row is rewritten a logarithmic number of times, and one key's rows lie in as few runs. */
  private overlapping(table: Table, segments: readonly Segment[]): Merge[] {
    const groups: Segment[][][] = [];
    let room = 0;
    for (const run of this.runsOf(table, segments)) {
      if (run.length >= room) {
        groups.push([]);
        room = MOST_MERGED;
      }
      groups[groups.length - 1].push(run);
      room -= run.length;
    }
    return groups.flatMap((runs) => {
      const sizes = runs.map((run) => this.totalSize(run));
      const start = sizes.findIndex((_, at) => {
        const [total, longest] = [sizes.slice(at).reduce((a, b) => a + b), Math.max(...sizes.slice(at))];
        return total >= longest * RUN_GROWTH && total - longest >= SMALL;
      });
      return start < 0 ? [] : [runs.slice(start).flat()];
    });
  }
}
