import { call, equalOrBothNull, type Expression, literal } from '../expressions/expression.js';
import { STORED_TEXT } from '../functions/stored-text.js';
import { HAS_LOOKALIKES } from '../optimizer/predicates.js';
import { type Attribute, computed, newId, reference, unchanged } from '../plan/attribute.js';
import { extended, filtered, type Logical, outputOf, projected } from '../plan/logical.js';
import { coerce } from '../sql/typing/coercion.js';
import { comparable } from '../sql/typing/comparable.js';
import { whole } from '../types/decimal.js';
import { TYPES } from '../types/sql-type.js';

// A change is a plan whose rows have one more column: how many copies of the row came, or if negative, went.

export const DIFF: Attribute = { id: newId(), type: 'bigint' };

export function bigint(value: number): Expression {
  return literal(whole(value), 'bigint');
}

export const IS_ADDED = call('>', reference(DIFF), bigint(0));
export const IS_REMOVED = call('<', reference(DIFF), bigint(0));

export function signed(rows: Logical, diff: 1 | -1): Logical {
  return extended(rows, [{ id: DIFF.id, expression: bigint(diff) }]);
}

export function rowColumns(change: Logical): Attribute[] {
  return outputOf(change).filter(({ id }) => id !== DIFF.id);
}

/** What a column is matched by, in a form that an index on it can serve. */
export function matchedValue(column: Attribute): Expression {
  const value = reference(column);
  if (TYPES[column.type].incomparable) return call(STORED_TEXT, value);
  return column.type === 'varchar' ? coerce(value, 'text') : comparable(value);
}

export function equal(a: Expression, b: Expression, nullSafe: boolean): Expression {
  const equality = call('=', a, b);
  return nullSafe ? equalOrBothNull(equality, a, b) : equality;
}

/** What tells apart values that the engine groups together, such as 1.0 and 1.00. */
export function lookalikeMarks(columns: readonly Attribute[]): Expression[] {
  return columns.flatMap((column) =>
    HAS_LOOKALIKES.includes(column.type) ? call(STORED_TEXT, reference(column)) : [],
  );
}

/** The conditions under which nothing tells two rows apart. */
export function identical(a: readonly Attribute[], b: readonly Attribute[]): Expression[] {
  const [x, y] = [a, b].map((columns) => [
    ...columns.map(matchedValue),
    ...lookalikeMarks(columns),
    ...columns.flatMap((column) => (TYPES[column.type].key ? call(STORED_TEXT, reference(column)) : [])),
  ]);
  return x.map((value, at) => equal(value, y[at], true));
}

/** Each row once, with the sum of its diffs, unless that is zero. */
export function consolidated(change: Logical, columns: readonly Attribute[] = rowColumns(change)): Logical {
  const sum = { id: newId(), type: DIFF.type, kind: 'exact sum', argument: reference(DIFF) } as const;
  const keys = [...columns.map(unchanged), ...lookalikeMarks(columns).map(computed)];
  const sums: Logical = { kind: 'aggregate', input: change, keys, aggregates: [sum] };
  const left = filtered(sums, [call('<>', reference(sum), bigint(0))]);
  return projected(left, [...columns.map(unchanged), { id: DIFF.id, expression: reference(sum) }]);
}

/** Each row of a change as often as its diff says, whatever the sign. */
export function repeated(change: Logical): Logical {
  const args = [bigint(1), call('abs', reference(DIFF))];
  const calls = [{ name: 'generate_series', args, columns: [{ id: newId(), type: DIFF.type }] }];
  return { kind: 'expand', input: change, calls, ordinality: newId() };
}
