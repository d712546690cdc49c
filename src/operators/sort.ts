import type { SortNode } from '../plan/physical.js';
import { type Batch, gatherBatch } from '../vector/batch.js';
import { sortOrder } from '../vector/sort.js';
import { Breaker, type BreakerState, type Layout, WAITING } from './breaker.js';
import type { TaskRequest, TaskResult } from './context.js';
import { GroupedTopSink } from './sinks/grouped-top-sink.js';
import { RowBuffer, type Sink } from './sinks/sink.js';
import { TopSink } from './sinks/top-sink.js';
import { readRunHeader, type RunHeader } from './spills/run-file.js';
import type { RunIndex } from './spills/run-index.js';
import { type RowRange, SortedRuns } from './spills/sorted-runs.js';
import { Blocked, type Pause, WORKING } from './step.js';

interface SortState extends BreakerState {
  /** Finished merge passes. `tasks` counts the spills of the latest, and during a pass `finished` those of the next. */
  readonly passes?: number;
}

/** With few enough runs the pieces are the chunks of the output; otherwise they are the tasks of the next pass. */
interface SortLayout extends Layout {
  readonly pieces: readonly { readonly runs: SortedRuns; readonly group: number; readonly range: RowRange }[];
}

/** An external, stable sort; as a TopK, of its first rows only. Its chunks have known sizes, so it seeks at no cost. */
export class Sort extends Breaker<SortNode, SortLayout, SortState> {
  state: SortState = WAITING;
  protected readonly sizesAreExact = true;
  protected readonly reduces = this.node.top !== undefined;

  protected get runKeys(): readonly number[] {
    return this.node.keys.map((key) => key.column);
  }

  protected override get generation(): number {
    return this.state.passes ?? 0;
  }

  protected createSink(): Sink {
    const { keys, top, groups, inputs } = this.node;
    const { taskBytes } = this.context.budgets;
    if (top !== undefined && groups) return new GroupedTopSink(taskBytes, keys, top, groups);
    if (top !== undefined) return new TopSink(taskBytes, keys, inputs[0].types, top);
    return new RowBuffer(taskBytes, (rows) => gatherBatch(rows, sortOrder(rows, keys)));
  }

  /** A chunk grows with the number of runs, so that most of what is read for it belongs to it. */
  private chunkBytes(runCount: number): number {
    const { chunkBytes, blockBytes, fanIn } = this.context.budgets;
    return Math.max(chunkBytes, Math.min(runCount, fanIn) * blockBytes * 2);
  }

  protected layOut(index: RunIndex): SortLayout {
    const { fanIn } = this.context.budgets;
    const limit = this.node.groups ? undefined : this.node.top;
    const pieces = Array.from({ length: Math.ceil(index.runCount / fanIn) }).flatMap((_, group) => {
      const runs = new SortedRuns(index, this.node.keys, group * fanIn, (group + 1) * fanIn);
      return runs.ranges(this.chunkBytes(index.runCount), limit).map((range) => ({ runs, group, range }));
    });
    return { index, pieces, sizes: pieces.map(({ range }) => range.end - range.start) };
  }

  protected chunkCost({ index, pieces }: SortLayout, chunk: number): number {
    return index.bytesOf(pieces[chunk].runs.cover(pieces[chunk].range).blocks);
  }

  protected computeChunk({ pieces }: SortLayout, chunk: number): Promise<Batch> {
    return pieces[chunk].runs.read(this.context.spills, pieces[chunk].range, this.node.output);
  }

  /** Any rows of the finished output. */
  async readRows(range: RowRange): Promise<Batch> {
    return (await this.loadLayout()).pieces[0].runs.read(this.context.spills, range, this.node.output);
  }

  override prepare(): Pause | undefined {
    return super.prepare() ?? (this.layout.index.runCount > this.context.budgets.fanIn ? this.mergeRuns() : undefined);
  }

  private mergedSpill(pass: number, piece: number): string {
    return `${this.node.id}-pass${pass}-${piece}`;
  }

  /** One step of a pass that turns each group of runs into one. */
  private mergeRuns(): Pause {
    const { spills, window } = this.context;
    if (spills.holdsTooMuch) return new Blocked(spills.flush());
    const tasks = this.layout.pieces.length;
    const pass = this.generation + 1;
    const next = this.state.phase === 'merge' ? this.state.finished : 0;
    const poll = (piece: number) => this.poll({ kind: 'merge', spill: this.mergedSpill(pass, piece), piece });
    const result = poll(next);
    for (let piece = next + 1; piece < Math.min(tasks, next + window); piece++) poll(piece);
    if (result instanceof Blocked) return result;
    const advanced = { ...this.state, finished: next + 1, bytes: this.accept(this.mergedSpill(pass, next), result) };
    this.state =
      next + 1 < tasks ? { ...advanced, phase: 'merge' } : { ...advanced, phase: 'output', tasks, passes: pass };
    return WORKING;
  }

  /** A merged spill's tag is the number of its run. */
  protected override async readRuns(): Promise<RunHeader[][]> {
    if (this.generation === 0) return super.readRuns();
    const read = (piece: number) => readRunHeader(this.context.spills, this.mergedSpill(this.generation, piece));
    const runs: RunHeader[][] = [];
    for (const header of await this.readEach(this.state.tasks, read)) (runs[header.tag] ??= []).push(header);
    return runs;
  }

  override async perform(request: TaskRequest): Promise<TaskResult> {
    if (request.kind !== 'merge') return super.perform(request);
    const { runs, group, range } = (await this.loadLayout()).pieces[request.piece];
    return this.writeRun(request.spill, await runs.read(this.context.spills, range), group);
  }
}
