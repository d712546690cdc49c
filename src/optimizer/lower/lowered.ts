import { columnRef, type Expression, expressionKey, rewrite } from '../../expressions/expression.js';
import { type Attribute, reference } from '../../plan/attribute.js';
import { type Branch, type Logical, type LogicalOf, outputOf } from '../../plan/logical.js';
import type { PlanNode, SegmentChoice } from '../../plan/physical.js';
import type { Bound } from '../../plan/pruning/bounds.js';
import { hasLeafColumn } from '../../storage/partitions/leaf-column.js';
import { hasRowIds } from '../../storage/row-ids.js';
import { estimate } from '../estimate.js';

/** A physical node, and the logical id of each of its columns. */
export interface Lowered {
  readonly node: PlanNode;
  readonly ids: readonly number[];
}

/** For EXPLAIN: hears what each logical node became, before any of its columns are dropped. */
export type Observer = (logical: Logical, lowered: Lowered) => void;

/** How the lowering of one kind of node lowers its inputs. */
export interface Lowerer {
  readonly observe?: Observer;
  newNodeId(): number;
  /** The result has the `needed` columns, and others only if dropping them would take another node. */
  lower(node: Logical, needed: ReadonlySet<number>): Lowered;
  /** A node whose columns are exactly `expressions`. */
  computing(input: Logical, expressions: readonly Expression[]): PlanNode;
}

export function byPosition(expression: Expression, ids: readonly number[]): Expression {
  return rewrite(expression, (part) => {
    if (part.kind !== 'column') return undefined;
    if (!ids.includes(part.column)) throw new Error('a plan reads a column that its input does not have');
    return columnRef(ids.indexOf(part.column), part.type);
  });
}

/** Those of a node's columns that are among `ids`, in the node's order. */
export function references(node: Logical, ids: ReadonlySet<number>): Expression[] {
  return outputOf(node).flatMap((column) => (ids.has(column.id) ? [reference(column)] : []));
}

export function segmentChoice({ table, pruned }: LogicalOf<'scan'>, bounds: readonly Bound[]): SegmentChoice {
  return {
    table: table.name,
    ...(hasRowIds(table) && { rowIds: true }),
    ...(hasLeafColumn(table) && { leafColumn: true }),
    bounds: pruned?.bounds ?? bounds,
    ...(pruned?.followed.length && {
      followed: pruned.followed.map((other) => ({ ...other, table: other.table.name })),
    }),
  };
}

const SMALL_ROWS = 500_000;

export function isSmall(plan: Logical): boolean {
  return estimate(plan).rows <= SMALL_ROWS;
}

/** What a branch gives for each of its node's columns. */
export function branchColumns({ ids }: Branch, columns: readonly Attribute[]): Expression[] {
  return columns.map(({ type }, at) => columnRef(ids[at], type));
}

/** A list of expressions without repeats. */
export class ExpressionList {
  readonly items: Expression[] = [];
  private readonly positions = new Map<string, number>();

  constructor(first: readonly Expression[] = []) {
    for (const expression of first) this.positionOf(expression);
  }

  positionOf(expression: Expression): number {
    const key = expressionKey(expression);
    const position = this.positions.get(key) ?? this.items.push(expression) - 1;
    this.positions.set(key, position);
    return position;
  }

  /** The id of each item that is a plain column, and -1 for the others. */
  get ids(): number[] {
    return this.items.map((item) => (item.kind === 'column' ? item.column : -1));
  }
}
