import { call, type Expression, logical } from '../../expressions/expression.js';
import { KEY } from '../../functions/comparison.js';
import { sqlError } from '../../types/errors.js';
import { TYPES } from '../../types/sql-type.js';
import { coerce, fold } from './coercion.js';
import { modifiersOf } from './modifiers.js';

/**
 * A value that the engine's plain equality and order treat as SQL treats `value`. For most types that is the value
 * itself. Sorts, groups and windows use it as their key.
 */
export function comparable(value: Expression): Expression {
  const { key, incomparable } = TYPES[value.type];
  if (incomparable) {
    throw sqlError('undefined_function', `could not identify an equality operator for type ${value.type}`, {
      hint: 'Cast it to jsonb or text.',
    });
  }
  // A char's key is its cast to text, which segment statistics can see through.
  if (value.type === 'bpchar') return coerce(value, 'text');
  return key ? fold(call(KEY, value)) : value;
}

/** Like `comparable`, where only equality among this one expression's values matters. Those of a char(n) are padded alike. */
export function groupable(value: Expression): Expression {
  return value.type === 'bpchar' && modifiersOf(value) ? value : comparable(value);
}

/** For two keys whose columns have the same types. */
export function areEqualKeys(a: readonly Expression[], b: readonly Expression[]): Expression {
  const equalities = a.map((value, at) => call('=', comparable(value), comparable(b[at])));
  return logical('and', equalities);
}
