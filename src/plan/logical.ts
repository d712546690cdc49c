import { type Expression, logical, TRUE } from '../expressions/expression.js';
import type { AccumulatorKind } from '../functions/accumulators/accumulator.js';
import type { Table } from '../storage/table.js';
import type { TypeName } from '../types/sql-type.js';
import { type Attribute, attributeOf, type Computed, idsOf, type Ordering, unchanged } from './attribute.js';
import type { IndexedAccess, JoinLookup } from './index-access.js';
import type { Bound, Cut, Followed } from './pruning/bounds.js';
import type { WindowCall } from './window.js';

export interface AggregateCall extends Attribute {
  readonly kind: AccumulatorKind;
  /** Null for count(*). */
  readonly argument: Expression | null;
  /** It takes the first of values that are the same in all rows of a group. */
  readonly followsKeys?: true;
}

/** A call of a function that returns rows. */
export interface SetCall {
  readonly name: string;
  readonly args: readonly Expression[];
  readonly columns: readonly Attribute[];
}

/** The last three return each left row at most once: if it has a match, if it has none, or with a column that tells. */
export type JoinType = 'inner' | 'left' | 'full' | 'semi' | 'anti' | 'mark';

/** A plan that runs once, however many nodes read it. It is known by its identity. */
export interface Shared {
  readonly plan: Logical;
  /** Whether it is a query of a WITH clause. */
  readonly isNamed?: boolean;
}

/** An input, and which of its columns become those of the node. */
export interface Branch {
  readonly plan: Logical;
  readonly ids: readonly number[];
}

/** Which of a node's keys ascends, and the position of that column in its table: for a join, the right side's. */
export interface AscendingKey {
  readonly key: number;
  readonly column: number;
}

/** The places of the leaves that a scan reads, and the bounds that chose them. Its `table` has only their segments. */
export interface Pruning {
  readonly bounds: readonly Bound[];
  readonly followed: readonly Followed[];
  readonly leaves: readonly number[];
  readonly keepsAll: boolean;
}

/** On a join or aggregate: it runs partition by partition, over the scans below it that have a `cut`. */
interface Partitionwise {
  readonly groupRows?: number;
}

interface Joining<Kind, Type> {
  readonly kind: Kind;
  readonly type: Type;
  readonly left: Logical;
  readonly right: Logical;
  readonly condition: Expression;
  /** The boolean column of a mark join. */
  readonly mark?: number;
}

export type Logical =
  /** `columns` has every column of the table, in order. A `backward` scan starts at the last row. */
  | {
      readonly kind: 'scan';
      readonly table: Table;
      readonly columns: readonly Attribute[];
      readonly backward?: true;
      readonly pruned?: Pruning;
      readonly cut?: Cut;
      readonly access?: IndexedAccess;
    }
  | {
      readonly kind: 'values';
      readonly columns: readonly Attribute[];
      readonly rows: readonly (readonly (string | null)[])[];
    }
  /** `columns` stand for the source's, in order. */
  | { readonly kind: 'shared'; readonly source: Shared; readonly columns: readonly Attribute[] }
  /** The rows of the last round of the recursion with this `table`. */
  | { readonly kind: 'working'; readonly table: number; readonly columns: readonly Attribute[] }
  | { readonly kind: 'filter'; readonly input: Logical; readonly predicate: Expression }
  | { readonly kind: 'project'; readonly input: Logical; readonly columns: readonly Computed[] }
  | { readonly kind: 'limit'; readonly input: Logical; readonly offset: number; readonly count: number | null }
  /** Ties keep their order. */
  | { readonly kind: 'sort'; readonly input: Logical; readonly keys: readonly Ordering[]; readonly top?: number }
  | ({
      readonly kind: 'aggregate';
      readonly input: Logical;
      readonly keys: readonly Computed[];
      readonly aggregates: readonly AggregateCall[];
      readonly streams?: AscendingKey;
    } & Partitionwise)
  /** Adds the calls' columns. Ties keep their order. With `top`, only so many rows of each partition are needed. */
  | {
      readonly kind: 'window';
      readonly input: Logical;
      readonly partition: readonly number[];
      readonly order: readonly Ordering[];
      readonly calls: readonly WindowCall[];
      /** Its order stands in for a sort above, so it must sort even if no call is needed. */
      readonly mustSort?: true;
      /** Its input is in its order already. */
      readonly isPresorted?: true;
      readonly top?: number;
    }
  /** Repeats each row beside the rows of the calls, which run side by side and are numbered by `ordinality`. */
  | {
      readonly kind: 'expand';
      readonly input: Logical;
      readonly calls: readonly SetCall[];
      readonly ordinality: number;
    }
  | { readonly kind: 'append'; readonly columns: readonly Attribute[]; readonly branches: readonly Branch[] }
  /** The first branch, then the second over and over until it gives no rows. */
  | {
      readonly kind: 'recursive';
      readonly table: number;
      readonly columns: readonly Attribute[];
      readonly branches: readonly Branch[];
    }
  /** The left side streams, and the right side is the hash table, unless the join `merges` them or has a `lookup`. */
  | (Joining<'join', JoinType> &
      Partitionwise & { readonly merges?: AscendingKey; readonly lookup?: JoinLookup<Expression> })
  /** A join whose right side reads the left row. Its result matters only for left rows that pass `guard`. */
  | (Joining<'apply', 'inner' | 'left' | 'mark'> & { readonly guard?: Expression });

