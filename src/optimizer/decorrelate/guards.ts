import { conjuncts, type Expression, logical, readsAny, rewrite } from '../../expressions/expression.js';
import { filtered, joined, type Logical, outputIds, projected } from '../../plan/logical.js';
import { expressionsOf, freeColumns, mapOuterReferences, perNode, sourcesOf } from '../../plan/traverse.js';
import { when } from '../../sql/scalars/terms.js';
import { cannotFail } from '../predicates.js';

// A subquery in a branch of a CASE must not fail for the rows that take another branch, though it runs for all at once.
// Its guard is the condition under which its value is wanted.

export const mayFail: (node: Logical) => boolean = perNode(
  (node) => !expressionsOf(node).every(cannotFail) || sourcesOf(node).some(mayFail),
);

/** A join condition that can fail only for left rows that pass the guard, though keys are computed for all rows. */
export function guardedCondition(
  predicates: readonly Expression[],
  guard: Expression | undefined,
  right: Logical,
): Expression {
  if (!guard || predicates.every(cannotFail)) return logical('and', predicates);
  const rightIds = outputIds(right);
  const protect = (part: Expression) =>
    readsAny(part, rightIds) ? undefined : cannotFail(part) ? part : when(guard, part);
  return logical('and', [guard, ...predicates.map((predicate) => rewrite(predicate, protect))]);
}

/** The columns of queries further out than `left` become NULL where what the guard says of those alone is not true. */
export function guardedFromAfar(subquery: Logical, guard: Expression, left: ReadonlySet<number>): Logical {
  const parts = conjuncts(guard);
  const own = parts.some((part) => readsAny(part, left));
  const distant = own ? parts.filter((part) => !readsAny(part, left) && cannotFail(part)) : parts;
  if (distant.length === 0 || !mayFail(subquery)) return subquery;
  const ids = new Set([...freeColumns(subquery)].filter((id) => !left.has(id)));
  const protect = (part: Expression) =>
    part.kind === 'column' && ids.has(part.column) ? when(logical('and', distant), part) : undefined;
  return mapOuterReferences(subquery, ids, (expression) => rewrite(expression, protect));
}

/** A subquery that runs only if one of the rows passes the guard: a join with an empty table never starts its left side. */
export function onlyIfWanted(subquery: Logical, guard: Expression, rows: Logical): Logical {
  return joined('semi', subquery, {
    kind: 'limit',
    input: projected(filtered(rows, [guard]), []),
    offset: 0,
    count: 1,
  });
}
