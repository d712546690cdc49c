import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';

export function checkSteps(steps: number): void {
  if (steps <= LIMITS.patternSteps) return;
  throw limitError('program_limit_exceeded', 'the pattern takes too long to match against so long a text');
}

/** Counts the work of matching one value, which nothing can interrupt. A step is about one comparison of bytes. */
export class StepBudget {
  private steps = 0;

  spend(steps: number): void {
    checkSteps((this.steps += steps));
  }
}
