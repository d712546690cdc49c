import { columnRef, conjuncts, type Expression, logical, readsOnly, substitute } from '../expressions/expression.js';
import { isKeyOf } from '../optimizer/indexes/key-conditions.js';
import { anyTableSide } from '../optimizer/indexes/table-side.js';
import { keysOfJoin, splitCondition } from '../optimizer/join-keys.js';
import { HAS_LOOKALIKES, split } from '../optimizer/predicates.js';
import { columnIn } from '../optimizer/widening.js';
import { type Attribute, computed, idsOf, reference, renumbered, unchanged } from '../plan/attribute.js';
import { joined, type Logical, type LogicalOf, outputIds, outputOf, projected, share } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';
import { TYPES } from '../types/sql-type.js';
import { equal, matchedValue } from './signed-rows.js';

type Join = LogicalOf<'join'>;

/** A value of a plan's rows that must equal column `at` of the rows that are sought. */
export interface Key {
  readonly value: Expression;
  readonly at: number;
  readonly nullSafe: boolean;
}

/** Rows of keys. */
export interface Sought {
  /** Each call gives new ids. */
  rows(): Logical;
  readonly isDistinct: boolean;
}

/** A list without the rows that repeat its keys, where their text can tell. */
function distinctList(rows: Logical, values: readonly Expression[]): Logical | undefined {
  if (rows.kind !== 'values') return undefined;
  const places = values.map((value) => idsOf(rows.columns).indexOf(columnIn(value) ?? NaN));
  if (places.some((at) => at < 0 || HAS_LOOKALIKES.includes(rows.columns[at].type))) return undefined;
  const byKey = new Map(rows.rows.map((row) => [JSON.stringify(places.map((at) => row[at])), row]));
  return { ...rows, rows: [...byKey.values()] };
}

export function soughtOf(rows: Logical, values: readonly Expression[]): Sought {
  const distinct = distinctList(rows, values);
  const source = share(projected(distinct ?? rows, values.map(computed)));
  return { rows: () => ({ ...source, columns: source.columns.map(renumbered) }), isDistinct: distinct !== undefined };
}

/** For groups, in which NULL is a key like any other. */
export function groupKeys(columns: readonly Attribute[]): Key[] {
  return columns.map((column, at) => ({ value: matchedValue(column), at, nullSafe: true }));
}

export function sideKeys(join: Join, side: 0 | 1): Key[] {
  return keysOfJoin(join).map(({ sides, nullSafe }, at) => ({ value: sides[side], at, nullSafe }));
}

export function valuesOf(keys: readonly Key[]): Expression[] {
  return keys.map(({ value }) => value);
}

/** The rows that have one of the sought keys, or none of them. */
export function matching(type: 'semi' | 'anti', rows: Logical, keys: readonly Key[], sought: Sought): Logical {
  const right = sought.rows();
  const columns = outputOf(right);
  const condition = logical(
    'and',
    keys.map(({ value, at, nullSafe }) => equal(value, reference(columns[at]), nullSafe)),
  );
  const matchesOnce = type === 'semi' && sought.isDistinct && keys.length === columns.length;
  if (!matchesOnce || !anyTableSide(rows)) return joined(type, rows, right, condition);
  return projected(joined('inner', right, rows, condition), outputOf(rows).map(unchanged));
}

/** Inner joins that follow one another. */
export interface Product {
  readonly inputs: readonly Logical[];
  readonly predicates: readonly Expression[];
}

export function productOf(node: Logical): Product {
  if (node.kind !== 'join' || node.type !== 'inner') return { inputs: [node], predicates: [] };
  const [left, right] = [node.left, node.right].map(productOf);
  const predicates = [...left.predicates, ...right.predicates, ...conjuncts(node.condition)];
  return { inputs: [...left.inputs, ...right.inputs], predicates };
}

/** Joins rows to the inputs, each time to one that has a key in common with those so far. */
export function joinedOutward(
  start: Logical,
  { inputs, predicates }: Product,
  rewrite = (join: Join): Logical => join,
): Logical {
  if (inputs.length === 0) return start;
  const known = outputIds(start);
  const next = inputs.find((input) => splitCondition(predicates, known, outputIds(input)).keys.length > 0) ?? inputs[0];
  const both = new Set([...known, ...outputIds(next)]);
  const [ready, waiting] = split(predicates, (predicate) => readsOnly(predicate, both));
  const rows = rewrite({ kind: 'join', type: 'inner', left: start, right: next, condition: logical('and', ready) });
  return joinedOutward(rows, { inputs: inputs.filter((input) => input !== next), predicates: waiting }, rewrite);
}

