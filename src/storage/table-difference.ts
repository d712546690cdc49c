import { deletedBits, emptyBits, encodeRowSet } from './delete-vector.js';
import { liveRows, type Segment } from './table.js';

/** Segments whose live rows came, and others whose live rows went. A row that only moved is in both. */
export interface SegmentDifference {
  readonly added: readonly Segment[];
  readonly removed: readonly Segment[];
}

/** The segment with only those rows alive that `later` has lost. */
function lostRows(earlier: Segment, later: Segment): Segment {
  const [was, is] = [earlier, later].map((segment) => deletedBits(segment) ?? emptyBits(segment));
  const others = is.map((byte, at) => ~byte | was[at]);
  return {
    ...later,
    deleted: { count: later.rows - (liveRows(earlier) - liveRows(later)), rows: encodeRowSet(others) },
  };
}

/** Between two states of a table that have the same columns. */
export function segmentDifference(before: readonly Segment[], after: readonly Segment[]): SegmentDifference {
  const earlier = new Map(before.map((segment) => [segment.id, segment]));
  const [added, removed]: Segment[][] = [[], []];
  for (const segment of after) {
    const was = earlier.get(segment.id);
    if (!was) added.push(segment);
    else if (liveRows(was) > liveRows(segment)) removed.push(lostRows(was, segment));
    earlier.delete(segment.id);
  }
  return { added, removed: [...removed, ...earlier.values()] };
}
