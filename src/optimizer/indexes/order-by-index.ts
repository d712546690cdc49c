import { conjuncts, type Expression, isVolatile, readsOnly, sizeOf, substitute } from '../../expressions/expression.js';
import { type Ordering, reference } from '../../plan/attribute.js';
import type { Budgets } from '../../plan/budgets.js';
import type { IndexedAccess } from '../../plan/index-access.js';
import { filtered, type Logical, type LogicalOf, outputIds, outputOf } from '../../plan/logical.js';
import { columnsRead, expressionsOf } from '../../plan/traverse.js';
import type { Direction } from '../../vector/compare-keys.js';
import { estimate } from '../estimate.js';
import { columnFacts } from '../statistics.js';
import { COST, footprintOf } from './index-costs.js';
import { type Costed, lookingUp, turned } from './join-by-index.js';
import { fewestChoices, isKeyOf } from './key-conditions.js';
import { accessBy, readingCost } from './look-up-rows.js';
import { LARGEST_VALUE, positionsOf } from './table-side.js';

interface SortValue extends Direction {
  readonly value: Expression;
}

/** What a sort asks of a plan below it. */
interface Request {
  readonly order: readonly SortValue[];
  /** The share of its rows that will be read. */
  readonly share: number;
  readonly needed: ReadonlySet<number>;
  readonly budgets: Budgets;
  /** For the segments that are merged at once. */
  readonly room: number;
}

/** Which way to read an index for an order, if either serves. */
function directionFor(
  { search: { index, choices, from, to } }: IndexedAccess,
  { table, columns }: LogicalOf<'scan'>,
  predicates: readonly Expression[],
  order: readonly SortValue[],
): 'forward' | 'backward' | undefined {
  const isFixed = (position: number) => fewestChoices(predicates, columns[position])?.texts.length === 1;
  const mayBeNull = (at: number) =>
    at < choices.length
      ? choices[at].texts.includes(null)
      : !(at === choices.length && (from ?? to)) && columnFacts(table, index.keys[at].column).nullShare > 0;
  let backward: boolean | undefined;
  let at = 0;
  for (const { value, descending, nullsFirst } of order) {
    const position = columns.findIndex((column) => isKeyOf(value, column));
    if (position >= 0 && isFixed(position)) continue;
    while (at < index.keys.length && isFixed(index.keys[at].column)) at++;
    const key = index.keys.at(at);
    // No ties are left for the later keys to settle.
    if (!key && index.unique && !index.keys.some((_, each) => mayBeNull(each))) break;
    if (key?.column !== position) return undefined;
    backward ??= key.descending !== descending;
    if (backward !== (key.descending !== descending)) return undefined;
    if (backward !== (key.nullsFirst !== nullsFirst) && mayBeNull(at)) return undefined;
    at++;
  }
  return backward ? 'backward' : 'forward';
}

/** Merging so few segments needs no more room than other operators take. */
const FEW_SEGMENTS = 3;

function cheapest(ways: readonly (Costed<Logical> | undefined)[]): Costed<Logical> | undefined {
  return ways.reduce((best, way) => (way && way.cost < (best?.cost ?? Infinity) ? way : best), undefined);
}

function scanInOrder(scan: LogicalOf<'scan'>, predicates: readonly Expression[], request: Request) {
  const { order, share, needed, room } = request;
  const ways = scan.table.indexes.map((index): Costed<Logical> | undefined => {
    const access = accessBy(index, scan, predicates);
    const direction = directionFor(access, scan, predicates, order);
    if (!direction) return undefined;
    const positions = positionsOf(scan, needed);
    const { segmentRows, inOrder, keyBytes, columnBytes, overlap } = footprintOf(scan.table, index, positions);
    const turns = overlap.rows / segmentRows;
    if (turns > FEW_SEGMENTS && overlap.rows * (keyBytes + columnBytes) > room) return undefined;
    const wanted = Math.ceil(access.search.rows * share);
    const perValue = inOrder * COST.copyValue + (1 - inOrder) * COST.gatherValue;
    const perRow = COST.merge * Math.log2(Math.max(1, turns)) + positions.length * perValue;
    const ordered = {
      ...scan,
      access: { ...access, wanted },
      ...(direction === 'backward' && { backward: true as const }),
    };
    return { plan: filtered(ordered, predicates), cost: overlap.segments * COST.searchSegment + wanted * perRow };
  });
  return cheapest(ways);
}

