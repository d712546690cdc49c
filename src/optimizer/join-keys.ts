import { columnsOf, type Expression } from '../expressions/expression.js';
import { readsOnly } from './push-filters.js';

/** If the predicate equates a value of the left side with one of the right: those two, in that order. */
export function joinKey(
  predicate: Expression,
  left: ReadonlySet<number>,
  right: ReadonlySet<number>,
): readonly [Expression, Expression] | undefined {
  if (predicate.kind !== 'call' || predicate.name !== '=') return undefined;
  const [a, b] = predicate.args;
  const isOf = (side: Expression, ids: ReadonlySet<number>) => columnsOf([side]).size > 0 && readsOnly(side, ids);
  if (isOf(a, left) && isOf(b, right)) return [a, b];
  return isOf(b, left) && isOf(a, right) ? [b, a] : undefined;
}
