import { buildOperators } from '../operators/build.js';
import type { Context, Probe, Saved, Task, TaskResult } from '../operators/context.js';
import type { Input } from '../operators/operator.js';
import type { Spills } from '../operators/spills/spills.js';
import { DONE, type Step, Turn } from '../operators/step.js';
import type { Plan } from '../plan/physical.js';
import type { Snapshot } from '../storage/snapshot.js';
import { limitError } from '../types/errors.js';
import type { Batch } from '../vector/batch.js';
import type { Deadline } from './deadline.js';
import { Meter } from './meter.js';
import type { Priority, Scheduler } from './scheduler.js';
import { performTask, resultOf, type TaskAnswer, type TaskMessage, type ThreadResources } from './task.js';

/** What one cursor may use in its whole life. */
export interface Allowance {
  readonly runMs: number;
  readonly spillBytes: number;
}

export function checkSpilled(bytes: number, { spillBytes }: Allowance): void {
  if (bytes <= spillBytes) return;
  throw limitError('configuration_limit_exceeded', `the query has spilled more than its limit of ${spillBytes} bytes`, {
    hint: 'The server sets this limit with --max-spill.',
  });
}

export interface Runtime extends ThreadResources {
  /** Without one, tasks run on the calling thread. */
  readonly scheduler?: Scheduler;
  readonly allowance: Allowance;
}

/** Outside tasks a step holds up other requests, so its batches are smaller. */
const MOST_BATCH_ROWS = 4096;

export const PAUSED = { kind: 'paused' } as const;

export interface ExecutionOptions {
  readonly plan: Plan;
  readonly snapshot: Snapshot;
  readonly spills: Spills;
  readonly saved?: Saved;
  /** Run time that the cursor has used before. */
  readonly spentMs?: number;
  /** How many rows the caller expects to take. A small page then computes a small batch. */
  readonly wantedRows?: number;
  readonly priority?: Priority;
  /** Only a `Meter` sees what runs on other threads. */
  readonly probe?: Probe;
}

/** Drives a plan's operators. It alone watches the clock, so a query can stop between any two steps. */
export class Execution {
  /** Units of work done. */
  steps = 0;
  /** Those of them that gave no rows. */
  workingSteps = 0;
  readonly root: Input;
  private readonly context: Context;
  private readonly turn = new Turn();
  private readonly started = performance.now();
  private abandoned: Int32Array | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: ExecutionOptions,
  ) {
    const { plan, snapshot, spills, saved, wantedRows = Infinity } = options;
    this.context = {
      snapshot,
      spills,
      budgets: plan.budgets,
      blobs: runtime.blobs,
      cache: runtime.cache,
      batchRows: Math.min(plan.budgets.batchRows, MOST_BATCH_ROWS, wantedRows),
      taskRows: 0,
      window: runtime.scheduler?.window ?? 1,
      probe: options.probe,
      run: (task) => this.runTask(task),
    };
    this.root = buildOperators(plan.root, this.context, saved);
  }

  get spentMs(): number {
    return (this.options.spentMs ?? 0) + performance.now() - this.started;
  }

  /** Works until there are rows, which the caller then takes from `root`. */
  pull(deadline: Deadline): Promise<Batch | typeof DONE | typeof PAUSED> {
    return this.drive(() => this.root.peek(), deadline);
  }

  /** Works until the breakers that feed the result are finished. False if the deadline came first. */
  async prepare(deadline: Deadline): Promise<boolean> {
    return (await this.drive(() => this.root.operator.prepare() ?? DONE, deadline)) === DONE;
  }

  private async drive(next: () => Step, deadline: Deadline): Promise<Batch | typeof DONE | typeof PAUSED> {
    const { context } = this;
    for (;;) {
      if (deadline.hasPassed) return PAUSED;
      if (this.turn.isOver) await this.turn.pass();
      const step = next();
      if (step.kind === 'done') return step;
      if (step.kind === 'blocked') {
        await deadline.race(step.until);
        continue;
      }
      this.steps++;
      deadline.noteProgress();
      this.checkAllowance(step.kind === 'working');
      context.batchRows = Math.min(context.budgets.batchRows, MOST_BATCH_ROWS, context.batchRows * 2);
      if (step.kind === 'batch') return step;
      this.workingSteps++;
    }
  }

  /** Gives up the tasks that are still writing spills. */
  close(): void {
    if (this.abandoned) Atomics.store(this.abandoned, 0, 1);
  }

  private checkAllowance(maySpill: boolean): void {
    const { runMs } = this.runtime.allowance;
    if (this.spentMs > runMs) {
      throw limitError('query_canceled', `the query has run for more than its limit of ${runMs / 1000} s`, {
        hint: 'The server sets this limit with --max-run-time.',
      });
    }
    if (maySpill) checkSpilled(this.root.operator.spilledBytes, this.runtime.allowance);
  }

  private async runTask(task: Task): Promise<TaskResult> {
    const { scheduler } = this.runtime;
    const { spills, snapshot, budgets, probe } = this.context;
    const abandoned = (this.abandoned ??= new Int32Array(new SharedArrayBuffer(4)));
    if (!scheduler || (task.light && scheduler.keepsLightTasks))
      return performTask(task, { ...this.context, abandoned });
    const query = {
      snapshot: snapshot.number,
      uncommitted: snapshot.uncommitted,
      budgets,
      spillFolder: spills.folder,
      heldSpills: spills.held,
      abandoned,
    };
    const meter = probe instanceof Meter ? probe : undefined;
    const message: TaskMessage = { kind: 'task', query, task, isMeasured: meter !== undefined };
    // Other requests may be waiting for the same chunk, so it is never dropped.
    const answer: TaskAnswer = await (task.request.kind === 'chunk'
      ? scheduler.run(message, 'chunk')
      : scheduler.run(message, this.options.priority ?? 'query', {
          isWanted: () => abandoned[0] === 0,
          affinity: task.request.kind === 'partial' ? { owner: this, number: task.request.task } : undefined,
        }));
    if (answer.value.measures) meter?.merge(answer.value.measures);
    return resultOf(answer);
  }
}
