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
