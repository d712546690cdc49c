import type { NodeId, PlanNode } from '../plan/physical.js';
import type { Eventually } from '../storage/cache.js';
import { type Batch, batchBytes, batchOf } from '../vector/batch.js';
import { type ChunkPosition, ChunkSource, START } from './chunk-source.js';
import type { Saved, SpillResult, TaskRequest, TaskResult } from './context.js';
import { feedSink, groupMorsels } from './morsels.js';
import { Input } from './operator.js';
import type { Sink } from './sinks/sink.js';
import { encodeRun, readRunHeader, type RunHeader } from './spills/run-file.js';
import { RunIndex } from './spills/run-index.js';
import { Blocked, type Pause, Slot, WORKING } from './step.js';
import { TaskBoard } from './task-board.js';

export interface BreakerState extends ChunkPosition {
  /** Before its first task; reading its input in tasks; in a sort's extra pass; and giving its output. */
  readonly phase: 'waiting' | 'partial' | 'merge' | 'output';
  /** The phase's tasks, and how many of them have finished. They finish in order. */
  readonly tasks: number;
  readonly finished: number;
  /** If the next task ended early: how many spills it has written, and where it goes on. */
  readonly unfinished?: { readonly parts: number; readonly resume: Saved };
  /** Bytes spilled. */
  readonly bytes: number;
}

export const WAITING: BreakerState = { phase: 'waiting', tasks: 0, finished: 0, bytes: 0, ...START };

/** How a breaker's runs divide into chunks. It is derived from their headers, and cached. */
export interface Layout {
  readonly index: RunIndex;
  readonly sizes: readonly number[];
}

/** Work below these sizes stays on the calling thread. */
const LIGHT_ROWS = 20_000;
const LIGHT_BYTES = 256 * 1024;

/** The tag of a spill whose task went on in another. */
const CONTINUED = 1;

const HEADERS_AT_ONCE = 64;

/**
 * An operator that must read all its input first. Tasks, each over some morsels of the input, write sorted runs; its
 * chunks are then merged from the runs on demand. The state only counts finished tasks, and a task that was cut off by
 * a suspension is run again.
 */
export abstract class Breaker<
  Node extends PlanNode,
  Shape extends Layout,
  State extends BreakerState = BreakerState,
