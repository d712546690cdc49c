import type { LimitNode } from '../plan/physical.js';
import { sliceBatch } from '../vector/batch.js';
import { Operator } from './operator.js';
import { DONE, type Step } from './step.js';

interface LimitState {
  /** Input rows passed so far, those of the offset included. */
  readonly passed: number;
}

export class Limit extends Operator<LimitNode, LimitState> {
  state = { passed: 0 };

  private get remaining(): number {
    const { offset, count } = this.node;
    return offset + (count ?? Infinity) - Math.max(this.state.passed, offset);
  }

  next(): Step {
    if (this.remaining === 0) return DONE;
    this.skip(0);
    const step = this.inputs[0].peek();
    if (step.kind !== 'batch') return step;
    const batch = sliceBatch(step, 0, this.remaining);
    this.skip(batch.length);
    return batch;
  }

  /** Also passes the offset, if that is still to do. */
  override skip(rows: number): void {
    const passed = Math.max(this.state.passed, this.node.offset) + Math.min(rows, this.remaining);
    if (passed === this.state.passed) return;
    this.inputs[0].take(passed - this.state.passed);
    this.state = { passed };
  }

  protected override get countsRows(): boolean {
    return true;
  }
}
