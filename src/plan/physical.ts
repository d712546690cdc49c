import type { Expression } from '../expressions/expression.js';
import type { AccumulatorKind } from '../functions/accumulators/accumulator.js';
import type { TypeName } from '../types/sql-type.js';
import type { SortKey } from '../vector/sort.js';
import type { Budgets } from './budgets.js';
import type { JoinLookup, KeySearch } from './index-access.js';
import type { JoinType } from './logical.js';
import type { Bound, Cut } from './pruning/bounds.js';
import type { WindowComputation } from './window.js';

// A physical plan is plain JSON, stored with its cursor. Columns are positions in a node's input.

/** Names a node's spills. In a recursion it also tells the round, and in a Partitionwise the group. */
export type NodeId = number | string;

/** The id that planning gave a node, without the round. */
export function plannedId(id: NodeId): number {
  return typeof id === 'number' ? id : parseInt(id);
}

export interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly id: NodeId;
  /** Of the columns that it returns. */
  readonly types: readonly TypeName[];
  readonly inputs: readonly PlanNode[];
  /** On a breaker: its input is expected to have few rows, however many it reads. */
  readonly isSmall?: boolean;
}

export interface TableReference {
  readonly table: string;
  /** Whether the table has a last column of row ids. */
  readonly rowIds?: true;
  /** Whether it has a last column that tells each row's partition. */
  readonly leafColumn?: true;
}

/** The segments of a table that can matter. */
export interface SegmentChoice extends TableReference {
  readonly bounds: readonly Bound[];
  /** It reads only the leaves that these bounds leave of tables whose partitions it shares. */
  readonly followed?: readonly { readonly table: string; readonly bounds: readonly Bound[] }[];
}

export interface ScanNode extends Node<'Scan'>, SegmentChoice {
  readonly columns: readonly number[];
  /** How the Partitionwise above divides it. */
  readonly cut?: Cut;
  /** In that node's copy for one of its groups: the places of the leaves. No stored plan has it. */
  readonly within?: { readonly leaves: readonly number[]; readonly groups: number };
  /** From the last row to the first. */
  readonly backward?: true;
  /** An ascending column of the table, whose equal values stay in one morsel. */
  readonly alignedOn?: number;
  /** Only these rows. */
  readonly search?: KeySearch;
}

/** Returns the rows of a search in the order of its index. */
export interface IndexScanNode extends Node<'IndexScan'>, SegmentChoice, Pick<ScanNode, 'columns' | 'backward'> {
  readonly search: KeySearch;
  /** The size of its first batch, since little more may be read. */
  readonly wanted: number;
}

/** `condition` and `output` see the input's columns, then `columns` of the table, and after them a mark join's mark. */
export interface IndexJoinNode extends Node<'IndexJoin'>, SegmentChoice {
  readonly type: JoinType;
  readonly lookup: JoinLookup<number>;
  readonly columns: readonly number[];
  readonly columnTypes: readonly TypeName[];
  readonly condition: Expression;
  readonly output: readonly number[];
}

export interface ValuesNode extends Node<'Values'> {
  readonly rows: readonly (readonly (string | null)[])[];
}

export interface FilterNode extends Node<'Filter'> {
  readonly predicate: Expression;
  readonly output: readonly number[];
}

export interface ProjectNode extends Node<'Project'> {
  readonly expressions: readonly Expression[];
}

export interface LimitNode extends Node<'Limit'> {
  readonly offset: number;
  readonly count: number | null;
}

/** The rows that agree in a TopK's first `keyCount` keys are a group. `withTies` also keeps the peers of its last row. */
export interface TopGroups {
  readonly keyCount: number;
  readonly withTies: boolean;
}

export interface SortNode extends Node<'Sort' | 'TopK'> {
  readonly keys: readonly SortKey[];
  readonly output: readonly number[];
  /** How many rows a TopK keeps. */
  readonly top?: number;
  /** With this, each task keeps `top` rows of each group, and the Window above numbers them for an exact cut. */
  readonly groups?: TopGroups;
}

