import { type Expression, isNull, literal } from '../../expressions/expression.js';
import { unsupported } from '../../types/errors.js';
import { standardName } from '../typing/type-names.js';

const results = new WeakSet<Expression>();

/** `pg_typeof`. It is a varchar, so that a cast to text makes a plain value of it. The argument is still evaluated. */
export function typeOf(value: Expression): Expression {
  const name = literal(standardName(value.type), 'varchar');
  const result: Expression =
    value.kind === 'literal' ? name : { kind: 'case', type: name.type, args: [isNull(value), name, name] };
  results.add(result);
  return result;
}

/** In PostgreSQL the result is a regtype, which compares as the type's number and not as its name. */
export function checkTypeComparison(operator: string, operands: readonly Expression[]): void {
  const count = operands.filter((operand) => results.has(operand)).length;
  if (count === 0 || (count === operands.length && (operator === '=' || operator === '<>'))) return;
  throw unsupported('comparing a regtype', { hint: 'Cast the result of pg_typeof to text.' });
}
