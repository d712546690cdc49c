import type * as pg from 'libpg-query';
import { type Expression, isVolatile, logical, not } from '../../expressions/expression.js';
import { isComparison } from '../../functions/comparison.js';
import { reference } from '../../plan/attribute.js';
import type { Query } from '../../plan/logical.js';
import { callsRandom } from '../../plan/traverse.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { builtInName, selectOf } from '../parse.js';
import type { Binder } from '../scalars/binder.js';
import { subqueryColumns } from '../scalars/column-names.js';
import { compareRows } from '../scalars/rows.js';
import { coerceArgument } from '../typing/coercion.js';
import { withModifiers } from '../typing/modifiers.js';
import { hasRows, holdsForAny, onlyRow, rowsAsArray, type SubqueryUse } from './subquery-forms.js';

const OPPOSITES: Readonly<Record<string, string | undefined>> = {
  '=': '<>',
  '<>': '=',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};

/** `values op ALL (...)` is NOT of the opposite test holding for any row. */
function quantified(use: SubqueryUse, query: Query, values: Expression[], link: pg.SubLink): Expression {
  if (values.length !== query.columns.length) {
    throw sqlError('syntax_error', `subquery has too ${values.length < query.columns.length ? 'many' : 'few'} columns`);
  }
  if (values.some(isVolatile)) throw unsupported('random() compared with a subquery');
  const operator = link.operName ? builtInName(link.operName) : '=';
  const compare = (name: string) =>
    coerceArgument(compareRows(name, values, query.columns.map(reference)), 'boolean', 'ANY or ALL');
  if (link.subLinkType === 'ANY_SUBLINK') return holdsForAny(use, query, values, compare(operator));
  const opposite = isComparison(operator) ? OPPOSITES[operator] : undefined;
  return not(holdsForAny(use, query, values, opposite ? compare(opposite) : not(compare(operator))));
}

function valuesOf(use: SubqueryUse, query: Query, compared: Expression[], link: pg.SubLink): Expression[] {
  switch (link.subLinkType) {
    case 'EXISTS_SUBLINK':
      return [hasRows(use, query)];
    case 'EXPR_SUBLINK':
      return onlyRow(use, query).map((value, at) => withModifiers(value, query.columns[at].modifiers));
    case 'ARRAY_SUBLINK':
      if (query.columns.length === 1) return [rowsAsArray(use, query)];
      throw sqlError('syntax_error', 'subquery must return only one column');
    default:
      return [quantified(use, query, compared, link)];
  }
}

/** The parser's fields that tell where in the text a node stands. */
const IS_POSITION = /location$|list_(start|end)$/;

/** One value, except for a subquery that gives one row of several columns. */
export function bindSubLink(binder: Binder, link: pg.SubLink): readonly Expression[] {
  const { clause } = binder;
  const { surroundings, subqueries } = clause;
  const conditions = (clause.guards?.() ?? []).filter((condition) => !isVolatile(condition));
  const use = { subqueries, guard: conditions.length > 0 ? logical('and', conditions) : undefined };
  const values = link.testexpr ? binder.row(link.testexpr) : [];
  const written = JSON.stringify([link, use.guard], (key, value: unknown) =>
    IS_POSITION.test(key) ? undefined : value,
  );
  const { name, expressions } = subqueries.once(written, () => {
    surroundings.binding.countTable();
    const query = surroundings.bindSelect({ ...surroundings, outer: clause }, selectOf(link.subselect));
    return {
      name: query.columns.at(0)?.name,
      expressions: valuesOf(use, query, values, link),
      isVolatile: callsRandom(query.plan),
    };
  });
  if (link.subLinkType === 'EXPR_SUBLINK' && name !== undefined) subqueryColumns.set(link, name);
  return expressions;
}