/** The keys that one input of a node can be searched by, in that input's terms. */
function keysBelow(node: Logical, input: Logical, keys: readonly Key[]): Key[] {
  let values = new Map<number, Expression>();
  if (node.kind === 'project') values = new Map(node.columns.map(({ id, expression }) => [id, expression]));
  if (node.kind === 'append') {
    const { ids } = node.branches.find(({ plan }) => plan === input) as (typeof node.branches)[number];
    values = new Map(node.columns.map(({ id, type }, at) => [id, columnRef(ids[at], type)]));
  }
  const own = outputIds(input);
  return keys
    .map((key) => ({ ...key, value: substitute(key.value, values) }))
    .filter(({ value }) => readsOnly(value, own));
}

/** The input of a join that a search starts at. */
function startOf(join: Join, keys: readonly Key[]): Logical {
  const counted = (input: Logical) => servedKeys(input, keysBelow(join, input, keys)).length;
  const inputs = join.type === 'inner' ? productOf(join).inputs : [join.left];
  return inputs.reduce((best, input) => (counted(input) > counted(best) ? input : best));
}

/** Those of the keys that an index could serve, as the tables below see them. With none, a search reads all. */
export function servedKeys(node: Logical, keys: readonly Key[]): readonly Key[] {
  const below = (input: Logical) => servedKeys(input, keysBelow(node, input, keys));
  if (keys.length === 0 || node.kind === 'values') return keys;
  if (node.kind === 'scan') {
    const indexable = node.columns.filter(({ type }) => !TYPES[type].incomparable);
    return keys.filter(({ value }) => indexable.some((column) => isKeyOf(value, column)));
  }
  if (node.kind === 'join') return below(startOf(node, keys));
  if (node.kind !== 'append') return 'input' in node ? below(node.input) : [];
  return node.branches.map(({ plan }) => below(plan)).reduce((a, b) => (a.length <= b.length ? a : b));
}

/** A left join cannot look rows up in a table and compute values from them, since those must be NULL without a match. */
function computesOnRight({ type, right }: Join): boolean {
  return type === 'left' && [...(anyTableSide(right)?.values.values() ?? [])].some(({ kind }) => kind !== 'column');
}

/**
 * Writes joins so that the optimizer finds a table with an index on their right, however deep in a plan that table lies.
 * The plans are those between a view's stages: they have no aggregate, window or full join.
 */
export class Lookups {
  /** `onSearch` hears of each table that is searched, and of the positions of the columns. */
  constructor(private readonly onSearch?: (table: string, columns: readonly number[]) => void) {}

  /** The rows that have one of the sought keys. */
  restricted(node: Logical, keys: readonly Key[], sought: Sought): Logical {
    if (keys.length === 0) return node;
    return matching('semi', this.searched(node, keys, sought), keys, sought);
  }

  /** A join whose left side has few rows. */
  join(join: Join): Logical {
    const keys = sideKeys(join, 1);
    if (keys.length === 0 || (!computesOnRight(join) && this.searchesTable(join.right, keys))) return join;
    const left = share(join.left);
    return { ...join, left, right: this.narrowed(join.right, keys, soughtOf(left, valuesOf(sideKeys(join, 0)))) };
  }

  /** Joins a few rows to the inputs. */
  outward(start: Logical, product: Product): Logical {
    return joinedOutward(start, product, (join) => this.join(join));
  }

  private searchesTable(node: Logical, keys: readonly Key[]): boolean {
    const scan = anyTableSide(node)?.scan;
    if (scan && this.onSearch) {
      const columns = servedKeys(node, keys).map(({ value }) => scan.columns.findIndex((each) => isKeyOf(value, each)));
      if (columns.length > 0) this.onSearch(scan.table.name, [...new Set(columns)]);
    }
    return scan !== undefined;
  }

  /** At least the rows with the keys. */
  private narrowed(node: Logical, keys: readonly Key[], sought: Sought): Logical {
    return anyTableSide(node) ? this.restricted(node, keys, sought) : this.searched(node, keys, sought);
  }

  /** A table is left whole, for the join above to search. Of any other plan, at least the rows with the keys. */
  private searched(node: Logical, keys: readonly Key[], sought: Sought): Logical {
    if (this.searchesTable(node, keys) || node.kind === 'values' || servedKeys(node, keys).length === 0) return node;
    const narrowed = (input: Logical) => this.narrowed(input, keysBelow(node, input, keys), sought);
    if (node.kind !== 'join') return mapInputs(node, narrowed);
    const start = startOf(node, keys);
    if (node.type !== 'inner') return this.join({ ...node, left: narrowed(start) });
    const { inputs, predicates } = productOf(node);
    return this.outward(narrowed(start), { inputs: inputs.filter((input) => input !== start), predicates });
  }
}
