import { availableParallelism } from 'node:os';
import type { Logger } from 'pino';
import type { Budgets } from '../src/plan/budgets.js';
import { GRACE_MS } from '../src/storage/log/holds.js';
import { SEGMENT_ROWS } from '../src/tables/environment.js';

export const DEFAULTS = {
  threads: Math.min(availableParallelism(), 8),
  memoryBytes: 2 ** 30,
  maxRunMs: 3_600_000,
  maxSpillBytes: 32 * 2 ** 30,
  segmentRows: SEGMENT_ROWS,
  runsExports: true,
  retainMs: 3 * 86_400_000,
  graceMs: GRACE_MS,
  collectEveryMs: 5000,
  compacts: true,
  /** Whether it deletes what is no longer needed. */
  collects: true,
};

export interface ServiceOptions extends Partial<typeof DEFAULTS> {
  readonly data: string;
  readonly redis?: string;
  readonly orphanMs?: number;
  readonly feedPollMs?: number;
  readonly budgets?: Partial<Budgets>;
  readonly log: Logger;
}
