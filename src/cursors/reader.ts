import type { Spills } from '../operators/spills/spills.js';
import { countPlan } from '../plan/count-plan.js';
import type { Deadline } from '../runtime/deadline.js';
import { Execution, type Runtime } from '../runtime/execution.js';
import type { Snapshot } from '../storage/snapshot.js';
import type { Decimal } from '../types/decimal.js';
import { hasCode } from '../types/errors.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import { valueAt } from '../vector/column.js';
import type { Checkpoint, Definition } from './stored-forms.js';

/** Where a page's rows go. */
export interface RowConsumer {
  /** Returns how many of the batch's leading rows it took. */
  write(batch: Batch): number;
  readonly isFull: boolean;
}

export interface ReaderOptions {
  readonly definition: Definition;
  readonly snapshot: Snapshot;
  readonly spills: Spills;
  /** At or before `row`. Without one, the query starts again. */
  readonly checkpoint?: Checkpoint;
  readonly row: number;
  readonly wantedRows?: number;
}

/** What a page needs of a reader. */
export type Reading = Readonly<
  Pick<Reader, 'row' | 'total' | 'progress' | 'count' | 'read' | 'worthSaving' | 'restart' | 'close'>
>;

/** An index scan passes its first so many rows again in less time than a checkpoint takes to store. */
const QUICKLY_MERGED_ROWS = 100;

/** One request's work on a cursor: from a checkpoint, forward to a row, and on from there. */
export class Reader {
  total: number | undefined;
  private readonly execution: Execution;
  private counter: Execution | undefined;
  /** The state at row 0 with the breakers finished, if this request got it there. */
  private prepared: Checkpoint | undefined;
  /** The working steps that `prepared` covers. */
  private preparingSteps = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: ReaderOptions,
  ) {
    const { definition, snapshot, spills, checkpoint, wantedRows } = options;
    const { operators: saved, spentMs, count } = checkpoint ?? {};
    this.execution = new Execution(runtime, { plan: definition.plan, snapshot, spills, saved, spentMs, wantedRows });
    if (typeof count === 'number') this.total = count;
  }

  /** The position of the next row. */
  get row(): number {
    return Math.max(this.execution.root.rows, this.options.row);
  }

  /** Moves the operators to the wanted row. What they cannot skip at once, they drop as it comes. */
  seek(): this {
    const { root } = this.execution;
    root.take(this.row - root.rows);
    return this;
  }

  /** Whether `total` is now known. */
  async count(deadline: Deadline): Promise<boolean> {
    if (this.total !== undefined) return true;
    const { definition, snapshot, spills, checkpoint } = this.options;
    const saved = typeof checkpoint?.count === 'object' ? checkpoint.count : undefined;
    const plan = countPlan(definition.plan);
    this.counter = new Execution(this.runtime, { plan, snapshot, spills, saved, spentMs: checkpoint?.spentMs });
    const step = await this.counter.pull(deadline);
    if (step.kind === 'batch') this.total = Number((valueAt(step.columns[0], 0) as Decimal).units);
    return this.total !== undefined;
  }

  /** Hands on rows up to the position `end`, and says whether there may be more. */
  async read(consumer: RowConsumer, end: number, deadline: Deadline): Promise<boolean> {
    const { execution } = this;
    // Every position can start from row 0, so a checkpoint there means that going back never runs a breaker again.
    if (execution.root.rows === 0) {
      if (!(await execution.prepare(deadline))) return true;
      this.preparingSteps = execution.workingSteps;
      if (this.preparingSteps > 0 || this.counter) this.prepared = this.checkpoint();
    }
    this.seek();
    while (this.row < end && !consumer.isFull) {
      const step = await execution.pull(deadline);
      if (step.kind !== 'batch') return step.kind === 'paused';
      execution.root.take(consumer.write(sliceBatch(step, 0, end - this.row)));
    }
    try {
      return (await execution.pull(deadline)).kind !== 'done';
    } catch (error) {
      // The error belongs to the next page, which will meet it again.
      if (hasCode(error, 'sql_error')) return true;
      throw error;
    }
  }

  /** The checkpoints that would save a later request some work. Where skipping is free, this page's end would not. */
  worthSaving(hasMore: boolean): Checkpoint[] {
    const { execution, prepared } = this;
    const worked = execution.workingSteps > this.preparingSteps || (this.counter && !prepared);
    const { operator } = execution.root;
    const isQuick = operator.seeks || (operator.node.kind === 'IndexScan' && this.row <= QUICKLY_MERGED_ROWS);
    return [...(prepared ? [prepared] : []), ...(hasMore && (worked || !isQuick) ? [this.checkpoint()] : [])];
  }

  /** An estimate from 0 to 1. */
  get progress(): number {
    return (this.counter && this.total === undefined ? this.counter : this.execution).root.operator.progress();
  }

  checkpoint(): Checkpoint {
    const { execution, counter } = this;
    const earlier = this.options.checkpoint;
    const count = this.total ?? counter?.root.save() ?? earlier?.count;
    return {
      operators: execution.root.save(),
      step: (earlier?.step ?? 0) + execution.steps + (counter?.steps ?? 0),
      spentMs: Math.round(execution.spentMs * 10) / 10,
      ...(count !== undefined && { count }),
    };
  }

  /** A checkpoint at the start of the query that keeps only the total and what was spent. */
  restart(): Checkpoint {
    const { definition, snapshot, spills } = this.options;
    const { step, spentMs } = this.checkpoint();
    const operators = new Execution(this.runtime, { plan: definition.plan, snapshot, spills }).root.save();
    return { operators, step, spentMs, ...(this.total !== undefined && { count: this.total }) };
  }

  close(): void {
    this.execution.close();
    this.counter?.close();
  }
}
