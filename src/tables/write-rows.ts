import type { ThreadResources } from '../runtime/task.js';
import { withKeyFiles } from '../storage/indexes/key-files.js';
import { clustered } from '../storage/indexes/keys.js';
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

/** Writes rows that have every column of the table as segments of at most `segmentRows`. Any thread can do so. */
export async function writeRows(
  { blobs }: ThreadResources,
  table: TableDefinition,
  rows: Batch,
  segmentRows: number,
): Promise<Segment[]> {
  await checkConstraints(table, rows);
  const segments: Segment[] = [];
  const ordered = clustered(table, rows);
  for (let start = 0; start < rows.length; start += segmentRows) {
    const piece = sliceBatch(ordered, start, start + segmentRows);
    segments.push(await withKeyFiles(blobs, table, await writeSegment(blobs, table.columns, piece), piece));
  }
  return segments;
}
