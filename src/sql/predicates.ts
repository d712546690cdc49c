import { columnsOf, type Expression, isNull, literal, logical, not } from '../expressions/expression.js';
import type { TypeName } from '../types/sql-type.js';
import { coerce, commonType, fold, settled } from './coercion.js';
import { callOperator } from './overloads.js';

// SQL's special forms of comparison, in terms of simpler expressions.

/** Up to this many comparisons are faster than a lookup in a set. */
const SHORT_LIST = 8;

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

export function between(value: Expression, low: Expression, high: Expression, symmetric: boolean): Expression {
  const within = (from: Expression, to: Expression) =>
    both(callOperator('>=', value, from), callOperator('<=', value, to));
  return symmetric ? either([within(low, high), within(high, low)]) : within(low, high);
}

export function nullIf(a: Expression, b: Expression): Expression {
  const equal = callOperator('=', a, b);
  // The result has the type in which `=` takes its first argument. PostgreSQL compares unlike integers, and unlike
  // dates and timestamps, without converting either.
  const family = (type: TypeName) => (/int/.test(type) ? 'integer' : /^(date|time)/.test(type) ? 'time' : type);
  const compared = callOperator('=', typed(a), typed(b));
  const type =
    family(a.type) === family(b.type) && a.type !== 'unknown' && a.type !== 'varchar' ? a.type : operandType(compared);
  return fold({ kind: 'case', type, args: [equal, literal(null, type), coerce(a, type)] });
}

/** A stand-in that cannot be folded away. */
function typed(expression: Expression): Expression {
  return expression.type === 'unknown' ? expression : { kind: 'column', type: expression.type, column: -1 };
}

function operandType(comparison: Expression): TypeName {
  return comparison.kind === 'call' ? comparison.args[0].type : 'text';
}

/** As in PostgreSQL, several constants are first brought to one type with the value, if they have one. */
export function inList(value: Expression, items: readonly Expression[]): Expression {
  const constants = items.filter((item) => columnsOf([item]).size === 0);
  const type = constants.length > 1 ? commonType([value, ...constants]) : undefined;
  if (!type) return either(items.map((item) => callOperator('=', value, item)));
  const others = items.filter((item) => columnsOf([item]).size > 0).map((item) => callOperator('=', value, item));
  const subject = coerce(value, type);
  const coerced = constants.map((item) => coerce(item, type));
  const texts = coerced.flatMap((item) => (item.kind === 'literal' && item.text !== null ? [item.text] : []));
  const equal = (item: Expression) => callOperator('=', subject, item);
  if (texts.length <= SHORT_LIST) return either([...coerced.map(equal), ...others]);
  const rest = coerced.filter((item) => item.kind !== 'literal' || item.text === null);
  return either([fold({ kind: 'in', type: 'boolean', args: [subject], texts }), ...rest.map(equal), ...others]);
}
