import type { ThreadResources } from '../../runtime/task.js';
import { livePositions } from '../../storage/delete-vector.js';
import { readRows } from '../../storage/segment-reader.js';
import type { Segment } from '../../storage/table.js';
import type { Batch } from '../../vector/batch.js';

/** Reads rows that are about to move, and so stay out of the cache: by default every column of the live ones. */
export function readOnce(
  resources: ThreadResources,
  segment: Segment,
  positions: readonly number[] = [...segment.columns.keys()],
  rows = segment.deleted && livePositions(segment),
): Promise<Batch> {
  return readRows(resources, segment, positions, rows, false);
}
