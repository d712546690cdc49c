import { asEquality, conjuncts, type Expression, readsAny, readsOnly } from '../expressions/expression.js';
import { type LogicalOf, outputIds } from '../plan/logical.js';

export interface JoinKey {
  /** A value of the left side, then one of the right. */
  readonly sides: readonly [Expression, Expression];
  readonly nullSafe: boolean;
}

/** The key that a predicate is, if it equates a value of one side with a value of the other. */
export function joinKey(
  predicate: Expression,
  left: ReadonlySet<number>,
  right: ReadonlySet<number>,
): JoinKey | undefined {
  const equality = asEquality(predicate);
  if (!equality) return undefined;
  const {
    sides: [a, b],
    nullSafe,
  } = equality;
  const isOf = (side: Expression, ids: ReadonlySet<number>) => readsAny(side, ids) && readsOnly(side, ids);
  if (isOf(a, left) && isOf(b, right)) return { sides: [a, b], nullSafe };
  return isOf(b, left) && isOf(a, right) ? { sides: [b, a], nullSafe } : undefined;
}

export function splitCondition(
  predicates: readonly Expression[],
  left: ReadonlySet<number>,
  right: ReadonlySet<number>,
): { keys: JoinKey[]; residual: Expression[] } {
  const found = predicates.map((predicate) => joinKey(predicate, left, right));
  return { keys: found.filter((key) => key !== undefined), residual: predicates.filter((_, at) => !found[at]) };
}

/** Each key of a join, with its place among the conjuncts of the condition. */
export function keysOfJoin({ left, right, condition }: LogicalOf<'join'>): (JoinKey & { readonly at: number })[] {
  const [leftIds, rightIds] = [left, right].map(outputIds);
  return conjuncts(condition).flatMap((predicate, at) => {
    const key = joinKey(predicate, leftIds, rightIds);
    return key ? [{ ...key, at }] : [];
  });
}