export type LogicalOf<Kind extends Logical['kind']> = Extract<Logical, { kind: Kind }>;

export interface ResultColumn {
  readonly name: string;
  readonly type: TypeName;
  /** The numbers in the type's brackets, where the column is a declared one or a cast. */
  readonly modifiers?: readonly number[];
}

/** A bound SELECT: its plan, and which of the plan's columns it returns under which names. */
export interface Query {
  readonly plan: Logical;
  readonly columns: readonly (ResultColumn & { readonly id: number })[];
}

/** One row with no columns. */
export const ONE_ROW: Logical = { kind: 'values', columns: [], rows: [[]] };

const outputs = new WeakMap<Logical, readonly Attribute[]>();

export function outputOf(node: Logical): readonly Attribute[] {
  let output = outputs.get(node);
  if (!output) outputs.set(node, (output = listOutput(node)));
  return output;
}

function listOutput(node: Logical): readonly Attribute[] {
  switch (node.kind) {
    case 'scan':
    case 'values':
    case 'shared':
    case 'working':
    case 'append':
    case 'recursive':
      return node.columns;
    case 'filter':
    case 'limit':
    case 'sort':
      return outputOf(node.input);
    case 'project':
      return node.columns.map(attributeOf);
    case 'aggregate':
      return [...node.keys.map(attributeOf), ...node.aggregates];
    case 'window':
      return [...outputOf(node.input), ...node.calls];
    case 'expand':
      return [
        ...outputOf(node.input),
        ...node.calls.flatMap(({ columns }) => columns),
        { id: node.ordinality, type: 'bigint' },
      ];
    case 'join':
    case 'apply':
      if (node.mark !== undefined) return [...outputOf(node.left), { id: node.mark, type: 'boolean' }];
      return [...outputOf(node.left), ...(node.type === 'semi' || node.type === 'anti' ? [] : outputOf(node.right))];
  }
}

export function outputIds(node: Logical): Set<number> {
  return new Set(idsOf(outputOf(node)));
}

export function noRowsOf(node: Logical): Logical {
  return { kind: 'values', columns: outputOf(node), rows: [] };
}

export function filtered(input: Logical, predicates: readonly Expression[]): Logical {
  return predicates.length === 0 ? input : { kind: 'filter', input, predicate: logical('and', predicates) };
}

export function projected(input: Logical, columns: readonly Computed[]): Logical {
  return { kind: 'project', input, columns };
}

/** The input's columns and some more, which replace any of the same id. */
export function extended(input: Logical, columns: readonly Computed[]): Logical {
  if (columns.length === 0) return input;
  const added = new Set(idsOf(columns));
  const kept = outputOf(input).filter(({ id }) => !added.has(id));
  return projected(input, [...kept.map(unchanged), ...columns]);
}

export function joined(type: JoinType, left: Logical, right: Logical, condition: Expression = TRUE): Logical {
  return { kind: 'join', type, left, right, condition };
}

/** The same rows. No predicate from above is evaluated for a row that the plan would drop. */
export function fenced(input: Logical): Logical {
  return { kind: 'limit', input, offset: 0, count: null };
}

export function isFence(node: LogicalOf<'limit'>): boolean {
  return node.offset === 0 && node.count === null;
}

/** A node that stands for `plan`, with the same ids. However often it is used, the plan runs once. */
export function share(plan: Logical, isNamed?: boolean): LogicalOf<'shared'> {
  return plan.kind === 'shared' ? plan : { kind: 'shared', source: { plan, isNamed }, columns: outputOf(plan) };
}

/** A plan as a query whose columns have no names. */
export function queryOf(plan: Logical, columns: readonly Attribute[] = outputOf(plan)): Query {
  return { plan, columns: columns.map(({ id, type }) => ({ id, type, name: '' })) };
}
