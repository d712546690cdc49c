import type * as pg from 'libpg-query';
import { type Expression, logical } from '../../expressions/expression.js';
import { unsupported } from '../../types/errors.js';
import { builtInName, itemsOf } from '../parse.js';
import { fold, unify } from '../typing/coercion.js';
import { callOperator } from '../typing/overloads.js';
import { compareWithArray } from './bind-array.js';
import type { Binder } from './binder.js';
import { inList, isTrueTest, negated, nullIf, testNull } from './predicates.js';
import { compareRows, rowsNotDistinct } from './rows.js';

/** Operands are rows only if one is written as a row. */
function operands(binder: Binder, nodes: readonly (pg.Node | undefined)[]): Expression[][] {
  const areRows = nodes.some((node) => node && 'RowExpr' in node);
  const rows = nodes.map((node) => (areRows ? binder.row(node) : [binder.bind(node)]));
  const isRow = (node: pg.Node | undefined) => node && ('RowExpr' in node || 'SubLink' in node);
  if (areRows && !nodes.every(isRow)) throw unsupported('a row as a value');
  return rows;
}

export function bindOperator(binder: Binder, { kind, name, lexpr, rexpr }: pg.A_Expr): Expression {
  const operator = builtInName(name);
  if (!lexpr) return callOperator(operator, binder.bind(rexpr));
  switch (kind) {
    case 'AEXPR_OP':
    case 'AEXPR_LIKE':
    case 'AEXPR_ILIKE':
    case 'AEXPR_SIMILAR': {
      const [left, right] = operands(binder, [lexpr, rexpr]);
      return compareRows(operator, left, right);
    }
    case 'AEXPR_DISTINCT':
    case 'AEXPR_NOT_DISTINCT': {
      const [left, right] = operands(binder, [lexpr, rexpr]);
      return negated(rowsNotDistinct(left, right), kind === 'AEXPR_DISTINCT');
    }
    case 'AEXPR_NULLIF':
      return nullIf(binder.bind(lexpr), binder.bind(rexpr));
    case 'AEXPR_IN': {
      const [value, ...items] = operands(binder, [lexpr, ...itemsOf(rexpr)]);
      const isListed =
        'RowExpr' in lexpr
          ? fold(
              logical(
                'or',
                items.map((item) => compareRows('=', value, item)),
              ),
            )
          : inList(value[0], items.flat());
      return negated(isListed, operator === '<>');
    }
    case 'AEXPR_BETWEEN':
    case 'AEXPR_NOT_BETWEEN':
    case 'AEXPR_BETWEEN_SYM':
    case 'AEXPR_NOT_BETWEEN_SYM': {
      const [value, low, high] = operands(binder, [lexpr, ...itemsOf(rexpr)]);
      const within = (from: Expression[], to: Expression[]) =>
        fold(logical('and', [compareRows('>=', value, from), compareRows('<=', value, to)]));
      const holds = kind.endsWith('SYM')
        ? fold(logical('or', [within(low, high), within(high, low)]))
        : within(low, high);
      return negated(holds, kind.includes('NOT'));
    }
    default:
      return compareWithArray(operator, binder.bind(lexpr), binder.bind(rexpr), kind === 'AEXPR_OP_ALL');
  }
}

/** GREATEST or LEAST: the first value that no later one beats. NULLs do not count. */
export function extreme(construct: 'GREATEST' | 'LEAST', given: readonly Expression[]): Expression {
  const values = unify(given, construct);
  const beats = (other: Expression, value: Expression) =>
    isTrueTest(callOperator(construct === 'LEAST' ? '<' : '>', other, value));
  const choices = values.slice(0, -1).flatMap((value, at) => {
    const loses = logical('or', [testNull(value), ...values.slice(at + 1).map((other) => beats(other, value))]);
    return [negated(fold(loses), true), value];
  });
  return fold({ kind: 'case', type: values[0].type, args: [...choices, values[values.length - 1]] });
}
