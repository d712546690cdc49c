import type { Conflicts } from '../sql/statements/changes/row-change.js';
import { hasBit } from '../storage/delete-vector.js';
import { wholeNumbersOf } from '../storage/row-ids.js';
import { sqlError } from '../types/errors.js';
import type { Batch } from '../vector/batch.js';
import { withRoom } from '../vector/column-builder.js';

/**
 * Decides which of the rows that an INSERT ... ON CONFLICT proposes take effect. They must come in order: as in
 * PostgreSQL, a row is stopped only by an earlier one that was not stopped itself. Gives their places in each batch.
 */
export function conflictSettler({ mayAct, rivals, updates }: Conflicts<number>): (rows: Batch) => Int32Array {
  /** For each arbiter, a bit for each key. */
  let taken: Uint8Array[] = rivals.map(() => new Uint8Array(0));
  let seen = 0;
  return ({ columns, length }) => {
    seen += length;
    taken = taken.map((bits) => withRoom(bits, Math.floor(seen / 8) + 1));
    const keys = rivals.map((at) => ({ numbers: wholeNumbersOf(columns[at]), nulls: columns[at].nulls }));
    const acting = new Int32Array(length);
    let count = 0;
    for (let row = 0; row < length; row++) {
      const isTaken = keys.some(({ numbers, nulls }, at) => !nulls?.[row] && hasBit(taken[at], numbers[row]));
      if (isTaken && updates) {
        throw sqlError('cardinality_violation', 'ON CONFLICT DO UPDATE command cannot affect row a second time', {
          hint: 'Make sure that no two rows of the statement have the same key.',
        });
      }
      if (isTaken || columns[mayAct].values[row] === 0) continue;
      acting[count++] = row;
      for (const [at, { numbers, nulls }] of keys.entries())
        if (!nulls?.[row]) taken[at][numbers[row] >>> 3] |= 1 << (numbers[row] & 7);
    }
    return acting.subarray(0, count);
  };
}
