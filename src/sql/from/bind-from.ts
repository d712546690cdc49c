import type * as pg from 'libpg-query';
import { ONE_ROW } from '../../plan/logical.js';
import { unsupported } from '../../types/errors.js';
import { plainClause, type Relation, type Surroundings } from '../clause.js';
import { describeKind, locationOf, required, selectOf } from '../parse.js';
import { Scope } from '../scope.js';
import { bindFunctionRows } from './bind-function-rows.js';
import { bindJoin, joinPlans } from './bind-join.js';
import { bindRelation } from './bind-relation.js';
import { relationOf } from './relations.js';

function bindSource(surroundings: Surroundings, node: pg.Node, earlier: Scope): Relation {
  if ('RangeVar' in node) return bindRelation(surroundings, node.RangeVar);
  const lateral = { ...surroundings, outer: plainClause('FROM', surroundings, earlier) };
  if ('RangeFunction' in node) return bindFunctionRows(lateral, node.RangeFunction);
  if (!('RangeSubselect' in node)) throw unsupported(describeKind(node).replace(/^RANGE /, ''));
  const { subquery, alias } = node.RangeSubselect;
  const inside = node.RangeSubselect.lateral ? lateral : surroundings;
  return relationOf(surroundings.bindSelect(inside, selectOf(subquery)), alias);
}

/** `earlier` holds the items to the left, which a LATERAL subquery or a function may read. */
function bindItem(surroundings: Surroundings, node: pg.Node, earlier: Scope): Relation {
  const { binding } = surroundings;
  return binding.nested(locationOf(node), () => {
    if ('JoinExpr' in node) {
      const left = bindItem(surroundings, required(node.JoinExpr.larg), earlier);
      const visible = new Scope([...earlier.columns, ...left.scope.columns], [...earlier.tables, ...left.scope.tables]);
      return bindJoin(surroundings, node.JoinExpr, left, bindItem(surroundings, required(node.JoinExpr.rarg), visible));
    }
    binding.countTable();
    const relation = bindSource(surroundings, node, earlier);
    binding.onFromItem?.(relation.scope);
    return relation;
  });
}

/** With no FROM clause there is one row with no columns. */
export function bindFrom(surroundings: Surroundings, items: readonly pg.Node[] = []): Relation {
  return items.reduce(
    (left: Relation, item, at) => {
      const right = bindItem(surroundings, item, left.scope);
      return at === 0
        ? right
        : { plan: joinPlans('inner', left.plan, right.plan), scope: left.scope.beside(right.scope) };
    },
    { plan: ONE_ROW, scope: Scope.EMPTY },
  );
}
