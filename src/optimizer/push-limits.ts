import { isVolatile } from '../expressions/expression.js';
import { isFence, type Logical, type LogicalOf } from '../plan/logical.js';
import { expressionsOf, isSorted, mapInputs } from '../plan/traverse.js';

function limited(input: Logical, count: number): Logical {
  return limitBelow({ kind: 'limit', input, offset: 0, count });
}

function limitBelow(limit: LogicalOf<'limit'>): Logical {
  const { input, offset, count } = limit;
  if (input.kind === 'project' && !expressionsOf(input).some(isVolatile)) {
    return { ...input, input: limitBelow({ ...limit, input: input.input }) };
  }
  if (count === null || count === 0) return limit;
  if (input.kind === 'append')
    return {
      ...limit,
      input: mapInputs(input, (branch) => (isSorted(branch) ? limited(branch, offset + count) : branch)),
    };
  return limit;
}

/**
 * A projection has one row for each of its input's, so a LIMIT can go below it, and may there meet a sort. No branch of a
 * UNION ALL gives more rows than a LIMIT above it reads. Filters are in their places by now, so fences go.
 */
export function pushLimits(plan: Logical): Logical {
  const node = mapInputs(plan, pushLimits);
  if (node.kind !== 'limit') return node;
  return isFence(node) ? node.input : limitBelow(node);
}
