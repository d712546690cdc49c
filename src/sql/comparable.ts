import type { Expression } from '../expressions/expression.js';

/**
 * A value that the engine's plain equality and order treat as SQL treats `value`. For most types that is the value
 * itself. Sorts, groups and windows use it as their key.
 */
export function comparable(value: Expression): Expression {
  return value;
}
