import { DogearError } from '../types/errors.js';

/** An SQL error, and the first row of the batch that raises it. */
export class RowError extends Error {
  constructor(
    readonly row: number,
    override readonly cause: DogearError,
  ) {
    super(cause.message);
  }
}

/** For work that is of no use unless every row succeeds: throws the SQL error itself. */
export function withoutRow<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RowError ? error.cause : error;
  }
}
