import { columnsOf, type Expression, isNull, literal, logical, not } from '../../expressions/expression.js';
import type { TypeName } from '../../types/sql-type.js';
import { canCoerce, coerce, commonType, fold, settled } from '../typing/coercion.js';
import { comparable } from '../typing/comparable.js';
import { callOperator, resolveOperator } from '../typing/overloads.js';

// SQL's special forms of comparison, in terms of simpler expressions.

/** Up to this many comparisons are faster than a lookup in a set. */
export const SHORT_LIST = 8;

export function negated(predicate: Expression, negate: boolean): Expression {
  return negate ? fold(not(predicate)) : predicate;
}

function either(args: readonly Expression[]): Expression {
  return fold(logical('or', args));
}

function both(...args: Expression[]): Expression {
  return fold(logical('and', args));
}

export function testNull(value: Expression): Expression {
  return fold(isNull(settled(value)));
}

export function isTrueTest(predicate: Expression): Expression {
  return fold({ kind: 'coalesce', type: 'boolean', args: [predicate, literal(0, 'boolean')] });
}

export function notDistinct(a: Expression, b: Expression): Expression {
  return fold({ kind: 'coalesce', type: 'boolean', args: [callOperator('=', a, b), both(testNull(a), testNull(b))] });
}

export function nullIf(a: Expression, b: Expression): Expression {
  const equal = callOperator('=', a, b);
  // The result has the type in which `=` takes its first argument. PostgreSQL compares unlike integers, and unlike
  // dates and timestamps, without converting either.
  const family = (type: TypeName) =>
    /^(smallint|integer|bigint)$/.test(type) ? 'integer' : /^(date|timestamp(tz)?)$/.test(type) ? 'date' : type;
  const keeps = family(a.type) === family(b.type) && a.type !== 'unknown' && a.type !== 'varchar';
  const type = keeps ? a.type : resolveOperator('=', [a, b]).args[0].type;
  return fold({ kind: 'case', type, args: [equal, literal(null, type), coerce(a, type)] });
}

/** As in PostgreSQL, several constants are first brought to one type with the value, if they have one. */
export function inList(value: Expression, items: readonly Expression[]): Expression {
  const constants = items.filter((item) => columnsOf([item]).size === 0);
  const type = constants.length > 1 ? commonType([value, ...constants]) : undefined;
  const equalsValue = (item: Expression) => callOperator('=', value, item);
  // Types of one category need not have casts between them.
  if (!type || ![value, ...constants].every((item) => canCoerce(item.type, type)))
    return either(items.map(equalsValue));
  const coerced = constants.map((item) => coerce(item, type));
  const others = items.filter((item) => columnsOf([item]).size > 0);
  return either([amongConstants(value, coerced), ...others.map(equalsValue)]);
}

/** `value = ANY (constants)`, which are all of one type. */
export function amongConstants(value: Expression, constants: readonly Expression[]): Expression {
  if (constants.length <= SHORT_LIST) return either(constants.map((item) => callOperator('=', value, item)));
  const operands = resolveOperator('=', [value, constants[0]]).args;
  // The only operands of unlike types are a real and a double.
  const type = operands[0].type === operands[1].type ? operands[0].type : 'double precision';
  const subject = comparable(coerce(operands[0], type));
  const keys = constants.map((item) => comparable(coerce(item, type)));
  const texts = keys.flatMap((key) => (key.kind === 'literal' && key.text !== null ? [key.text] : []));
  const rest = keys.filter((key) => key.kind !== 'literal' || key.text === null);
  const listed = fold({ kind: 'in', type: 'boolean', args: [subject], texts });
  return either([listed, ...rest.map((key) => callOperator('=', subject, key))]);
}