/** An index join keeps the order of its left side. */
function joinInOrder(join: LogicalOf<'join'>, request: Request): Costed<Logical> | undefined {
  const { order, share, needed, budgets } = request;
  const ids = outputIds(join.left);
  if (!order.every(({ value }) => readsOnly(value, ids))) return undefined;
  const found = lookingUp(join, needed, budgets, estimate(join.left).rows * share);
  const left = found && inIndexOrder(join.left, { ...request, needed: columnsRead(join, needed) });
  return left && { plan: { ...found.plan, left: left.plan }, cost: found.cost + left.cost };
}

function inIndexOrder(node: Logical, request: Request): Costed<Logical> | undefined {
  if (node.kind === 'scan') return scanInOrder(node, [], request);
  if (node.kind === 'join')
    return cheapest([node, ...(node.type === 'inner' ? [turned(node)] : [])].map((way) => joinInOrder(way, request)));
  if ((node.kind !== 'filter' && node.kind !== 'project') || expressionsOf(node).some(isVolatile)) return undefined;
  const needed = columnsRead(node, request.needed);
  let { order } = request;
  if (node.kind === 'project') {
    const values = new Map(node.columns.map(({ id, expression }) => [id, expression]));
    order = order.map((key) => ({ ...key, value: substitute(key.value, values) }));
    if (order.some(({ value }) => sizeOf(value) > LARGEST_VALUE)) return undefined;
  } else if (node.input.kind === 'scan') {
    return scanInOrder(node.input, conjuncts(node.predicate), { ...request, needed });
  }
  const input = inIndexOrder(node.input, { ...request, order, needed });
  return input && { ...input, plan: { ...node, input: input.plan } };
}

/** The rows that pass a filter are rarely spread evenly through an index. */
const UNEVENNESS = 2;

/** A sort must end before its first page, while an index is read only as far as the reader goes: so far, on average. */
const PAGED_SHARE = 0.25;

/**
 * A plan in the order of some keys, if an index gives that for less than a sort would cost. With `top`, only so many rows
 * are needed, and the index is read no further. SQL leaves the order of ties open.
 */
export function orderByIndex(
  { input, keys, top }: { input: Logical; keys: readonly Ordering[]; top?: number },
  needed: ReadonlySet<number>,
  budgets: Budgets,
  isPaged = false,
): Logical | undefined {
  const output = outputOf(input);
  const order = keys.map(({ id, descending, nullsFirst }) => {
    const column = output.find((each) => each.id === id) as (typeof output)[number];
    return { value: reference(column), descending, nullsFirst };
  });
  const { rows } = estimate(input);
  const share = Math.min(1, ((top ?? Infinity) * UNEVENNESS) / rows);
  // Without a limit, every thread may be reading a part.
  const room = budgets.cacheBytes / (top === undefined ? budgets.threads : 1);
  const found = inIndexOrder(input, { order, share, needed, budgets, room });
  if (!found) return undefined;
  const sorting = rows * (top === undefined ? COST.sort + needed.size * COST.sortValue : COST.top);
  const cost = found.cost * (isPaged && top === undefined ? PAGED_SHARE : 1);
  if (cost > COST.breaker + sorting && cost > COST.breaker + sorting + readingCost(input)) return undefined;
  return top === undefined ? found.plan : { kind: 'limit', input: found.plan, offset: 0, count: top };
}
