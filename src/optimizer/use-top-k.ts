import type { Logical } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';

/** Beyond this, keeping the best rows so far saves little over sorting them all. */
const MOST_ROWS = 50_000;

/** A LIMIT reads only the first `offset + count` rows of a sort below it, so the sort need keep no others. */
export function useTopK(plan: Logical): Logical {
  const node = mapInputs(plan, useTopK);
  if (node.kind !== 'limit' || node.input.kind !== 'sort' || node.count === null) return node;
  const top = node.offset + node.count;
  if (node.count === 0 || top > MOST_ROWS) return node;
  const sort = { ...node.input, top };
  return node.offset === 0 ? sort : { ...node, input: sort };
}
