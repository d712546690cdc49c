import pg from 'pg';
import { hasCode } from '../../src/types/errors.js';

/** Something that trying again will not mend. */
export class Refusal extends Error {
  constructor(cause: string, remedy: string) {
    super(`${cause}. ${remedy}`);
  }
}

/** The source cannot be used just now. */
export class SourceAway extends Error {}

/** Another process has the sync's lock. */
export class Occupied extends SourceAway {}

export const RECOPY = 'Run it again with --follow --recopy to copy afresh, or with --stop to end the following.';

/** The log names a table or column that the catalog did not show. A commit can reach the log before it is visible. */
export class Unforeseen extends Refusal {}

/** Lost connections, shutdowns, full servers, busy slots, lock timeouts and conflicts with recovery. */
const PASSING_STATES = /^(08(?!P01)|57P0[1-35]|53300|55006|55P03|40)/;

export function isPassing(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return PASSING_STATES.test(error.code ?? '');
  return error instanceof SourceAway || hasCode(error, 'store_unavailable') || hasCode(error, 'too_busy');
}
