import { RowError } from '../../expressions/row-error.js';
import { DogearError } from '../../types/errors.js';
import { OutOfRoom } from './batch-room.js';

/** Computes a value for each row that is not NULL. A value's error is raised as a `RowError`. */
export function eachRow<T>(count: number, nulls: Uint8Array | null, compute: (row: number) => T): (T | null)[] {
  const values = new Array<T | null>(count);
  let row = 0;
  try {
    for (; row < count; row++) values[row] = nulls?.[row] ? null : compute(row);
  } catch (error) {
    throw error instanceof DogearError && !(error instanceof OutOfRoom) ? new RowError(row, error) : error;
  }
  return values;
}
