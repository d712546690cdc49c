import type { Node } from 'libpg-query';
import { type Expression, literal } from '../expressions/expression.js';
import { evaluateConstant } from '../expressions/kernel.js';
import { newId } from '../plan/attribute.js';
import { sqlError } from '../types/errors.js';
import { ExpressionBinder } from './bind-expression.js';
import type { Relation } from './bind-from.js';
import type { Binding } from './binding.js';
import { unify } from './coercion.js';
import { itemsOf, locationOf } from './parse.js';
import { Scope } from './scope.js';

/** Turns the value at a position of an INSERT's row into one of its column's type. */
export type Assignment = (expression: Expression, position: number) => Expression;

/** A VALUES list. It reads no table, so each value is computed here and written into the plan. */
export function bindValues(binding: Binding, lists: readonly Node[], assign?: Assignment): Relation {
  const binder = new ExpressionBinder(binding, Scope.EMPTY, 'VALUES');
  const cell = (node: Node, position: number) =>
    binding.nested(locationOf(node), () => {
      // No column has a default other than NULL.
      const expression = assign && 'SetToDefault' in node ? literal(null, 'unknown') : binder.bind(node);
      return assign ? assign(expression, position) : expression;
    });
  const rows = lists.map((list) => itemsOf(list).map(cell));
  if (rows.some((row) => row.length !== rows[0].length)) {
    throw sqlError('syntax_error', 'VALUES lists must all be the same length');
  }
  const columns = rows[0].map((_, position) =>
    unify(
      rows.map((row) => row[position]),
      'VALUES',
    ).map((value) => (value.kind === 'literal' ? value : literal(evaluateConstant(value), value.type))),
  );
  const attributes = columns.map(([{ type }]) => ({ id: newId(), type }));
  const names = columns.map((_, position) => `column${position + 1}`);
  return {
    plan: {
      kind: 'values',
      columns: attributes,
      rows: rows.map((_, row) => columns.map((column) => column[row].text)),
    },
    scope: Scope.of(null, names, attributes),
  };
}
