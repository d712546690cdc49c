import type { Budgets } from '../plan/budgets.js';
import type { Runtime } from '../runtime/execution.js';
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

export const SEGMENT_ROWS = 65_536;
export const SEGMENT_BYTES = 16 * 2 ** 20;
