import type { Batch } from '../../vector/batch.js';
import type { Input } from '../operator.js';
import { Blocked, type DONE, Turn } from '../step.js';

/**
 * Batches that an operator needs all together, from within one morsel. Until they are released the input is saved as it
 * was before them, so no row goes into a checkpoint: after a suspension they are read again.
 */
export class Gathering {
  batches: readonly Batch[] = [];

  constructor(private readonly input: Input) {}

  /** Takes batches while they are wanted. The first that is not is returned, and stays in the input. */
  gather(wants: (batch: Batch) => boolean): Batch | Blocked | typeof DONE {
    const { input } = this;
    input.pinned ??= input.save();
    for (const turn = new Turn(); !turn.isOver;) {
      const step = input.peek();
      if (step.kind === 'working') continue;
      if (step.kind !== 'batch' || !wants(step)) return step;
      this.batches = [...this.batches, step];
      input.take(step.length);
    }
    return new Blocked(new Turn().pass());
  }

  release(): void {
    this.batches = [];
    this.input.pinned = undefined;
  }
}
