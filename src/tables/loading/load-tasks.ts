import type { FileRows, Piece, Surveyed } from '../../formats/incoming-file.js';
import { type Scratch, scratchFor } from '../../formats/scratch-blob.js';
import type { ThreadResources } from '../../runtime/task.js';
import type { Answer } from '../../runtime/threads.js';
import type { BlobStore } from '../../storage/blob-store.js';
import { filesOf, type Segment } from '../../storage/table.js';
import { hasCode } from '../../types/errors.js';
import type { Batch } from '../../vector/batch.js';
import { encodeBatch } from '../../vector/batch-codec.js';
import { columnOf } from '../../vector/column.js';
import { PIECE_READERS, READER_JOBS } from '../file-readers.js';
import { segmentSized } from '../segment-sized.js';
import { writeRows } from '../write-rows.js';
import { arranged, checkedBatch, fileTypes, type Layout } from './layout.js';

// The work of a load that any thread can do.

export type LoadTask =
  | { readonly step: 'job'; readonly job: number; readonly input: unknown }
  | { readonly step: 'survey'; readonly job: number; readonly input: unknown; readonly layout?: Layout }
  | { readonly step: 'write'; readonly piece: Piece; readonly layout: Layout }
  | { readonly step: 'convert'; readonly piece: Piece; readonly layout: Layout; readonly folder: string };

export interface LoadMessage {
  readonly kind: 'load';
  readonly task: LoadTask;
  readonly segmentRows: number;
}

export interface SurveyResult<Findings> {
  readonly findings: Findings;
  /** Absent if the rows do not fit the layout. */
  readonly segments?: Segment[];
}

export function readPiece(blobs: BlobStore, piece: Piece, layout: Layout): AsyncIterable<FileRows> {
  return PIECE_READERS[piece.kind](blobs, piece as never, fileTypes(layout));
}

/** The collector removes what this cannot. */
export async function removeSegments(blobs: BlobStore, segments: readonly Segment[]): Promise<void> {
  await Promise.allSettled(segments.flatMap(filesOf).map((key) => blobs.delete(key)));
}

/** The rows in batches of a segment's size. */
function joined(all: AsyncIterable<FileRows> | Iterable<FileRows>, layout: Layout, segmentRows: number) {
  async function* checked() {
    for await (const rows of all) yield checkedBatch(layout, rows);
  }
  return segmentSized(checked(), segmentRows);
}

/** Writes all or nothing. */
async function write(resources: ThreadResources, batches: AsyncIterable<Batch>, layout: Layout, segmentRows: number) {
  const { table } = layout;
  const nulls = (at: number, rows: number) => columnOf(table.columns[at].type.name, Array<null>(rows).fill(null));
  const segments: Segment[] = [];
  try {
    for await (const batch of batches)
      segments.push(...(await writeRows(resources, table, arranged(layout, batch, nulls), segmentRows)));
    return segments;
  } catch (error) {
    await removeSegments(resources.blobs, segments);
    throw error;
  }
}

async function perform({ task, segmentRows }: LoadMessage, resources: ThreadResources): Promise<unknown> {
  const { blobs } = resources;
  if (task.step === 'job') return READER_JOBS[task.job](blobs, task.input as never);
  if (task.step === 'survey') {
    const { findings, rows, release } = (await READER_JOBS[task.job](blobs, task.input as never)) as Surveyed<unknown>;
    const { layout } = task;
    try {
      if (!layout) return { findings };
      const read = rows(fileTypes(layout));
      const batches = joined('batch' in read ? [read] : read, layout, segmentRows);
      return { findings, segments: await write(resources, batches, layout, segmentRows) };
    } catch (error) {
      // The forecast may be what is wrong. If it is not, the error comes again when the piece is read.
      if (hasCode(error, 'bad_file') || hasCode(error, 'sql_error')) return { findings };
      throw error;
    } finally {
      release?.();
    }
  }
  const batches = joined(readPiece(blobs, task.piece, task.layout), task.layout, segmentRows);
  if (task.step === 'write') return write(resources, batches, task.layout, segmentRows);
  const kept: Scratch[] = [];
  for await (const batch of batches) {
    const bytes = encodeBatch(batch);
    const scratch = scratchFor(task.folder, bytes);
    await blobs.put(scratch.key, bytes, 'scratch');
    kept.push(scratch);
  }
  return kept;
}

export async function answerLoad(message: LoadMessage, resources: ThreadResources): Promise<Answer<unknown>> {
  return { value: await perform(message, resources) };
}
