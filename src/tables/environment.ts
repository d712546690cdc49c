import { Turn } from '../operators/step.js';
import type { Budgets } from '../plan/budgets.js';
import type { Runtime } from '../runtime/execution.js';
import { ROW_IDS_PER_SEGMENT } from '../storage/row-ids.js';
import { DogearError } from '../types/errors.js';
import type { Committer } from './committer.js';

/** What writes need. */
export interface WriteEnvironment {
  readonly runtime: Runtime;
  readonly committer: Committer;
  readonly budgets: Budgets;
  /** A segment ends at this many rows, or at `SEGMENT_BYTES`. */
  readonly segmentRows: number;
  /** Asked between steps of a statement's query. Once it is true, the write is given up. */
  readonly mustStop?: () => boolean;
}

export function givenUp(): DogearError {
  return new DogearError('too_busy', 'the write was given up; nothing was written');
}

const turn = new Turn();

/** For long work on the main thread to call between its steps. */
export async function takeTurn({ mustStop }: WriteEnvironment): Promise<void> {
  if (!turn.isOver) return;
  await turn.pass();
  if (mustStop?.()) throw givenUp();
}

/** For the scratch files of writes in progress. */
export const STAGING_FOLDER = 'staging';

export const SEGMENT_ROWS = ROW_IDS_PER_SEGMENT;
export const SEGMENT_BYTES = 16 * 2 ** 20;
