import { call, columnRef, type Expression, literal, literalValue, logical } from '../../expressions/expression.js';
import { ARRAY_ELEMENT, ARRAY_OF, ARRAY_SLICE } from '../../functions/arrays/building.js';
import { toItem } from '../../functions/arrays/items.js';
import { COMPARE_WITH_ELEMENTS } from '../../functions/arrays/searching.js';
import { isComparison } from '../../functions/comparison.js';
import { joinArray, moreDimensions, splitArray } from '../../types/array.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { arrayOf, type ElementType, itemValue, type TypeName, TYPES } from '../../types/sql-type.js';
import { canCoerce, coerce, fold, unify } from '../typing/coercion.js';
import { modifiersOf, sharedModifiers, withModifiers } from '../typing/modifiers.js';
import { callFunction, callOperator, resolveOperator } from '../typing/overloads.js';
import { amongConstants, negated, SHORT_LIST } from './predicates.js';

// SQL's syntax for arrays, over operands that are already bound.

/** `ARRAY[...]`. Directly under a cast to an array type, each element is cast to that type's by itself. */
export function arrayConstructor(given: readonly Expression[], castTo?: ElementType): Expression {
  if (given.some(({ type }) => TYPES[type].element)) throw moreDimensions();
  if (given.length === 0 && !castTo) {
    throw sqlError('indeterminate_datatype', 'cannot determine type of empty array', {
      hint: 'Add a cast, such as ARRAY[]::integer[].',
    });
  }
  const elements = castTo ? given.map((element) => coerce(element, castTo, 'explicit')) : unify(given, 'ARRAY');
  const type = castTo ?? (elements[0].type as ElementType);
  const array = elements.every((element) => element.kind === 'literal')
    ? literal(joinArray(elements.map((element) => toItem(literalValue(element), type))), arrayOf(type))
    : call(ARRAY_OF, ...elements);
  return withModifiers(array, sharedModifiers(elements));
}

/** `[upper]`, or the slice `[lower:upper]`, which may lack either bound. */
export interface Subscript {
  readonly isSlice: boolean;
  readonly lower?: Expression;
  readonly upper?: Expression;
}

function index(subscript: Expression | undefined, otherwise: number): Expression {
  if (!subscript) return literal(otherwise, 'integer');
  if (canCoerce(subscript.type, 'integer', 'assignment')) return coerce(subscript, 'integer', 'assignment');
  throw sqlError('datatype_mismatch', 'array subscript must have type integer');
}

function jsonbStep({ isSlice, upper }: Subscript): Expression {
  if (isSlice || !upper) throw sqlError('datatype_mismatch', 'jsonb subscript does not support slices');
  if (canCoerce(upper.type, 'text') || canCoerce(upper.type, 'integer')) return upper;
  throw sqlError('datatype_mismatch', `jsonb subscript must be an integer or text, not type ${upper.type}`);
}

export function subscripted(value: Expression, subscripts: readonly Subscript[]): Expression {
  if (value.type === 'jsonb') return callOperator('#>', value, arrayConstructor(subscripts.map(jsonbStep), 'text'));
  if (!TYPES[value.type].element) throw sqlError('datatype_mismatch', `cannot subscript type ${value.type}`);
  if (subscripts.length > 1) throw moreDimensions();
  const [{ isSlice, lower, upper }] = subscripts;
  const last = index(upper, 2 ** 31 - 1);
  const part = isSlice ? call(ARRAY_SLICE, value, index(lower, 1), last) : call(ARRAY_ELEMENT, value, last);
  return withModifiers(fold(part), modifiersOf(value));
}

/** The elements of an array that is a constant or is written out. */
function listedElements(array: Expression, type: ElementType): readonly Expression[] | undefined {
  if (array.kind === 'call' && array.name === ARRAY_OF) return array.args;
  if (array.kind !== 'literal' || array.text === null) return undefined;
  return splitArray(array.text).map((item) => literal(item === null ? null : itemValue(item, type), type));
}

function asElementType(type: TypeName): ElementType {
  if (type === 'unknown' || TYPES[type].element) {
    throw sqlError('undefined_object', `could not find array type for data type ${type}`);
  }
  return type as ElementType;
}

/** `value operator ANY (array)`, or with `all`, `value operator ALL (array)`. */
export function compareWithArray(operator: string, value: Expression, given: Expression, all: boolean): Expression {
  const givenElement = given.type === 'unknown' ? given.type : TYPES[given.type].element;
  if (!givenElement) throw sqlError('wrong_object_type', 'ANY or ALL needs an array or a subquery on its right');
  const standIn = givenElement === 'unknown' ? literal(null, 'unknown') : columnRef(-1, givenElement);
  const { overload, args } = resolveOperator(operator, [value, standIn]);
  if (overload.returns !== 'boolean')
    throw sqlError('wrong_object_type', 'ANY or ALL needs an operator that gives a boolean');
  const [subject, type] = [args[0], asElementType(args[1].type)];
  const array = coerce(given, arrayOf(type));
  if (array.kind === 'literal' && array.text === null) return literal(null, 'boolean');

  const elements = listedElements(
    given.type === 'unknown' ? array : given,
    givenElement === 'unknown' ? type : givenElement,
  );
  if (elements && array.kind === 'literal' && operator === (all ? '<>' : '=')) {
    return negated(amongConstants(subject, elements), all);
  }
  if (elements && (elements.length <= SHORT_LIST || !isComparison(operator))) {
    return fold(
      logical(
        all ? 'and' : 'or',
        elements.map((element) => callOperator(operator, subject, element)),
      ),
    );
  }
  if (!isComparison(operator)) throw unsupported(`${operator} with ANY or ALL over a computed array`);
  const flags = [literal(operator, 'text'), literal(Number(all), 'boolean')];
  return callFunction(COMPARE_WITH_ELEMENTS, [subject, array, ...flags]);
}
