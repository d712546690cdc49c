import { call, type Expression, type Literal, literal, literalValue } from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel.js';
import { type CastContext, FIT } from '../../functions/casts.js';
import { exactOverload, findCast } from '../../functions/registry.js';
import { hasCode, sqlError } from '../../types/errors.js';
import { type SqlType, type TypeName, TYPES, type Value } from '../../types/sql-type.js';
import { textAs } from './parameters.js';

function constantValue(expression: Expression): Value | null {
  if (expression.kind !== 'call') return evaluateConstant(expression);
  const values = expression.args.map((arg) => (arg.kind === 'literal' ? literalValue(arg) : null));
  const { body, nulls } = exactOverload(
    expression.name,
    expression.args.map((arg) => arg.type),
  );
  if (values.includes(null) && nulls !== 'both') return null;
  return body ? body(...(values as never[])) : evaluateConstant(expression);
}

/** Evaluates an operation on literals. One that fails is left for run time, where a CASE may never reach it. */
export function fold(expression: Expression): Expression {
  if (!('args' in expression) || !expression.args.every((arg) => arg.kind === 'literal')) return expression;
  try {
    return literal(constantValue(expression), expression.type);
  } catch (error) {
    if (hasCode(error, 'sql_error')) return expression;
    throw error;
  }
}

export function canCoerce(from: TypeName, to: TypeName, context: CastContext = 'implicit'): boolean {
  return from === to || from === 'unknown' || findCast(from, to, context) !== undefined;
}

/** The modifiers can decide how the text is read, as the fields of an interval type do. */
function typedLiteral(untyped: Literal, { name, modifiers }: SqlType): Literal {
  const text = textAs(untyped, name);
  return literal(text === null ? null : TYPES[name].parse(text, modifiers), name);
}

export function coerce(expression: Expression, to: TypeName, context: CastContext = 'implicit'): Expression {
  const from = expression.type;
  if (from === to) return expression;
  if (expression.kind === 'literal' && from === 'unknown') return typedLiteral(expression, { name: to });
  const cast = findCast(from, to, context);
  if (!cast) throw sqlError('cannot_coerce', `cannot cast type ${from} to ${to}`);
  return fold(call(cast.name, expression));
}

/** Coerces, then applies the modifiers of the type. */
export function coerceAndFit(expression: Expression, { name, modifiers }: SqlType, context: CastContext): Expression {
  if (!modifiers) return coerce(expression, name, context);
  const isUntyped = expression.kind === 'literal' && expression.type === 'unknown';
  const value = isUntyped ? typedLiteral(expression, { name, modifiers }) : coerce(expression, name, context);
  const numbers = [modifiers[0], modifiers.at(1) ?? 0].map((modifier) => literal(modifier, 'integer'));
  return fold(call(FIT, value, literal(Number(context === 'explicit'), 'boolean'), ...numbers));
}

/** For a clause that needs one type, such as WHERE or LIMIT. */
export function coerceArgument(expression: Expression, to: TypeName, clause: string): Expression {
  if (canCoerce(expression.type, to, 'assignment')) return coerce(expression, to, 'assignment');
  throw sqlError('datatype_mismatch', `argument of ${clause} must be type ${to}, not type ${expression.type}`);
}

/** A literal that nothing gave a type is text. */
export function settled(expression: Expression): Expression {
  return expression.type === 'unknown' ? coerce(expression, 'text') : expression;
}

/** The type that PostgreSQL gives the branches of a CASE and the like. Undefined if they have none in common. */
export function commonType(expressions: readonly { readonly type: TypeName }[]): TypeName | undefined {
  const known = [...new Set(expressions.map(({ type }) => type))].filter((type) => type !== 'unknown');
  let common = known.at(0) ?? 'text';
  for (const type of known) {
    if (TYPES[type].category !== TYPES[common].category) return undefined;
    if (!TYPES[common].preferred && canCoerce(common, type) && !canCoerce(type, common)) common = type;
  }
  return common;
}

export function unify(expressions: readonly Expression[], construct: string): Expression[] {
  const type = commonType(expressions);
  if (type) return expressions.map((expression) => coerce(expression, type));
  const types = new Set(expressions.map((expression) => expression.type).filter((name) => name !== 'unknown'));
  throw sqlError('datatype_mismatch', `${construct} types ${[...types].join(' and ')} cannot be matched`);
}
