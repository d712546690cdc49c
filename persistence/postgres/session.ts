import type { Ledger } from '../../src/tables/sync/ledger.js';
import type { Following } from './catalog.js';
import type { Server } from './checks.js';
import type { Connection, Source } from './connection.js';
import type { Selection } from './selection.js';

export interface SyncObserver {
  /** Something that the user should know. */
  say(text: string): void;
  /** The first copy has come so far. */
  progress?(share: number, rows: number): void;
}

export const DEFAULT_TUNING = {
  /** The least time from one commit to the next. */
  intervalMs: 200,
  /** How many COPY statements run at once. */
  streams: 2,
  /** The blocks of a table that one of them reads. */
  rangeBlocks: 4096,
  /** How much of the log is applied at a time. */
  chunkBytes: 4 * 2 ** 20,
};

/** One attempt at a sync, which ends with its connections. */
export interface Session {
  readonly source: Source;
  /** Holds the sync's lock, and no transaction for long. */
  readonly control: Connection;
  readonly server: Server;
  readonly ledger: Ledger;
  /** Absent for a copy that is not followed. */
  readonly following?: Following;
  readonly tuning: typeof DEFAULT_TUNING;
  readonly observer: SyncObserver;
}

/** How far a table's first copy has come: all parts before this one, and this one up to the block. */
export interface Mark {
  readonly part: number;
  readonly block: number;
}

/** The `details` of the stored sync. */
export interface SyncDetails {
  readonly selection: Selection;
  /** Until the first copy is published: by the name of each staged table that lacks rows. */
  readonly unfinished?: Readonly<Record<string, Mark>>;
}

export function detailsOf({ ledger }: Pick<Session, 'ledger'>): SyncDetails {
  return ledger.sync.details as SyncDetails;
}
