import { type Decimal, isSpecial, special, whole } from '../../types/decimal.js';
import {
  finiteInterval,
  formatInterval,
  infiniteInterval,
  infinitySign,
  intervalFields,
  intervalOutOfRange,
} from '../../types/interval.js';
import type { AggregateFunction, Term, Terms } from '../aggregate-function.js';
import type { ScalarFunction } from '../scalar-function.js';

const FIELDS = ['months', 'days', 'micros'] as const;
const FROM_SUMS = 'interval of sums';

/** An infinite interval has infinite fields, so that the sums carry it. */
function fieldAsNumeric(field: (typeof FIELDS)[number]): ScalarFunction {
  const body = (value: string) => {
    const interval = intervalFields(value);
    const sign = infinitySign(interval);
    return sign === 0 ? whole(interval[field]) : special(sign * Infinity);
  };
  return { name: `interval ${field}`, args: ['interval'], returns: 'numeric', body };
}

function fromSums(months: Decimal, days: Decimal, micros: Decimal): string {
  if (!isSpecial(months)) return formatInterval(finiteInterval(Number(months.units), Number(days.units), micros.units));
  if (months.units === 0n) throw intervalOutOfRange();
  return formatInterval(infiniteInterval(Number(months.units)));
}

function sum(terms: Terms, value: Term): Term {
  return terms.call(
    FROM_SUMS,
    ...FIELDS.map((field) => terms.part('exact sum', terms.call(`interval ${field}`, value))),
  );
}

export const INTERVAL_SUM_STEPS: readonly ScalarFunction[] = [
  ...FIELDS.map(fieldAsNumeric),
  { name: FROM_SUMS, args: ['numeric', 'numeric', 'numeric'], returns: 'interval', body: fromSums },
];

export const INTERVAL_AGGREGATES: readonly AggregateFunction[] = [
  { name: 'sum', args: ['interval'], summary: 'The sum of the intervals, field by field.', define: sum },
  {
    name: 'avg',
    args: ['interval'],
    summary: 'The mean of the intervals.',
    define: (terms, value) => terms.call('/', sum(terms, value), terms.part('count', value, 'bigint')),
  },
];
