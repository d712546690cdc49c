import type * as pg from 'libpg-query';
import { columnRef, columnsOf, type Expression, isVolatile, logical, TRUE } from '../../expressions/expression.js';
import { truthOf } from '../../expressions/truth.js';
import { joined, type Logical, outputIds, outputOf } from '../../plan/logical.js';
import { isCorrelated } from '../../plan/traverse.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { plainClause, type Relation, type Surroundings } from '../clause.js';
import { namesOf } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { withPresence } from '../scalars/json-rows.js';
import { Scope, type ScopeColumn } from '../scope.js';
import { Subqueries } from '../subqueries/subqueries.js';
import { unify } from '../typing/coercion.js';
import { sharedModifiers, withModifiers } from '../typing/modifiers.js';
import { callOperator } from '../typing/overloads.js';
import { renamed } from './relations.js';

/** An ON clause, with the subqueries in it. */
interface Condition {
  readonly predicate: Expression;
  readonly subqueries: Subqueries;
}

/** A join, which is lateral if the right side reads the left. */
export function joinPlans(
  type: 'inner' | 'left' | 'full',
  left: Logical,
  right: Logical,
  condition: Expression = TRUE,
): Logical {
  if (type === 'full' || !isCorrelated(right, outputIds(left))) return joined(type, left, right, condition);
  return { kind: 'apply', type, left, right, condition };
}

/** In an outer join, a subquery that reads one side runs on that side. One that reads both makes the join lateral. */
function joinOn(
  written: pg.JoinType | undefined,
  first: Logical,
  second: Logical,
  { predicate, subqueries }: Condition,
): Logical {
  const type = written === 'JOIN_INNER' ? 'inner' : written === 'JOIN_FULL' ? 'full' : 'left';
  if (written !== 'JOIN_INNER' && written !== 'JOIN_LEFT' && isCorrelated(second, outputIds(first))) {
    throw sqlError('invalid_column_reference', 'the combining JOIN type must be INNER or LEFT for a LATERAL reference');
  }
  let [left, right] = written === 'JOIN_RIGHT' ? [second, first] : [first, second];
  const condition = truthOf(predicate);
  if (isVolatile(condition) && type !== 'inner') throw unsupported('random() in the condition of an outer join');
  if (!subqueries.areUsedBy([condition]) && !isVolatile(condition)) return joinPlans(type, left, right, condition);
  if (type === 'inner') return subqueries.filter(joinPlans(type, left, right), condition);
  for (const column of columnsOf([condition])) {
    const result = [columnRef(column, 'boolean')];
    const reads = (side: Logical) => outputOf(side).some(({ id }) => subqueries.columnsRead(result).has(id));
    const [readsLeft, readsRight] = [reads(left), reads(right)];
    if (!readsLeft) right = subqueries.attach(right, result);
    else if (!readsRight) left = subqueries.attach(left, result);
    else if (type === 'full') throw unsupported('a subquery that reads both sides of a FULL JOIN');
    else return joinPlans(type, left, subqueries.filter(right, condition));
  }
  return joinPlans(type, left, right, condition);
}

/** USING: each name becomes one merged column, and these come first. */
function joinUsing(
  { binding }: Surroundings,
  { jointype: type, join_using_alias: alias }: pg.JoinExpr,
  left: Relation,
  right: Relation,
  names: readonly string[],
): Relation {
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice !== undefined)
    throw sqlError('duplicate_column', `column ${quoted(twice)} appears more than once in USING`);
  const pairs = names.map((name) =>
    binding.noteUsed([left, right].map(({ scope }) => scope.resolve(binding.meantName(name, [scope])))),
  );
  const merged = pairs.map(([first, second]): ScopeColumn => {
    const args = unify([first.expression, second.expression], 'JOIN/USING');
    // An inner join shows the side that needs no conversion.
    const showsRight =
      type === 'JOIN_INNER' ? args[0] !== first.expression && args[1] === second.expression : type === 'JOIN_RIGHT';
    const expression: Expression =
      type === 'JOIN_FULL'
        ? withModifiers({ kind: 'coalesce', type: args[0].type, args }, sharedModifiers(args))
        : args[Number(showsRight)];
    return { table: alias?.aliasname ?? null, name: first.name, expression };
  });
  const both = left.scope.beside(right.scope);
  const used = new Set(pairs.flat());
  const columns = both.columns.map((column) => (used.has(column) ? { ...column, qualifiedOnly: true } : column));
  const equalities = pairs.map(([first, second]) => callOperator('=', first.expression, second.expression));
  return {
    plan: joinOn(type, left.plan, right.plan, { predicate: logical('and', equalities), subqueries: new Subqueries() }),
    scope: new Scope(merged, alias?.aliasname === undefined ? [] : [alias.aliasname]).beside(
      new Scope(columns, both.tables),
    ),
  };
}

function joinSides(surroundings: Surroundings, node: pg.JoinExpr, left: Relation, right: Relation): Relation {
  if (node.usingClause) return joinUsing(surroundings, node, left, right, namesOf(node.usingClause));
  if (node.isNatural) {
    const shared = left.scope.star().filter(({ name }) => right.scope.has(name));
    return joinUsing(surroundings, node, left, right, [...new Set(shared.map(({ name }) => name))]);
  }
  const scope = left.scope.beside(right.scope);
  const clause = plainClause('JOIN/ON', surroundings, scope);
  const predicate = node.quals ? new ExpressionBinder(clause).filter(node.quals) : TRUE;
  return { plan: joinOn(node.jointype, left.plan, right.plan, { predicate, subqueries: clause.subqueries }), scope };
}

export function bindJoin(surroundings: Surroundings, node: pg.JoinExpr, left: Relation, right: Relation): Relation {
  const marked = (side: Relation, type: pg.JoinType) =>
    [type, 'JOIN_FULL'].includes(node.jointype ?? '') ? withPresence(side) : side;
  const { plan, scope } = joinSides(surroundings, node, marked(left, 'JOIN_RIGHT'), marked(right, 'JOIN_LEFT'));
  const table = node.alias?.aliasname;
  if (table === undefined) return { plan, scope };
  const visible = scope.star();
  const names = visible.map(({ name }) => name);
  const columns = renamed(names, node.alias).map((name, at) => ({ table, name, expression: visible[at].expression }));
  return { plan, scope: new Scope(columns, [table]) };
}
