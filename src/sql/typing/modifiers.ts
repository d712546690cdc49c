import type { Expression } from '../../expressions/expression.js';
import type { SqlType } from '../../types/sql-type.js';

export type Modified = Pick<SqlType, 'modifiers'>;

/** Only the description of a result needs these, so they stay beside the bound expressions and out of plans. */
const declared = new WeakMap<Expression, readonly number[]>();

/** The modifiers that all of an expression's values fit, such as the 10 and 2 of a numeric(10,2) column. */
export function modifiersOf(expression: Expression): SqlType['modifiers'] {
  return declared.get(expression);
}

export function withModifiers(expression: Expression, modifiers: SqlType['modifiers']): Expression {
  if (modifiers === declared.get(expression)) return expression;
  const copy = { ...expression };
  if (modifiers) declared.set(copy, modifiers);
  return copy;
}

/** As in PostgreSQL, a choice among expressions keeps their modifiers if they all have the same. */
export function sharedModifiers(choices: readonly Expression[]): SqlType['modifiers'] {
  const [first, ...rest] = choices.map(modifiersOf);
  return rest.every((other) => other?.join() === first?.join()) ? first : undefined;
}
