import {
  call,
  columnsOf,
  conjuncts,
  equalOrBothNull,
  type Expression,
  isVolatile,
  logical,
  substitute,
} from '../../expressions/expression.js';
import { computed, reference, unchanged } from '../../plan/attribute.js';
import type { Budgets } from '../../plan/budgets.js';
import type { JoinLookup } from '../../plan/index-access.js';
import { joined, type Logical, type LogicalOf, outputOf, projected } from '../../plan/logical.js';
import type { Index } from '../../storage/indexes/definition.js';
import { estimate, estimateFilter, estimateJoin } from '../estimate.js';
import { type JoinKey, keysOfJoin } from '../join-keys.js';
import { COST, footprintOf } from './index-costs.js';
import { fewestChoices, isKeyOf } from './key-conditions.js';
import { readingCost } from './look-up-rows.js';
import { positionsOf, type TableSide, tableSide } from './table-side.js';

type Join = LogicalOf<'join'>;

export interface Costed<T> {
  readonly plan: T;
  readonly cost: number;
}

/** The values for an index's first columns: keys of the join, and constants of the right side's filters. */
function soughtKeys(index: Index, side: TableSide, joinKeys: readonly JoinKey[]) {
  const keys: JoinLookup<Expression>['keys'][number][] = [];
  const used = new Set<JoinKey>();
  const served = new Set<Expression>();
  for (const { column: position } of index.keys) {
    const column = side.scan.columns[position];
    const key = joinKeys.find(({ sides }) => isKeyOf(sides[1], column));
    const choices = key ? undefined : fewestChoices(side.predicates, column);
    if (key) {
      used.add(key);
      keys.push({ value: key.sides[0], nullSafe: key.nullSafe });
    } else if (choices?.texts.length === 1) {
      if (choices.isExact) served.add(choices.predicate);
      keys.push({
        value: { kind: 'literal', type: choices.type, text: choices.texts[0] },
        nullSafe: choices.texts[0] === null,
      });
    } else {
      break;
    }
  }
  return { keys, used: [...used], served: [...served] };
}

/** The cheapest way to look `leftRows` rows up in the right side's table, if there is one. */
export function lookingUp(
  join: Join,
  needed: ReadonlySet<number>,
  budgets: Budgets,
  leftRows = estimate(join.left).rows,
): Costed<Join> | undefined {
  const { type, condition } = join;
  const side = tableSide(join.right);
  if (!side || type === 'full' || isVolatile(condition)) return undefined;
  const returned = type === 'inner' || type === 'left' ? [...needed].flatMap((id) => side.values.get(id) ?? []) : [];
  // A value that is computed after the join would not be NULL where there is no match.
  if (type === 'left' && returned.some(({ kind }) => kind !== 'column')) return undefined;
  const joinKeys = keysOfJoin(join).map(({ sides, nullSafe }): JoinKey => ({
    sides: [sides[0], substitute(sides[1], side.values)],
    nullSafe,
  }));
  const { scan, predicates } = side;
  const positions = positionsOf(scan, columnsOf([...returned, ...predicates, substitute(condition, side.values)]));
  const room = budgets.cacheBytes / budgets.threads;
  let best: Costed<Join> | undefined;
  for (const index of scan.table.indexes) {
    const { keys, used, served } = soughtKeys(index, side, joinKeys);
    if (used.length === 0) continue;
    const isExact = used.length === conjuncts(condition).length && served.length === predicates.length;
    const { rows, segmentRows, keyBytes, columnBytes, overlap } = footprintOf(scan.table, index, positions);
    const left = estimate(join.left);
    const each = estimateJoin('inner', left, estimateFilter(estimate(scan), served), used, []).rows / left.rows;
    const pairs = leftRows * (isExact && type !== 'inner' && type !== 'left' ? Math.min(1, each) : each);
    const searches = leftRows * overlap.segments;
    const missedBytes =
      (rows * keyBytes > room ? leftRows * overlap.rows * keyBytes : 0) +
      (rows * (keyBytes + columnBytes) > room ? Math.min(pairs, searches) * segmentRows * columnBytes : 0);
    const cost =
      (leftRows + searches) * COST.searchSegment +
      pairs * (COST.build + positions.length * COST.gatherValue) +
      // A scan of such a table would miss the cache too, once.
      Math.max(0, missedBytes - rows * columnBytes) * COST.byte;
    const lookup = { index, keys, isExact, heldRows: Math.floor(room / (keyBytes + columnBytes)) };
    if (cost < (best?.cost ?? Infinity)) best = { plan: { ...join, lookup }, cost };
  }
  return best;
}

export function turned(join: Join): Join {
  return { ...join, left: join.right, right: join.left };
}

/** Each left row of a semi join on keys alone matches at most one of the right side's distinct keys. */
function asInnerJoin(join: Join): Join | undefined {
  const keys = keysOfJoin(join);
  if (keys.length === 0 || keys.length < conjuncts(join.condition).length) return undefined;
  const values = keys.map(({ sides }) => computed(sides[1]));
  const equalities = keys.map(({ sides: [own], nullSafe }, at) => {
    const equal = call('=', reference(values[at]), own);
    return nullSafe ? equalOrBothNull(equal, reference(values[at]), own) : equal;
  });
  const distinct: Logical = { kind: 'aggregate', input: join.right, keys: values, aggregates: [] };
  return joined('inner', distinct, join.left, logical('and', equalities)) as Join;
}

/**
 * Where one side has few rows and the other is a table with an index on the keys, looking those rows up is faster than
 * reading the table. The whole condition, and the table's filters, then decide among the rows that are found.
 */
export function joinByIndex(join: Join, needed: ReadonlySet<number>, budgets: Budgets): Logical {
  const other = join.type === 'inner' ? turned(join) : undefined;
  const inner = join.type === 'semi' && tableSide(join.left) ? asInnerJoin(join) : undefined;
  let best: { plan: Join; gain: number } | undefined;
  for (const way of [join, other, inner]) {
    const found = way && lookingUp(way, needed, budgets);
    if (!found) continue;
    const fewer = Math.min(estimate(way.left).rows, estimate(way.right).rows);
    const gain = (way === inner ? 0 : COST.breaker) + readingCost(way.right) + fewer * COST.build - found.cost;
    if (gain > (best?.gain ?? 0)) best = { plan: found.plan, gain };
  }
  if (!best) return join;
  return best.plan.type === join.type ? best.plan : projected(best.plan, outputOf(join).map(unchanged));
}
