import type { Budgets } from '../plan/budgets.js';
import type { ResultColumn } from '../plan/logical.js';
import type { Plan } from '../plan/physical.js';
import { DogearError } from '../types/errors.js';
import type { Match } from './row-filter.js';

/** All that decides a feed's items. It is stored as a cursor's definition is, and never changes. */
export interface Feed {
  readonly owner: string;
  readonly tableId: string;
  /** The table's name when the feed was opened. */
  readonly name: string;
  readonly columns: readonly ResultColumn[];
  readonly matches: readonly Match[];
  /** Its changes are those after this snapshot. */
  readonly snapshot: number;
  /** The plan for that snapshot's rows, if they come first. */
  readonly firstRows?: Plan;
  readonly budgets: Budgets;
  readonly ttlMs: number;
}

export function feedEnded(cause: string): DogearError {
  return new DogearError('cursor_gone', `the feed has ended: ${cause}`, {
    hint: 'Open a new feed, and start again from its first rows.',
  });
}

export function fellBehind(snapshot: number): DogearError {
  return new DogearError('cursor_gone', `the changes after snapshot ${snapshot} are no longer retained`, {
    hint: 'Open a new feed, and start again from its first rows. The server keeps changes for as long as --retain says.',
  });
}

export function feedGone(): DogearError {
  return new DogearError('cursor_gone', 'the feed has expired or was closed', {
    hint: 'Open it again, with "since" set to the last snapshot that you have all of.',
  });
}
