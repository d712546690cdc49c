import { createHash, randomUUID } from 'node:crypto';
import { inOrder } from '../../formats/in-order.js';
import type { Forecast, Heading, Job, Piece, Surveyed } from '../../formats/incoming-file.js';
import { readScratch, type Scratch } from '../../formats/scratch-blob.js';
import { Turn } from '../../operators/step.js';
import type { Segment } from '../../storage/table.js';
import type { Batch } from '../../vector/batch.js';
import { decodeBatch } from '../../vector/batch-codec.js';
import type { Column } from '../../vector/column.js';
import { defaultValues } from '../default-values.js';
import type { Draft } from '../draft.js';
import { STAGING_FOLDER, type WriteEnvironment } from '../environment.js';
import { READER_JOBS } from '../file-readers.js';
import type { PendingChanges } from '../pending-changes.js';
import { arranged, checkedBatch, type Layout, needsNoDefaults } from './layout.js';
import {
  answerLoad,
  type LoadMessage,
  type LoadTask,
  readPiece,
  removeSegments,
  type SurveyResult,
} from './load-tasks.js';

/** Each piece in flight takes memory, and one upload cannot feed more threads than this. */
const MOST_IN_FLIGHT = 12;

/** Equal for the same rows written in the same way. A table that is yet to be made has no id. */
function keyOf(piece: Piece, { table, sources }: Layout): string {
  const facts = JSON.stringify([piece, { ...table, id: undefined, source: undefined }, sources]);
  return createHash('sha256').update(facts).digest('base64');
}

/** Spreads one load's work over the worker threads, and holds the files that no draft has taken. */
export class PieceWriter {
  readonly folder = `${STAGING_FOLDER}/${randomUUID()}`;
  readonly window: number;
  private readonly writtenAhead = new Map<string, Segment[]>();
  private readonly turn = new Turn();

  constructor(
    private readonly environment: WriteEnvironment,
    /** The layout that a file with this heading would have. */
    private readonly foresee: (heading: Heading) => Layout | undefined,
  ) {
    this.window = Math.min(environment.runtime.scheduler?.window ?? 1, MOST_IN_FLIGHT);
  }

  /** Pages go first, so a load has the priority of an export. */
  private async send<Value>(task: LoadTask): Promise<Value> {
    const { runtime, segmentRows } = this.environment;
    const message: LoadMessage = { kind: 'load', task, segmentRows };
    if (this.turn.isOver) await this.turn.pass();
    const { value } = await (runtime.scheduler?.run(message, 'export') ?? answerLoad(message, runtime));
    return value as Value;
  }

  readonly run = <Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output> =>
    this.send({ step: 'job', job: READER_JOBS.indexOf(job), input });

  readonly survey = async <Input, Findings>(
    job: Job<Input, Surveyed<Findings>>,
    input: Input,
    { heading, piece }: Forecast,
  ): Promise<Findings> => {
    const foreseen = this.foresee(heading);
    const layout = foreseen && needsNoDefaults(foreseen) ? foreseen : undefined;
    const task: LoadTask = { step: 'survey', job: READER_JOBS.indexOf(job), input, layout };
    const { findings, segments } = await this.send<SurveyResult<Findings>>(task);
    if (layout && segments) this.writtenAhead.set(keyOf(piece, layout), segments);
    return findings;
  };

  /** Inserts the rows of the pieces, in their order. */
  async insert(draft: Draft, pending: PendingChanges, pieces: readonly Piece[], layout: Layout): Promise<void> {
    if (needsNoDefaults(layout) && !pieces.every(({ isLight }) => isLight)) {
      const write = (piece: Piece) => this.write(draft, piece, layout);
      for await (const segments of inOrder(pieces, this.window, write)) pending.adopt(segments);
      return;
    }
    const { table, sources } = layout;
    const defaults = table.columns.map((column, at) => (sources[at] < 0 ? defaultValues(draft, table, column) : null));
    for await (const batch of this.batches(pieces, layout))
      await pending.insert(arranged(layout, batch, (at, rows) => (defaults[at] as (rows: number) => Column)(rows)));
  }

  private async write(draft: Draft, piece: Piece, layout: Layout): Promise<Segment[]> {
    const key = this.writtenAhead.size > 0 ? keyOf(piece, layout) : '';
    const ready = this.writtenAhead.get(key);
    this.writtenAhead.delete(key);
    const segments = ready ?? (await this.send<Segment[]>({ step: 'write', piece, layout }));
    // An earlier piece may fail before these are adopted.
    draft.own(segments);
    return segments;
  }

  private async *batches(pieces: readonly Piece[], layout: Layout): AsyncGenerator<Batch> {
    const { blobs } = this.environment.runtime;
    if (pieces.every(({ isLight }) => isLight)) {
      for (const piece of pieces)
        for await (const rows of readPiece(blobs, piece, layout)) yield checkedBatch(layout, rows);
      return;
    }
    const convert = (piece: Piece) => this.send<Scratch[]>({ step: 'convert', piece, layout, folder: this.folder });
    for await (const kept of inOrder(pieces, this.window, convert)) {
      for (const scratch of kept) yield decodeBatch(await readScratch(blobs, scratch));
    }
  }

  /** The collector removes what this cannot. */
  async discard(): Promise<void> {
    const { blobs } = this.environment.runtime;
    await Promise.allSettled([
      blobs.delete(this.folder),
      removeSegments(blobs, [...this.writtenAhead.values()].flat()),
    ]);
  }
}
