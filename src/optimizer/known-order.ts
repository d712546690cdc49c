import { conjuncts, type Expression } from '../expressions/expression.js';
import { castName } from '../functions/casts.js';
import { type Computed, newId, type Ordering } from '../plan/attribute.js';
import type { Logical, LogicalOf } from '../plan/logical.js';
import { perNode } from '../plan/traverse.js';
import { sortKeysOf } from '../plan/window.js';
import { longestRuns } from '../storage/table-order.js';
import type { TypeName } from '../types/sql-type.js';
import { comparedColumn } from './predicates.js';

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

/**
 * Facts, not estimates: a plan belongs to one snapshot, whose segments never change. They are stated of original
 * columns, which need not be among those that the plan returns.
 */
interface KnownOrder {
  /** The rows are in each of these orders. */
  readonly orders: readonly Order[];
  /** Columns in which all rows tie. */
  readonly constants: readonly number[];
  /** For a column that is a copy, the one that it was first copied from. */
  readonly originals: ReadonlyMap<number, number>;
}

const UNKNOWN: KnownOrder = { orders: [], constants: [], originals: new Map() };

/** Casts that never fail, and keep both order and equality. */
const WIDENINGS: Partial<Record<TypeName, readonly TypeName[]>> = {
  smallint: ['integer', 'bigint', 'numeric'],
  integer: ['bigint', 'numeric'],
  bigint: ['numeric'],
  varchar: ['text'],
};

/** The column that an expression is, perhaps widened. */
function columnIn(expression: Expression): number | undefined {
  if (expression.kind === 'column') return expression.column;
  if (expression.kind !== 'call' || expression.name !== castName(expression.type)) return undefined;
  const [arg] = expression.args;
  return WIDENINGS[arg.type]?.includes(expression.type) ? columnIn(arg) : undefined;
}

function ofScan({ table, columns, backward }: LogicalOf<'scan'>): KnownOrder {
  const orders = longestRuns(table).flatMap((longestRun, column) => {
    const keys = [{ id: columns[column].id, descending: backward === true }];
    return longestRun === undefined ? [] : [{ keys, unique: longestRun === 1 }];
  });
  return { ...UNKNOWN, orders };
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

/** A hash join or aggregate keeps no order, since it may partition its input. */
const knownOrder: (node: Logical) => KnownOrder = perNode((node) => {
  switch (node.kind) {
    case 'scan':
      return ofScan(node);
    case 'filter':
      return ofFilter(knownOrder(node.input), node.predicate);
    case 'project':
      return ofColumns(knownOrder(node.input), node.columns);
    case 'limit':
      return knownOrder(node.input);
    case 'sort':
      return ofSort(knownOrder(node.input), node.keys);
    case 'window':
      return ofSort(knownOrder(node.input), sortKeysOf(node));
    default:
      return UNKNOWN;
  }
});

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
