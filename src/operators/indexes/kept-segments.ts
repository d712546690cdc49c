import type { SegmentChoice } from '../../plan/physical.js';
import { chooseSegments, segmentsAt } from '../../plan/pruning/choose-segments.js';
import { leavesOfScan } from '../../plan/pruning/scan-leaves.js';
import type { Snapshot } from '../../storage/snapshot.js';
import { tableOf } from '../scan.js';

/** Leaves some of the places of segments that an index has found, in their order. */
export type PlaceFilter = (places: number[]) => number[];

/** Keeps to the partitions that a scan would read. */
export function inPartitions(node: SegmentChoice, snapshot: Snapshot): PlaceFilter {
  const table = tableOf(snapshot, node);
  const leaves = leavesOfScan(node, snapshot);
  const segments = leaves ? segmentsAt(table, leaves) : table.segments;
  if (segments === table.segments) return (places) => places;
  const kept = new Set(segments);
  return (places) => places.filter((place) => kept.has(table.segments[place]));
}

/** The places of those segments that a scan would read. The table's other segments are not looked at. */
export function withinBounds(node: SegmentChoice, snapshot: Snapshot, found: number[]): number[] {
  const places = inPartitions(node, snapshot)(found);
  if (node.bounds.length === 0) return places;
  const table = tableOf(snapshot, node);
  const segments = places.map((place) => table.segments[place]);
  const kept = new Set(chooseSegments({ ...table, partitioning: undefined, segments }, node.bounds));
  return places.filter((_, at) => kept.has(segments[at]));
}