/** Its input's first `keyCount` columns are the keys. It returns those, then the aggregates. */
export interface AggregateNode extends Node<'Aggregate' | 'Distinct'> {
  readonly keyCount: number;
  readonly aggregates: readonly { readonly kind: AccumulatorKind; readonly column: number | null }[];
}

/** An aggregate whose input ascends in one of the keys, and has morsels that are aligned on it. */
export interface StreamAggregateNode extends Node<'StreamAggregate'>, Pick<AggregateNode, 'keyCount' | 'aggregates'> {
  readonly ascendingKey: number;
}

/**
 * Each input ascends in its one of `keys`, and the right's morsels are aligned on it. `condition` is what the pairs with
 * equal keys must meet. It and `output` see both inputs' columns side by side, and after them a mark join's mark.
 */
export interface MergeJoinNode extends Node<'MergeJoin'> {
  readonly type: JoinType;
  readonly keys: readonly [number, number];
  readonly condition: Expression;
  readonly output: readonly number[];
}

/** One side of a join. It returns its input's columns and then the hash of its keys. */
export interface PartitionNode extends Node<'Partition'> {
  readonly keys: readonly number[];
  /** The keys in which NULL matches NULL. */
  readonly nullSafe: readonly number[];
  /** Whether the join returns this side's rows even when they match nothing. */
  readonly preserved: boolean;
}

/** The Filter that is `depth` first inputs below a join's left side, and the column of its input that is a key. */
export interface SieveTarget {
  readonly key: number;
  readonly depth: number;
  readonly column: number;
}

/**
 * `condition` and `output` see the columns of both Partition inputs side by side, and after them a mark join's mark. The
 * condition begins with the equality of each pair of keys.
 */
export interface JoinNode extends Node<'HashJoin'> {
  readonly type: JoinType;
  readonly condition: Expression;
  readonly sieves: readonly SieveTarget[];
  readonly output: readonly number[];
}

/** Returns its input's columns, those of each call, and the number of the row among those of its input row. */
export interface ExpandNode extends Node<'Expand'> {
  readonly calls: readonly { readonly name: string; readonly args: readonly number[] }[];
  readonly output: readonly number[];
}

/** A call's partition is the rows that agree in the first `partitionKeys` keys, and its peers in the first `peerKeys`. */
export type KeyedCall = WindowComputation & { readonly partitionKeys: number; readonly peerKeys: number };

/** Its input is a Sort or TopK by `keys`, or a Spool of rows in that order. `output` sees the input's columns and then the calls. */
export interface WindowNode extends Node<'Window'> {
  readonly keys: readonly SortKey[];
  readonly calls: readonly KeyedCall[];
  readonly output: readonly number[];
}

export type AppendNode = Node<'Append'>;

/** Keeps its input's rows, in order, to be read from any place. */
export type SpoolNode = Node<'Spool'>;

/** Reads a Spool of a With above it, or the last round of the Recursive with this id. */
export interface SpoolScanNode extends Node<'SpoolScan'> {
  readonly spool: NodeId;
  readonly output: readonly number[];
}

/** Returns the rows of its first input. The others are Spools, each of which may read those before it. */
export type WithNode = Node<'With'>;

/** Both inputs are Spools: the first round, and the plan of each later one. */
export type RecursiveNode = Node<'Recursive'>;

/** Runs its input for one group of partitions after another. Small ones are grouped up to `groupRows` stored rows. */
export interface PartitionwiseNode extends Node<'Partitionwise'> {
  readonly groupRows: number;
}

export type PlanNode =
  | ScanNode
  | IndexScanNode
  | IndexJoinNode
  | ValuesNode
  | FilterNode
  | ProjectNode
  | LimitNode
  | SortNode
  | AggregateNode
  | StreamAggregateNode
  | MergeJoinNode
  | PartitionNode
  | JoinNode
  | ExpandNode
  | WindowNode
  | AppendNode
  | SpoolNode
  | SpoolScanNode
  | WithNode
  | PartitionwiseNode
  | RecursiveNode;

export interface Plan {
  readonly root: PlanNode;
  readonly budgets: Budgets;
}

/** A node and all below it, in pre-order. */
export function nodesOf(node: PlanNode): PlanNode[] {
  return [node, ...node.inputs.flatMap(nodesOf)];
}
