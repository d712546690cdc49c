import type * as pg from 'libpg-query';
import { call, columnsOf, type Expression, literal, TRUE } from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel.js';
import { rowCountCheck } from '../../functions/checks.js';
import { reference } from '../../plan/attribute.js';
import { filtered, type Logical } from '../../plan/logical.js';
import { numbering } from '../../plan/window.js';
import { whole } from '../../types/decimal.js';
import { sqlError } from '../../types/errors.js';
import { type Clause, plainClause, type Surroundings } from '../clause.js';
import { locationOf } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { coalesce } from '../scalars/terms.js';
import { Scope } from '../scope.js';
import { coerceArgument } from '../typing/coercion.js';
import { callOperator } from '../typing/overloads.js';
import { ASCENDING, sortedBy, type SortItem, windowOver } from './ordering.js';

function bindCount(clause: Clause, node: pg.Node | undefined, name: 'LIMIT' | 'OFFSET'): Expression {
  if (!node) return literal(null, 'bigint');
  return clause.surroundings.binding.nested(locationOf(node), () => {
    const value = new ExpressionBinder({ ...clause, name }).bind(node);
    if ([...clause.subqueries.columnsRead([value])].some((id) => clause.scope.ids.has(id))) {
      throw sqlError('invalid_column_reference', `argument of ${name} must not contain variables`);
    }
    const checked = call(rowCountCheck(name), coerceArgument(value, 'bigint', name));
    return columnsOf([checked]).size > 0 ? checked : literal(evaluateConstant(checked), 'bigint');
  });
}

function constantCount(value: Expression): number | null {
  return value.kind === 'literal' && value.text !== null ? Number(value.text) : null;
}

/** Sorts the rows, then applies OFFSET and LIMIT. With ties, or with counts that are not constants, it numbers the rows. */
export function sortAndLimit(
  surroundings: Surroundings,
  scope: Scope,
  statement: pg.SelectStmt,
  input: Logical,
  order: readonly SortItem[],
): Logical {
  const clause = plainClause('LIMIT', surroundings, scope);
  const count = bindCount(clause, statement.limitCount, 'LIMIT');
  const none = literal(whole(0), 'bigint');
  const offset = statement.limitOffset ? coalesce(bindCount(clause, statement.limitOffset, 'OFFSET'), none) : none;
  const withTies = statement.limitOption === 'LIMIT_OPTION_WITH_TIES';
  if (withTies && count.kind === 'literal' && count.text === null) {
    throw sqlError('invalid_row_count_in_limit_clause', 'row count cannot be null in FETCH FIRST ... WITH TIES clause');
  }
  if (count.kind === 'literal' && offset.kind === 'literal' && (!withTies || constantCount(count) === 0)) {
    const limit = { offset: constantCount(offset) ?? 0, count: constantCount(count) };
    const sorted = sortedBy(input, order);
    // People write OFFSET 0 to have a fence.
    return limit.count === null && !statement.limitOffset ? sorted : { kind: 'limit', input: sorted, ...limit };
  }
  const [position, rank] = [numbering('row_number'), numbering('rank')];
  const numbered = clause.subqueries.attach(windowOver(input, [], order, withTies ? [position, rank] : [position]), [
    count,
    offset,
  ]);
  const isEarly = callOperator('<=', reference(withTies ? rank : position), callOperator('+', offset, count));
  const isWanted = count.kind === 'literal' ? [] : [coalesce(callOperator('>', count, literal(0, 'integer')), TRUE)];
  const kept = filtered(numbered, [
    callOperator('>', reference(position), offset),
    count.kind === 'literal' && count.text !== null ? isEarly : coalesce(isEarly, TRUE),
    ...isWanted,
  ]);
  return sortedBy(kept, [{ expression: reference(position), ...ASCENDING }]);
}
