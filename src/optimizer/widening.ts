import type { Expression } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import type { TypeName } from '../types/sql-type.js';

/** Casts that never fail, and keep both order and equality. */
const WIDENINGS: Partial<Record<TypeName, readonly TypeName[]>> = {
  smallint: ['integer', 'bigint', 'numeric'],
  integer: ['bigint', 'numeric'],
  bigint: ['numeric'],
  varchar: ['text'],
};

/** The column that an expression is, perhaps widened. */
export function columnIn(expression: Expression): number | undefined {
  if (expression.kind === 'column') return expression.column;
  if (expression.kind !== 'call' || expression.name !== castName(expression.type)) return undefined;
  const [arg] = expression.args;
  return WIDENINGS[arg.type]?.includes(expression.type) ? columnIn(arg) : undefined;
}
