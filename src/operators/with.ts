import type { WithNode } from '../plan/physical.js';
import { Operator } from './operator.js';
import { Spool } from './spool.js';
import { type Pause, type Step, WORKING } from './step.js';

interface WithState {
  /** How many of the spools are finished. */
  readonly filled: number;
}

/** Fills the spools of plans that have several readers, tells those readers, and then passes on its first input. */
export class With extends Operator<WithNode, WithState> {
  state = { filled: 0 };

  private fill(): Pause | undefined {
    const { filled } = this.state;
    const spool = this.inputs.at(filled + 1)?.operator as Spool | undefined;
    if (!spool) return undefined;
    if (spool.state.phase !== 'output') return spool.prepare();
    for (const { operator } of this.inputs.flatMap((input) => input.edges())) {
      if (operator instanceof Spool) operator.offer(spool.node.id, spool.state.tasks);
    }
    this.state = { filled: filled + 1 };
    return WORKING;
  }

  next(): Step {
    const step = this.fill() ?? this.inputs[0].peek();
    if (step.kind === 'batch') this.inputs[0].take(step.length);
    return step;
  }

  override prepare(): Pause | undefined {
    return this.fill() ?? super.prepare();
  }

  override skip(rows: number): void {
    this.inputs[0].take(rows);
  }

  override progress(): number {
    const spools = this.inputs.length - 1;
    const { filled } = this.state;
    if (filled === spools) return (1 + super.progress()) / 2;
    return (filled + this.inputs[filled + 1].operator.progress()) / spools / 2;
  }
}
