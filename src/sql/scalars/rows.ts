import { type Expression, logical } from '../../expressions/expression.js';
import { isComparison } from '../../functions/comparison.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { fold } from '../typing/coercion.js';
import { callOperator } from '../typing/overloads.js';
import { notDistinct } from './predicates.js';
import { when } from './terms.js';

// Comparisons of rows, which are lists of values. A single value is a row of one.

function checkLengths(a: readonly Expression[], b: readonly Expression[]): void {
  if (a.length !== b.length) throw sqlError('syntax_error', 'unequal number of entries in row expressions');
  if (a.length === 0) throw unsupported('comparing rows of zero length');
}

export function compareRows(operator: string, a: readonly Expression[], b: readonly Expression[]): Expression {
  checkLengths(a, b);
  if (a.length === 1) return callOperator(operator, a[0], b[0]);
  if (!isComparison(operator)) throw unsupported(`comparing rows with ${operator}`);
  const pairs = (name: string) => a.map((value, at) => callOperator(name, value, b[at]));
  if (operator === '=' || operator === '<>') return fold(logical(operator === '=' ? 'and' : 'or', pairs(operator)));
  const [equal, strict, loose] = ['=', operator[0], `${operator[0]}=`].map(pairs);
  const decided = equal
    .slice(0, -1)
    .reduceRight((later: Expression, same, at) => when(same, later, strict[at]), pairs(operator)[a.length - 1]);
  // The first pair's own test changes nothing, but it can rule out segments.
  return fold(logical('and', [loose[0], decided]));
}

export function rowsNotDistinct(a: readonly Expression[], b: readonly Expression[]): Expression {
  if (a.length > 0 || b.length > 0) checkLengths(a, b);
  return fold(
    logical(
      'and',
      a.map((value, at) => notDistinct(value, b[at])),
    ),
  );
}
