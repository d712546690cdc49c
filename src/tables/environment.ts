import type { Budgets } from '../plan/budgets.js';
import type { Runtime } from '../runtime/execution.js';
import { ROW_IDS_PER_SEGMENT } from '../storage/row-ids.js';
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

/** For the scratch files of writes in progress. */
export const STAGING_FOLDER = 'staging';

export const SEGMENT_ROWS = ROW_IDS_PER_SEGMENT;
export const SEGMENT_BYTES = 16 * 2 ** 20;
