import type * as pg from 'libpg-query';
import { isNull, literal, not } from '../../expressions/expression.js';
import { setOverloads } from '../../functions/registry.js';
import { attributeOf, type Computed, computed, newId, reference } from '../../plan/attribute.js';
import { extended, ONE_ROW, type Query, type SetCall } from '../../plan/logical.js';
import { plainClause, type Relation, type Surroundings } from '../clause.js';
import { builtInName, itemsOf, refuse } from '../parse.js';
import { ExpressionBinder } from '../scalars/bind-expression.js';
import { defaultColumnName } from '../scalars/column-names.js';
import { when } from '../scalars/terms.js';
import { Scope } from '../scope.js';
import { bindSetCall } from '../select/set-calls.js';
import { settled } from '../typing/coercion.js';
import { relationOf } from './relations.js';

/** `unnest(a, b)` is `ROWS FROM (unnest(a), unnest(b))`. */
function callsOf(item: pg.Node): pg.Node[] {
  const [node, definitions] = itemsOf(item);
  refuse({ 'a column definition list': itemsOf(definitions).length > 0 });
  if (!('FuncCall' in node) || builtInName(node.FuncCall.funcname) !== 'unnest' || !node.FuncCall.args) return [node];
  return node.FuncCall.args.map((arg) => ({ FuncCall: { ...node.FuncCall, args: [arg] } }));
}

/** Functions in FROM. They may read the items before them, which `surroundings` holds. */
export function bindFunctionRows(
  surroundings: Surroundings,
  { functions = [], ordinality, alias, coldeflist }: pg.RangeFunction,
): Relation {
  refuse({ 'a column definition list': coldeflist });
  const clause = plainClause('functions in FROM', surroundings, Scope.EMPTY);
  const binder = new ExpressionBinder(clause);
  const nodes = functions.flatMap(callsOf);
  const calls: SetCall[] = [];
  const scalars: Computed[] = [];
  const number = { id: newId(), type: 'bigint' } as const;
  const columns = nodes.flatMap((node): Query['columns'] => {
    const ownName = (nodes.length === 1 ? alias?.aliasname : undefined) ?? defaultColumnName(node);
    if ('FuncCall' in node && setOverloads(builtInName(node.FuncCall.funcname)).length > 0) {
      const { call, names } = bindSetCall(builtInName(node.FuncCall.funcname), binder.bindAll(node.FuncCall.args));
      calls.push(call);
      return call.columns.map((column, at) => ({ ...column, name: names[at] ?? ownName }));
    }
    // Any other function gives one row.
    const one = bindSetCall('generate_series', [literal(1, 'integer'), literal(1, 'integer')]).call;
    const value = computed(when(not(isNull(reference(one.columns[0]))), settled(binder.bind(node))));
    calls.push(one);
    scalars.push(value);
    return [{ ...attributeOf(value), name: ownName }];
  });
  const input = clause.subqueries.attach(ONE_ROW, [
    ...calls.flatMap(({ args }) => args),
    ...scalars.map(({ expression }) => expression),
  ]);
  const plan = extended({ kind: 'expand', input, calls, ordinality: number.id }, scalars);
  const all = ordinality ? [...columns, { ...number, name: 'ordinality' }] : columns;
  const { scope } = relationOf({ plan, columns: all }, alias, defaultColumnName(nodes[0]));
  return {
    plan,
    scope: all.length === 1 ? new Scope([{ ...scope.columns[0], isWholeRow: true }], scope.tables) : scope,
  };
}
