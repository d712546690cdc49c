import { call, type Expression, literal, literalValue, rewrite } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import { isComparison } from '../functions/comparison.js';
import type { Logical } from '../plan/logical.js';
import { mapExpressions, mapInputs } from '../plan/traverse.js';
import { splitTimestamp } from '../types/datetime.js';
import type { Decimal } from '../types/decimal.js';

/** `date < timestamp constant` and the like, as a comparison of dates. */
function onDates(test: Expression): Expression | undefined {
  if (test.kind !== 'call' || !isComparison(test.name) || !test.args[0].type.startsWith('timestamp')) return undefined;
  const sides = test.args.map((side) => {
    if (side.kind === 'call' && side.name === castName(side.type) && side.args[0].type === 'date') return side.args[0];
    const value = side.kind === 'literal' ? (literalValue(side) as Decimal | null) : null;
    const [days, micros] = value ? splitTimestamp(value) : [];
    return micros === 0 ? literal(days ?? null, 'date') : undefined;
  });
  return sides[0] && sides[1] ? call(test.name, sides[0], sides[1]) : undefined;
}

/** A date is the timestamp of its midnight, so it compares with another midnight as dates do, which is faster. */
export function narrowComparisons(plan: Logical): Logical {
  return mapExpressions(mapInputs(plan, narrowComparisons), (expression) => rewrite(expression, onDates));
}
