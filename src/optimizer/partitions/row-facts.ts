import { type Computed, idsOf } from '../../plan/attribute.js';
import { type Logical, type LogicalOf, outputOf } from '../../plan/logical.js';
import type { Bound, ColumnBound, Followed } from '../../plan/pruning/bounds.js';
import { perNode } from '../../plan/traverse.js';
import type { TableDefinition } from '../../storage/table.js';
import { isWhole, TYPES, type TypeName } from '../../types/sql-type.js';
import { keysOfJoin } from '../join-keys.js';
import { scanBounds } from '../scan-bounds.js';
import { columnIn } from '../widening.js';

/** Something that holds of some columns, by their ids, wherever they are not NULL. */
export type Fact =
  | { readonly bound: Bound }
  /** They are the primary key of a row of the table with this id, which lies in a leaf that `followed` leaves. */
  | { readonly keyOf: string; readonly ids: readonly number[]; readonly followed: Followed };

export type Renaming = (column: number) => number | undefined;

/** Facts only save work, so a huge join may forget some. */
const MOST_FACTS = 64;

export function withoutCopies<T>(items: readonly T[]): T[] {
  const keyOf = (item: T) =>
    JSON.stringify(item, (key, value: unknown) => (key === 'table' ? (value as TableDefinition).name : value));
  return items.length < 2 ? [...items] : [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** What a bound implies of other columns with the same values. */
export function renamedBound(bound: Bound, rename: Renaming, change = (same: ColumnBound) => same): Bound[] {
  if (bound.test !== 'or') {
    const column = rename(bound.column);
    return column === undefined ? [] : [change({ ...bound, column })];
  }
  const branches = bound.branches.map((branch) => branch.flatMap((each) => renamedBound(each, rename, change)));
  return branches.every((branch) => branch.length > 0) ? [{ test: 'or', branches }] : [];
}

export function renamedFacts(
  facts: readonly Fact[],
  rename: Renaming,
  change?: (same: ColumnBound) => ColumnBound,
): Fact[] {
  return facts.flatMap((fact): Fact[] => {
    if ('bound' in fact) return renamedBound(fact.bound, rename, change).map((bound) => ({ bound }));
    const ids = fact.ids.flatMap((id) => rename(id) ?? []);
    return ids.length === fact.ids.length ? [{ ...fact, ids }] : [];
  });
}

/** A bound's type must be able to read the values of any column that a join compares with its own. */
function widened(bound: ColumnBound): ColumnBound {
  const wider = (type: TypeName) => (isWhole(type) && TYPES[type].category === 'number' ? 'numeric' : type);
  if (bound.test === 'in') return { ...bound, type: wider(bound.type) };
  return 'value' in bound ? { ...bound, value: { ...bound.value, type: wider(bound.value.type) } } : bound;
}

/** What facts of one side of a join say of the rows of the side `to` that match. */
export function acrossJoin(join: LogicalOf<'join'>, facts: readonly Fact[], to: 0 | 1): Fact[] {
  if (facts.length === 0) return [];
  const equal = new Map<number | undefined, number | undefined>();
  for (const { sides, nullSafe } of keysOfJoin(join)) {
    const [own, other] = [columnIn(sides[1 - to]), columnIn(sides[to])];
    if (!nullSafe && sides[0].type === sides[1].type && other !== undefined) equal.set(own, other);
  }
  return renamedFacts(facts, (id) => equal.get(id), widened);
}

/** The positions of the columns of a table's primary key. */
export function primaryKeyOf({ indexes }: TableDefinition): readonly number[] | undefined {
  return indexes.find(({ constraint }) => constraint === 'primary key')?.keys.map(({ column }) => column);
}

/** The primary keys that a partitioned table has: its own, and that of the table that it follows. */
export function keysIn(table: TableDefinition): { keyOf: string; columns: readonly number[] }[] {
  const own = primaryKeyOf(table);
  const follows = table.partitioning?.follows;
  return [
    ...(own ? [{ keyOf: table.id, columns: own }] : []),
    ...(follows ? [{ keyOf: follows.table, columns: follows.columns }] : []),
  ];
}

function ofScan({ table, columns, pruned }: LogicalOf<'scan'>): Fact[] {
  if (!pruned) return [];
  const { bounds, followed, keepsAll } = pruned;
  const sources = keepsAll ? [] : [{ table, bounds }, ...followed];
  const keys = keysIn(table).map(({ keyOf, columns: key }) => ({ keyOf, ids: key.map((at) => columns[at].id) }));
  return keys.flatMap((key) => sources.map((source) => ({ ...key, followed: source })));
}

function ofColumns(input: Logical, columns: readonly Computed[]): Fact[] {
  return renamedFacts(factsOf(input), (id) => columns.find(({ expression }) => columnIn(expression) === id)?.id);
}

function listFacts(node: Logical): readonly Fact[] {
  switch (node.kind) {
    case 'scan':
      return ofScan(node);
    case 'filter': {
      const ids = idsOf(outputOf(node));
      const bounds = scanBounds(node.predicate, outputOf(node)).map((bound) => ({ bound }));
      return [...factsOf(node.input), ...renamedFacts(bounds, (position) => ids[position])];
    }
    case 'sort':
    case 'limit':
      return factsOf(node.input);
    case 'project':
      return ofColumns(node.input, node.columns);
    case 'aggregate':
      return ofColumns(node.input, node.keys);
    case 'join': {
      const [left, right] = [factsOf(node.left), factsOf(node.right)];
      if (node.type === 'inner')
        return [...left, ...right, ...acrossJoin(node, left, 1), ...acrossJoin(node, right, 0)];
      if (node.type === 'semi') return [...left, ...acrossJoin(node, right, 0)];
      return node.type === 'left' || node.type === 'full' ? [...left, ...right] : left;
    }
    default:
      return [];
  }
}

export const factsOf: (node: Logical) => readonly Fact[] = perNode((node) =>
  withoutCopies(listFacts(node)).slice(0, MOST_FACTS),
);
