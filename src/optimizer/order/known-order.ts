import { conjuncts, type Expression, isVolatile } from '../../expressions/expression.js';
import { type Computed, newId, type Ordering } from '../../plan/attribute.js';
import { type AscendingKey, type Logical, type LogicalOf, outputOf } from '../../plan/logical.js';
import { expressionsOf, inputsOf, perNode } from '../../plan/traverse.js';
import { sortKeysOf } from '../../plan/window.js';
import { longestRuns } from '../../storage/table-order.js';
import { TYPES } from '../../types/sql-type.js';
import { keysOfJoin } from '../join-keys.js';
import { comparedColumn } from '../predicates.js';
import { columnIn } from '../widening.js';

interface Key {
  readonly id: number;
  readonly descending: boolean;
  /** Absent if there are no NULLs. */
  readonly nullsFirst?: boolean;
}

interface Order {
  readonly keys: readonly Key[];
  /** Whether no two rows tie in all the keys. */
  readonly unique: boolean;
}

/** A column of the table that the pipeline scans. It ascends, has no NULLs, and the morsels can be aligned on it. */
export interface StoredOrder {
  /** Its position in the table. */
  readonly column: number;
  /** No more rows than this share a value. */
  readonly longestRun: number;
}

/**
 * Facts, not estimates: a plan belongs to one snapshot, whose segments never change. They are stated of original
 * columns, which need not be among those that the plan returns.
 */
interface KnownOrder {
  /** The rows are in each of these orders. */
  readonly orders: readonly Order[];
  readonly stored: ReadonlyMap<number, StoredOrder>;
  /** Columns in which all rows tie. */
  readonly constants: readonly number[];
  /** For a column that is a copy, the one that it was first copied from. */
  readonly originals: ReadonlyMap<number, number>;
}

const UNKNOWN: KnownOrder = { orders: [], stored: new Map(), constants: [], originals: new Map() };

function ordersOf(stored: KnownOrder['stored'], descending = false): Order[] {
  return [...stored].map(([id, { longestRun }]) => ({ keys: [{ id, descending }], unique: longestRun === 1 }));
}

function ofScan({ table, columns, backward, access }: LogicalOf<'scan'>): KnownOrder {
  if (access?.wanted !== undefined) return UNKNOWN;
  const stored = new Map<number, StoredOrder>();
  longestRuns(table).forEach((longestRun, column) => {
    if (longestRun !== undefined) stored.set(columns[column].id, { column, longestRun });
  });
  return { ...UNKNOWN, orders: ordersOf(stored, backward), ...(!backward && !access && { stored }) };
}

/** Of an operator that needs its input as one morsel, or has morsels of its own. */
function apartFromScan(known: KnownOrder): KnownOrder {
  return { ...known, stored: UNKNOWN.stored };
}

function originalOf({ originals }: KnownOrder, id: number): number {
  return originals.get(id) ?? id;
}

function ofFilter(input: KnownOrder, predicate: Expression): KnownOrder {
  const equalities = conjuncts(predicate).filter((part) => part.kind === 'call' && part.name === '=');
  const fixed = equalities.flatMap((part) => comparedColumn(part) ?? []).map((id) => originalOf(input, id));
  return { ...input, constants: [...input.constants, ...fixed] };
}

/** A column may keep its id and yet get other values, so whatever is not a copy is an original of its own. */
function ofColumns(input: KnownOrder, columns: readonly Computed[]): KnownOrder {
  const originals = columns.map(({ id, expression }) => {
    const source = columnIn(expression);
    return [id, source === undefined ? newId() : originalOf(input, source)] as const;
  });
  return { ...input, originals: new Map(originals) };
}

/** Ties keep the order that they had. */
function ofSort(input: KnownOrder, orderings: readonly Ordering[]): KnownOrder {
  const keys = orderings.map((key) => ({ ...key, id: originalOf(input, key.id) }));
  const refined = input.orders.map((order) => ({ keys: [...keys, ...order.keys], unique: order.unique }));
  return { ...input, orders: refined.length > 0 ? refined : [{ keys, unique: false }] };
}

function ofStreamAggregate({ input, keys, aggregates }: LogicalOf<'aggregate'>, { key }: AscendingKey): KnownOrder {
  const known = ofColumns(knownOrder(input), keys);
  const id = originalOf(known, keys[key].id);
  const { column, longestRun } = known.stored.get(id) as StoredOrder;
  const stored = new Map([[id, { column, longestRun: keys.length === 1 ? 1 : longestRun }]]);
  const originals = new Map([...known.originals, ...aggregates.map((call) => [call.id, newId()] as const)]);
  return { ...known, stored, originals, orders: ordersOf(stored) };
}

