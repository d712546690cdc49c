import { js } from '../codegen/code.js';
import { type Decimal, whole } from '../types/decimal.js';
import { sqlError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { type ScalarFunction, whenNarrow } from './scalar-function.js';

export const AT_MOST_ONE = 'at most one row';

/** Names the function that checks the value of LIMIT or OFFSET. */
export function rowCountCheck(clause: 'LIMIT' | 'OFFSET'): string {
  return `checked ${clause}`;
}

export const CHECKED_FRACTION = 'checked fraction';

const tooManyRows = () =>
  sqlError('cardinality_violation', 'more than one row returned by a subquery used as an expression');

const ROW_COUNTS = [
  ['LIMIT', 'invalid_row_count_in_limit_clause'],
  ['OFFSET', 'invalid_row_count_in_result_offset_clause'],
] as const;

/** What the binder adds to raise SQL's errors at run time. */
export const CHECKS: readonly ScalarFunction[] = [
  {
    name: AT_MOST_ONE,
    args: ['bigint'],
    returns: 'boolean',
    inline: whenNarrow((emit, [rows]) => {
      emit.failIf(js`${rows.value} > 1`, tooManyRows);
      return emit.number(js`1`);
    }),
    body(rows: Decimal) {
      if (rows.units > 1n) throw tooManyRows();
      return 1;
    },
  },
  ...ROW_COUNTS.map(([clause, condition]): ScalarFunction => ({
    name: rowCountCheck(clause),
    args: ['bigint'],
    returns: 'bigint',
    body(rows: Decimal) {
      if (rows.units < 0n) throw sqlError(condition, `${clause} must not be negative`);
      return rows.units > LIMITS.rowPosition ? whole(LIMITS.rowPosition) : rows;
    },
  })),
  {
    name: CHECKED_FRACTION,
    args: ['double precision'],
    returns: 'double precision',
    body(fraction: number) {
      if (fraction >= 0 && fraction <= 1) return fraction;
      throw sqlError('numeric_value_out_of_range', `percentile value ${fraction} is not between 0 and 1`);
    },
  },
];
