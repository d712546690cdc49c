import { asEquality, type Expression, readsAny, readsOnly } from '../expressions/expression.js';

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