> extends ChunkSource<Node, State> {
  private readonly board = new TaskBoard();
  private readonly layoutSlot = new Slot<Shape>();
  private plannedTasks: ReturnType<typeof groupMorsels> | undefined;

  /** Whether a task's run is usually much smaller than its input. */
  protected abstract readonly reduces: boolean;

  /** The columns by which runs are sorted. */
  protected abstract get runKeys(): readonly number[];

  protected abstract createSink(): Sink;

  protected abstract layOut(index: RunIndex): Shape;

  /** About how many bytes `computeChunk` reads. */
  protected abstract chunkCost(layout: Shape, chunk: number): number;

  protected abstract computeChunk(layout: Shape, chunk: number): Promise<Batch>;

  /** Changes when the runs are replaced by others. */
  protected get generation(): number {
    return 0;
  }

  /** The node that wrote the spills. */
  protected get writer(): NodeId {
    return this.node.id;
  }

  override prepare(): Pause | undefined {
    if (this.state.phase === 'waiting' || this.state.phase === 'partial') return this.readInput();
    const layout = this.layoutSlot.get(this.generation, () => this.loadLayout());
    return layout instanceof Blocked ? layout : undefined;
  }

  /** Once prepared. */
  protected get layout(): Shape {
    const layout = this.layoutSlot.get(this.generation, () => this.loadLayout());
    if (layout instanceof Blocked) throw new Error(`${this.node.kind} was not prepared`);
    return layout;
  }

  protected chunkSizes(): readonly number[] {
    return this.layout.sizes;
  }

  protected cacheKey(what: string): string {
    return `${this.context.spills.folder}/${this.node.id}/${what}`;
  }

  protected loadChunk(chunk: number): Eventually<Batch> {
    if (this.isInTask) return this.fetchChunk(chunk);
    return this.context.cache.obtain(this.cacheKey(`chunk ${chunk}`), async () => {
      const value = await this.fetchChunk(chunk);
      return { value, bytes: batchBytes(value) };
    });
  }

  /** Computes a chunk in a task, past the cache. */
  protected fetchChunk(chunk: number): Promise<Batch> {
    return this.start({ kind: 'chunk', chunk }, this.chunkCost(this.layout, chunk) <= LIGHT_BYTES) as Promise<Batch>;
  }

  override progress(): number {
    const { phase, tasks, finished } = this.state;
    if (phase === 'merge' || phase === 'output') return 1;
    const upstream = this.inputs[0].operator.progress() / 2;
    return upstream + ((1 - upstream) * finished) / Math.max(1, tasks);
  }

  override get spilledBytes(): number {
    return this.state.bytes + super.spilledBytes;
  }

  // Running tasks

  private start(request: TaskRequest, light: boolean): Promise<TaskResult> {
    return this.context.run({ node: this.node, saved: new Input(this).save(), request, light });
  }

  protected poll(request: Extract<TaskRequest, { spill: string }>, light = false): SpillResult | Blocked {
    return this.board.poll(request.spill, () => this.start(request, light) as Promise<SpillResult>);
  }

  /** Takes over a finished task's spill, and returns the new total of bytes spilled. */
  protected accept(spill: string, result: SpillResult): number {
    this.board.remove(spill);
    this.context.probe?.spilled(this.node, result.size);
    this.context.spills.adopt(spill, result.held);
    this.context.spills.touchedStore ||= result.touchedStore;
    // Even a task without rows counts, since it has written a spill.
    this.context.taskRows += result.rows.reduce((sum, rows) => sum + rows, 0) || 1;
    return this.state.bytes + result.size + (result.innerBytes ?? 0);
  }

  private get partialTasks(): ReturnType<typeof groupMorsels> {
    const { taskRows, threads } = this.context.budgets;
    const most = taskRows * (this.reduces || this.node.isSmall ? 4 : 1);
    return (this.plannedTasks ??= groupMorsels(this.inputs[0].operator.morsels(), most, threads, taskRows / 16));
  }

  private partialSpill(task: number, part: number): string {
    return `${this.writer}-${task}-${part}`;
  }

  private pollPartial(task: number, part: number, resume: Saved | null): SpillResult | Blocked {
    const { morsels, rows } = this.partialTasks[task];
    const light = this.partialTasks.length === 1 && part === 0 && rows <= LIGHT_ROWS;
    return this.poll({ kind: 'partial', spill: this.partialSpill(task, part), morsels, resume, task }, light);
  }

  private readInput(): Pause {
    const [input] = this.inputs;
    const { spills, window } = this.context;
    const pause = spills.holdsTooMuch ? new Blocked(spills.flush()) : input.operator.prepare();
    if (pause) return pause;
    const tasks = this.partialTasks.length;
    if (tasks === 0) {
      this.state = { ...this.state, phase: 'output' };
      return WORKING;
    }

    const { unfinished, ...state } = this.state;
    const part = unfinished?.parts ?? 0;
    const result = this.pollPartial(state.finished, part, unfinished?.resume ?? null);
    for (let task = state.finished + 1; task < Math.min(tasks, state.finished + window); task++) {
      let ahead = this.pollPartial(task, 0, null);
      for (let later = 1; later < window && ahead.kind === 'spill' && ahead.resume; later++) {
        ahead = this.pollPartial(task, later, ahead.resume);
      }
    }
    if (result instanceof Blocked) return result;

    const bytes = this.accept(this.partialSpill(state.finished, part), result);
    input.edges().forEach((edge, at) => (edge.rows += result.rows[at]));
    const finished = state.finished + (result.resume ? 0 : 1);
    const rest = result.resume && { unfinished: { parts: part + 1, resume: result.resume } };
    this.state = {
      ...state,
      phase: finished === tasks ? 'output' : 'partial',
      tasks,
      finished,
      bytes,
      ...rest,
    } as State;
    return WORKING;
  }

  // Reading the runs back

  protected loadLayout(): Eventually<Shape> {
    return this.context.cache.obtain(this.cacheKey(`layout ${this.generation}`), async () => {
      const value = this.layOut(new RunIndex(await this.readRuns()));
      return { value, bytes: value.index.bytes };
    });
  }

  protected async readEach<T>(count: number, read: (at: number) => Promise<T>): Promise<T[]> {
    const results: T[] = [];
    while (results.length < count) {
      const length = Math.min(HEADERS_AT_ONCE, count - results.length);
      results.push(...(await Promise.all(Array.from({ length }, (_, at) => read(results.length + at)))));
    }
    return results;
  }

  /** The headers of each run's spills. */
  protected async readRuns(): Promise<RunHeader[][]> {
    const headers = await this.readEach(this.state.tasks, async (task) => {
      const parts: RunHeader[] = [];
      do parts.push(await readRunHeader(this.context.spills, this.partialSpill(task, parts.length)));
      while (parts[parts.length - 1].tag === CONTINUED);
      return parts;
    });
    return headers.flat().map((header) => [header]);
  }

  // Inside a task, on a copy of this operator

  async perform(request: TaskRequest): Promise<TaskResult> {
    if (request.kind === 'partial') return this.writePartial(request);
    if (request.kind !== 'chunk') throw new Error(`${this.node.kind} has no ${request.kind} tasks`);
    return this.computeChunk(await this.loadLayout(), request.chunk);
  }

  protected async writeRun(spill: string, rows: Batch | undefined, tag: number): Promise<SpillResult> {
    const { spills, budgets } = this.context;
    // Each column of each block is several objects once it is read, so very wide rows get larger blocks.
    const blockBytes = budgets.blockBytes * Math.max(1, Math.ceil((rows?.columns.length ?? 0) / 100));
    const file = encodeRun(rows ?? batchOf([], 0), rows ? this.runKeys : [], blockBytes, tag);
    const held = await spills.write(spill, file);
    return { kind: 'spill', size: file.length, held, touchedStore: spills.touchedStore, resume: null, rows: [] };
  }

  protected async writePartial(request: Extract<TaskRequest, { kind: 'partial' }>): Promise<SpillResult> {
    const sink = this.createSink();
    const { resume, rows, innerBytes } = await feedSink(this.inputs[0], request, sink, this.context);
    const result = await this.writeRun(request.spill, rows[0] > 0 ? sink.finish() : undefined, resume ? CONTINUED : 0);
    return { ...result, resume, rows, innerBytes };
  }
}