/** With more matches for a row than this, a morsel of a join is too much work to do again after a suspension. */
const MOST_MATCHES = 32;

function ofMergeJoin(join: LogicalOf<'join'>, { key }: AscendingKey): KnownOrder {
  const left = knownOrder(join.left);
  const { sides } = keysOfJoin(join)[key];
  const { longestRun: matches } = storedOrderOf(join.right, sides[1]) as StoredOrder;
  const repeats = repeatsLeftRows(join) ? matches : 1;
  const orders = left.orders.map(({ keys, unique }) => ({ keys, unique: unique && repeats === 1 }));
  const stored = [...(matches > MOST_MATCHES ? [] : left.stored)].map(
    ([id, { column, longestRun }]) => [id, { column, longestRun: longestRun * repeats }] as const,
  );
  const right = knownOrder(join.right);
  const [leftKey, rightKey] = [left, right].map((known, at) => originalOf(known, columnIn(sides[at]) as number));
  const added = outputOf(join)
    .slice(outputOf(join.left).length)
    .map(({ id }) => [id, join.type === 'inner' && originalOf(right, id) === rightKey ? leftKey : newId()] as const);
  return { ...left, orders, stored: new Map(stored), originals: new Map([...left.originals, ...added]) };
}

function ofIndexJoin(join: LogicalOf<'join'>): KnownOrder {
  const left = apartFromScan(knownOrder(join.left));
  const orders = left.orders.map(({ keys, unique }) => ({ keys, unique: unique && !repeatsLeftRows(join) }));
  const added = outputOf(join).slice(outputOf(join.left).length);
  return { ...left, orders, originals: new Map([...left.originals, ...added.map(({ id }) => [id, newId()] as const)]) };
}

function repeatsLeftRows({ type }: LogicalOf<'join'>): boolean {
  return type === 'inner' || type === 'left';
}

/** A hash join or aggregate keeps no order, since it may partition its input. */
const knownOrder: (node: Logical) => KnownOrder = perNode((node) => {
  switch (node.kind) {
    case 'scan':
      return ofScan(node);
    case 'filter':
    case 'project': {
      const input = knownOrder(node.input);
      const known = node.kind === 'filter' ? ofFilter(input, node.predicate) : ofColumns(input, node.columns);
      return expressionsOf(node).some(isVolatile) ? apartFromScan(known) : known;
    }
    case 'limit':
      return apartFromScan(knownOrder(node.input));
    case 'sort':
      return apartFromScan(ofSort(knownOrder(node.input), node.keys));
    case 'window':
      return apartFromScan(
        node.isPresorted ? knownOrder(node.input) : ofSort(knownOrder(node.input), sortKeysOf(node)),
      );
    case 'aggregate':
      return node.streams ? ofStreamAggregate(node, node.streams) : UNKNOWN;
    case 'join':
      if (node.lookup) return ofIndexJoin(node);
      return node.merges ? ofMergeJoin(node, node.merges) : UNKNOWN;
    default:
      return UNKNOWN;
  }
});

/** The ascending column of a table that a value of the plan is, if any. */
export function storedOrderOf(node: Logical, value: Expression): StoredOrder | undefined {
  const known = knownOrder(node);
  const id = columnIn(value);
  return id === undefined ? undefined : known.stored.get(originalOf(known, id));
}

/** Whether the rows of a pipeline take about as much room as those that it scans: it makes no text and repeats none. */
export function isLean(node: Logical): boolean {
  if (node.kind === 'join') return !repeatsLeftRows(node) && isLean(node.left);
  const makesText = (value: Expression) => TYPES[value.type].storage === 'text' && columnIn(value) === undefined;
  return !expressionsOf(node).some(makesText) && inputsOf(node).every(isLean);
}

/** Whether the rows are in this order already; and if so, whether it is known to leave no ties. */
export function checkOrder(node: Logical, wanted: readonly Ordering[]): 'unknown' | 'ordered' | 'unique' {
  const known = knownOrder(node);
  // Among rows that tie in these columns, each order goes on with its first key that is not one of them.
  const tied = new Set(known.constants);
  const nextKey = ({ keys }: Order) => keys.find(({ id }) => !tied.has(id));
  const isUnique = () => known.orders.some((order) => order.unique && !nextKey(order));
  for (const { id: copy, descending, nullsFirst } of wanted) {
    if (isUnique()) break;
    const id = originalOf(known, copy);
    const serves = (key?: Key) =>
      key?.id === id && key.descending === descending && (key.nullsFirst ?? nullsFirst) === nullsFirst;
    if (!tied.has(id) && !known.orders.map(nextKey).some(serves)) return 'unknown';
    tied.add(id);
  }
  return isUnique() ? 'unique' : 'ordered';
}
