import type { KeyedCall, WindowNode } from '../../plan/physical.js';
import type { Eventually } from '../../storage/cache.js';
import { type Batch, batchBytes, batchOf, sliceBatch } from '../../vector/batch.js';
import { type Column, columnBytes } from '../../vector/column.js';
import { Breaker, type Layout, WAITING } from '../breaker.js';
import type { SpillResult, TaskRequest, TaskResult } from '../context.js';
import { RowBuffer, type Sink } from '../sinks/sink.js';
import type { Sort } from '../sort.js';
import type { RunIndex } from '../spills/run-index.js';
import type { RowRange } from '../spills/sorted-runs.js';
import type { Spool } from '../spool.js';
import { Blocked, type Pause, WORKING } from '../step.js';
import { aggregateFrames } from './aggregate-frames.js';
import { type FramedCall, framesOf } from './frames.js';
import { framedValues, shiftedValues } from './navigation.js';
import { type InputChunk, needsSummaries, Outline, SummaryFormat } from './outline.js';
import { rankRows } from './ranking.js';
import { sharedKeys } from './shared-keys.js';
import { Slice, type Spans } from './slice.js';
import { checkWindowBytes } from './totals.js';

interface WindowLayout extends Layout {
  /** The rows of each chunk. They lie in one chunk of the input. */
  readonly ranges: readonly RowRange[];
}

/** In a chunk. Each row takes a hundred bytes or so to work on, or far more if its value grows with its frame. */
const MOST_ROWS = { usual: 2 ** 17, concatenated: 512 };

/**
 * Window functions over sorted rows. Its tasks spill one summary for each chunk of the input. With those, any chunk of
 * the output can be computed from a few chunks of the input, however large its partitions and frames are.
 */
export class Window extends Breaker<WindowNode, WindowLayout> {
  state = WAITING;
  protected readonly sizesAreExact = true;
  protected readonly reduces = false;
  protected readonly runKeys = [];
  private readonly format = new SummaryFormat(this.node);

  private get source(): Sort | Spool {
    return this.inputs[0].operator as Sort | Spool;
  }

  override prepare(): Pause | undefined {
    const pause = this.source.prepare();
    if (pause) return pause;
    if (this.state.phase !== 'waiting') return super.prepare();
    const sizes = this.source.morsels();
    if (sizes.length > 1 && this.node.calls.some(needsSummaries)) return super.prepare();
    this.inputs[0].rows += sizes.reduce((sum, size) => sum + size, 0);
    this.state = { ...this.state, phase: 'output' };
    return WORKING;
  }

  protected createSink(): Sink {
    return new RowBuffer(Infinity, (summaries) => summaries);
  }

  protected layOut(index: RunIndex): WindowLayout {
    const concatenates = this.format.aggregates.some(({ kind }) => kind === 'concatenation');
    const ranges: RowRange[] = [];
    let start = 0;
    for (const size of this.source.morsels()) {
      const count = Math.ceil(size / (concatenates ? MOST_ROWS.concatenated : MOST_ROWS.usual));
      const cut = (at: number) => start + Math.floor((size * at) / count);
      for (let at = 0; at < count; at++) ranges.push({ start: cut(at), end: cut(at + 1) });
      start += size;
    }
    return { index, ranges, sizes: ranges.map((range) => range.end - range.start) };
  }

  protected chunkCost(): number {
    return this.source.state.bytes * this.node.calls.length;
  }

  // Inside a task

  override async perform(request: TaskRequest): Promise<TaskResult> {
    for (let pause; (pause = this.source.prepare());) if (pause instanceof Blocked) await pause.until;
    return super.perform(request);
  }

  /** A chunk is read with the row before it, which tells whether its first row starts a group. */
  private async readInputChunk({ starts }: Outline, chunk: number): Promise<InputChunk> {
    const extra = Math.min(chunk, 1);
    const rows = await this.source.readRows({ start: starts[chunk] - extra, end: starts[chunk + 1] });
    return { rows: sliceBatch(rows, extra), shared: sharedKeys(rows, this.node.keys).subarray(extra) };
  }

  private inputChunk(outline: Outline, chunk: number): Eventually<InputChunk> {
    return this.context.cache.obtain(this.cacheKey(`input ${chunk}`), async () => {
      const value = await this.readInputChunk(outline, chunk);
      return { value, bytes: batchBytes(value.rows) * 2 + value.shared.byteLength };
    });
  }

  protected override async writePartial(request: Extract<TaskRequest, { kind: 'partial' }>): Promise<SpillResult> {
    const [first, end] = request.morsels;
    const outline = new Outline(this.source.morsels(), this.format);
    const sink = this.createSink();
    for (let chunk = first; chunk < end; chunk++)
      sink.add(this.format.summarize(await this.inputChunk(outline, chunk)));
    const rows = this.inputs[0].edges().map((_, at) => (at === 0 ? outline.starts[end] - outline.starts[first] : 0));
    return { ...(await this.writeRun(request.spill, sink.finish(), 0)), rows };
  }

  private loadSummaries(index: RunIndex): Eventually<Batch> {
    return this.context.cache.obtain(this.cacheKey('summaries'), async () => {
      const value = await index.read(this.context.spills, [...index.rows.keys()]);
      return { value, bytes: batchBytes(value) };
    });
  }

  protected async computeChunk({ index, ranges }: WindowLayout, chunk: number): Promise<Batch> {
    const { keys, calls, output } = this.node;
    const summaries = index.blockCount > 0 ? await this.loadSummaries(index) : undefined;
    const outline = new Outline(this.source.morsels(), this.format, summaries);
    const load = (wanted: number) => this.inputChunk(outline, wanted);
    const slice = new Slice(outline, load, await load(outline.chunkAt(ranges[chunk].start)), ranges[chunk]);

    // The parts of an aggregate come one after another, and have the same frames.
    let latest: { key: string; frames: Spans[] } | undefined;
    const frames = async (call: FramedCall) => {
      const key = JSON.stringify([call.partitionKeys, call.peerKeys, call.frame]);
      if (latest?.key !== key) latest = { key, frames: await framesOf(slice, call, keys) };
      return latest.frames;
    };
    const columns = [...slice.rows.columns];
    for (const call of calls) {
      const values = await this.computeCall(slice, call, frames);
      checkWindowBytes(columnBytes(values));
      columns.push(values);
    }
    return batchOf(
      output.map((position) => columns[position]),
      slice.length,
    );
  }

  private async computeCall(
    slice: Slice,
    call: KeyedCall,
    frames: (call: FramedCall) => Promise<Spans[]>,
  ): Promise<Column> {
    switch (call.name) {
      case 'lag':
      case 'lead':
        return shiftedValues(slice, call);
      case 'first_value':
      case 'last_value':
      case 'nth_value':
        return framedValues(slice, call, await frames(call));
      case 'aggregate':
        return aggregateFrames(slice, call, await frames(call), this.context.budgets.taskRows);
      default:
        return rankRows(slice, call);
    }
  }
}
