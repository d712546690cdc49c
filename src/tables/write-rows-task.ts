import type { Priority } from '../runtime/scheduler.js';
import type { ThreadResources } from '../runtime/task.js';
import type { Answer } from '../runtime/threads.js';
import type { Segment, TableDefinition } from '../storage/table.js';
import type { Batch } from '../vector/batch.js';
import { decodeBatch, encodeBatch } from '../vector/batch-codec.js';
import type { WriteEnvironment } from './environment.js';
import { writeRows } from './write-rows.js';

export interface WriteRowsMessage {
  readonly kind: 'write-rows';
  readonly table: TableDefinition;
  readonly rows: Uint8Array;
  readonly segmentRows: number;
}

/** Fewer values than this are written faster than they are sent to another thread. */
const LIGHT_VALUES = 8192;

/** `writeRows` on a worker thread, unless the rows are few. */
export async function writeRowsOnThread(
  { runtime, segmentRows }: WriteEnvironment,
  table: TableDefinition,
  rows: Batch,
  priority: Priority = 'query',
): Promise<Segment[]> {
  const { scheduler } = runtime;
  if (!scheduler || rows.length * rows.columns.length < LIGHT_VALUES)
    return writeRows(runtime, table, rows, segmentRows);
  const message: WriteRowsMessage = { kind: 'write-rows', table, rows: encodeBatch(rows), segmentRows };
  return (await scheduler.run<Segment[]>(message, priority)).value;
}

export async function answerWriteRows(
  message: WriteRowsMessage,
  resources: ThreadResources,
): Promise<Answer<Segment[]>> {
  return { value: await writeRows(resources, message.table, decodeBatch(message.rows), message.segmentRows) };
}
