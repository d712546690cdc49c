import type { AppendNode } from '../plan/physical.js';
import { Operator } from './operator.js';
import { DONE, type Pause, type Step, WORKING } from './step.js';

interface AppendState {
  readonly branch: number;
  /** In a task, the branch to stop before. */
  readonly end?: number;
}

/** UNION ALL: its inputs one after another. Its morsels are theirs. */
export class Append extends Operator<AppendNode, AppendState> {
  state: AppendState = { branch: 0 };

  next(): Step {
    const { branch, end = this.inputs.length } = this.state;
    if (branch >= end) return DONE;
    const step = this.inputs[branch].peek();
    if (step.kind === 'batch') this.inputs[branch].take(step.length);
    if (step.kind !== 'done') return step;
    this.state = { ...this.state, branch: branch + 1 };
    return WORKING;
  }

  override prepare(): Pause | undefined {
    for (const { operator } of this.inputs) {
      const pause = operator.prepare();
      if (pause) return pause;
    }
    return undefined;
  }

  override morsels(): readonly number[] {
    return this.inputs.flatMap(({ operator }) => operator.morsels());
  }

  override restrict(first: number, end: number): void {
    const chosen: number[] = [];
    let before = 0;
    this.inputs.forEach(({ operator }, branch) => {
      const count = operator.morsels().length;
      const [from, to] = [Math.max(first - before, 0), Math.min(end - before, count)];
      before += count;
      if (from >= to) return;
      operator.restrict(from, to);
      chosen.push(branch);
    });
    this.state = { branch: chosen.at(0) ?? 0, end: (chosen.at(-1) ?? -1) + 1 };
  }

  override progress(): number {
    return this.inputs.reduce((sum, { operator }) => sum + operator.progress(), 0) / this.inputs.length;
  }
}
