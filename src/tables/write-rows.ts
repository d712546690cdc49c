import type { ThreadResources } from '../runtime/task.js';
import { withKeyFiles } from '../storage/indexes/key-files.js';
import { clustered } from '../storage/indexes/keys.js';
import { divideRows } from '../storage/partitions/divide.js';
import { writeSegment } from '../storage/segment-writer.js';
import type { Segment, TableDefinition } from '../storage/table.js';
import { quoted, sqlError } from '../types/errors.js';
import { type Batch, sliceBatch } from '../vector/batch.js';

export function notNullViolation(table: string, column: string) {
  return sqlError(
    'not_null_violation',
    `null value in column ${quoted(column)} of relation ${quoted(table)} violates not-null constraint`,
  );
}

/** NOT NULL and CHECK. */
export async function checkConstraints(table: TableDefinition, rows: Batch): Promise<void> {
  const violated = table.columns.find(({ notNull }, at) => notNull && rows.columns[at].nulls?.includes(1));
  if (violated) throw notNullViolation(table.name, violated.name);
  // Loaded on demand, since it brings the parser and binder to a worker thread.
  if (table.checks?.length) (await import('./check-rows.js')).checkRows(table, rows);
}

/**
 * Writes rows that have every column of the table as segments of at most `segmentRows`. Any thread can do so. In a
 * partitioned table some segments may be in no partition yet: `placeSegments` finishes those.
 */
export async function writeRows(
  { blobs }: ThreadResources,
  table: TableDefinition,
  rows: Batch,
  segmentRows: number,
): Promise<Segment[]> {
  await checkConstraints(table, rows);
  const segments: Segment[] = [];
  for (const { partition, rows: share } of divideRows(table, rows, segmentRows)) {
    const isFinal = !table.partitioning || partition !== undefined;
    const ordered = isFinal ? clustered(table, share) : share;
    for (let start = 0; start < share.length; start += segmentRows) {
      const piece = sliceBatch(ordered, start, start + segmentRows);
      const segment = await writeSegment(blobs, table.columns, piece);
      segments.push(isFinal ? { ...(await withKeyFiles(blobs, table, segment, piece)), partition } : segment);
    }
  }
  return segments;
}
