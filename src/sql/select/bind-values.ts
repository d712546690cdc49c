import type { Node } from 'libpg-query';
import { columnsOf, type Expression, isVolatile, literal } from '../../expressions/expression.js';
import { evaluateConstant } from '../../expressions/kernel.js';
import { newId } from '../../plan/attribute.js';
import { type Logical, ONE_ROW, projected } from '../../plan/logical.js';
import { sqlError } from '../../types/errors.js';
import { stacked } from '../aggregates/grouping.js';
import { type Assignment, plainClause, type Relation, type Surroundings } from '../clause.js';
import { itemsOf, locationOf } from '../parse.js';
import { starColumns } from '../scalars/bind-column.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { Scope } from '../scope.js';
import { unify } from '../typing/coercion.js';

function isConstant(value: Expression): boolean {
  return columnsOf([value]).size === 0 && !isVolatile(value);
}

/** A VALUES list. Constants are computed here and written into the plan; any other row is a query of its own. */
export function bindValues(surroundings: Surroundings, lists: readonly Node[], assign?: Assignment): Relation {
  const clause = plainClause('VALUES', surroundings, Scope.EMPTY);
  const binder = new ExpressionBinder(clause);
  const cell = (node: Node, position: number) =>
    surroundings.binding.nested(locationOf(node), () => {
      if (!assign) return binder.bind(node);
      return assign('SetToDefault' in node ? undefined : binder.bind(node), position);
    });
  const given = lists.map((list) =>
    itemsOf(list).flatMap(
      (node, at) => starColumns(clause, node)?.map(({ expression }) => expression) ?? cell(node, at),
    ),
  );
  if (given.some((row) => row.length !== given[0].length)) {
    throw sqlError('syntax_error', 'VALUES lists must all be the same length');
  }
  const unified = given[0].map((_, position) =>
    unify(
      given.map((row) => row[position]),
      'VALUES',
    ),
  );
  const rows = given.map((_, row) => unified.map((column) => column[row]));
  const columns = unified.map(([{ type }]) => ({ id: newId(), type }));

  const plans: Logical[] = [];
  let constants: (string | null)[][] | undefined;
  for (const row of rows) {
    if (row.every(isConstant)) {
      if (!constants) plans.push({ kind: 'values', columns, rows: (constants = []) });
      constants.push(
        row.map((value) => (value.kind === 'literal' ? value : literal(evaluateConstant(value), value.type)).text),
      );
    } else {
      constants = undefined;
      plans.push(
        projected(
          clause.subqueries.attach(ONE_ROW, row),
          row.map((expression, at) => ({ id: columns[at].id, expression })),
        ),
      );
    }
  }
  const names = columns.map((_, position) => `column${position + 1}`);
  return { plan: plans.length === 1 ? plans[0] : stacked(plans, columns), scope: Scope.of(null, names, columns) };
}
