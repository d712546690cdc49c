import type { PlanNode } from '../plan/physical.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import type { Context, Saved } from './context.js';
import { type Pause, type Step, WORKING } from './step.js';

/**
 * A Volcano operator over batches. All that changes is in `state`, a small value that is replaced as the operator
 * advances and that `Input` saves. Any other field is derived, and is lost at each suspension.
 */
export abstract class Operator<Node extends PlanNode = PlanNode, State extends object = object> {
  abstract state: State;

  constructor(
    readonly node: Node,
    public inputs: readonly Input[],
    protected readonly context: Context,
  ) {}

  /** One bounded unit of work. If it throws, the state is as it was. */
  abstract next(): Step;

  /** Passes over rows without producing them. Only operators that can do so at once have it. */
  skip?(rows: number): void;

  /** Whether a skip passes all the way down to a source, and so costs nothing. */
  get seeks(): boolean {
    return this.skip !== undefined && this.inputs[0].operator.seeks;
  }

  /** Works toward finishing the breakers that feed this pipeline. Undefined once they are finished. */
  prepare(): Pause | undefined {
    return this.inputs.at(0)?.operator.prepare();
  }

  /** Once prepared: the source rows in each of the pieces that tasks can run apart. */
  morsels(): readonly number[] {
    const sizes = this.inputs[0].operator.morsels();
    return this.countsRows ? [sizes.reduce((sum, size) => sum + size, 0)] : sizes;
  }

  /** Once prepared, and before any row: keeps to the morsels from `first` up to `end`. */
  restrict(first: number, end: number): void {
    if (!this.countsRows) this.inputs[0].operator.restrict(first, end);
  }

  /** Whether the output depends on how many rows came before, so that the input cannot be split. */
  protected get countsRows(): boolean {
    return false;
  }

  /** An estimate from 0 to 1. */
  progress(): number {
    return this.inputs[0].operator.progress();
  }

  get spilledBytes(): number {
    return this.inputs.reduce((bytes, input) => bytes + input.operator.spilledBytes, 0);
  }
}

/**
 * The edge between an operator and its consumer. A consumer that stops part-way through a batch is saved as the
 * operator's state from before that batch, plus the count of rows used. No row is ever copied into a checkpoint.
 */
export class Input {
  /** How many rows the consumer has taken. */
  rows = 0;
  /** An earlier position, which is saved instead while the consumer still needs the rows taken since. */
  pinned: Saved | undefined;
  /** Rows taken from the held batch; or with none held, rows to drop from the batches to come. */
  private used = 0;
  private held: { rest: Batch; readonly before: Saved } | undefined;

  constructor(readonly operator: Operator) {}

  /** The next rows, which stay there until `take` is called. */
  peek(): Step {
    if (this.held) return this.held.rest;
    const before = this.position();
    const step = this.operator.next();
    if (step.kind !== 'batch') return step;
    if (step.length <= this.used) {
      this.used -= step.length;
      return WORKING;
    }
    this.held = { rest: sliceBatch(step, this.used), before };
    return this.held.rest;
  }

  /** Moves past rows, whether or not they were peeked at. */
  take(rows: number): void {
    this.rows += rows;
    const { held } = this;
    if (held && rows < held.rest.length) {
      this.used += rows;
      held.rest = sliceBatch(held.rest, rows);
      return;
    }
    this.held = undefined;
    this.drop(held ? rows - held.rest.length : this.used + rows);
  }

  private drop(rows: number): void {
    if (rows > 0) this.operator.skip?.(rows);
    this.used = this.operator.skip ? 0 : rows;
  }

  save(): Saved {
    return this.pinned ?? this.position();
  }

  private position(): Saved {
    if (!this.held)
      return [this.rows, this.used, this.operator.state, ...this.operator.inputs.map((input) => input.save())];
    const [, , ...before] = this.held.before;
    return [this.rows, this.used, ...before];
  }

  restore([rows, used, state, ...inputs]: Saved): void {
    this.rows = rows;
    this.held = undefined;
    this.operator.state = state;
    this.operator.inputs.forEach((input, at) => input.restore(inputs[at]));
    this.drop(used);
  }

  /** This edge and all below it, in pre-order. */
  edges(): Input[] {
    return [this, ...this.operator.inputs.flatMap((input) => input.edges())];
  }
}

/** The row counts of a saved tree, in pre-order. */
export function savedRows([rows, , , ...inputs]: Saved): number[] {
  return [rows, ...inputs.flatMap(savedRows)];
}
