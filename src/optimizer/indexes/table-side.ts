import { conjuncts, type Expression, isVolatile, sizeOf, substitute } from '../../expressions/expression.js';
import { reference } from '../../plan/attribute.js';
import type { Logical, LogicalOf } from '../../plan/logical.js';
import { perNode } from '../../plan/traverse.js';

/** A plan that only filters and projects one table. Its expressions read the columns of the scan. */
export interface TableSide {
  readonly scan: LogicalOf<'scan'>;
  /** In the order in which they apply. */
  readonly predicates: readonly Expression[];
  /** By id, the columns that the plan returns. */
  readonly values: ReadonlyMap<number, Expression>;
}

/** Each use of a computed column repeats its expression, so nested ones could grow without bound. */
export const LARGEST_VALUE = 100;

/** Whether or not the table has an index. */
export const anyTableSide: (node: Logical) => TableSide | undefined = perNode((node) => {
  if (node.kind === 'scan') {
    return {
      scan: node,
      predicates: [],
      values: new Map(node.columns.map((column) => [column.id, reference(column)])),
    };
  }
  if (node.kind !== 'filter' && node.kind !== 'project') return undefined;
  const input = anyTableSide(node.input);
  if (!input) return undefined;
  if (node.kind === 'filter') {
    const predicates = [...input.predicates, ...conjuncts(substitute(node.predicate, input.values))];
    return isVolatile(node.predicate) ? undefined : { ...input, predicates };
  }
  const values = new Map(node.columns.map(({ id, expression }) => [id, substitute(expression, input.values)]));
  const isUnfit = (value: Expression) => isVolatile(value) || sizeOf(value) > LARGEST_VALUE;
  return [...values.values()].some(isUnfit) ? undefined : { ...input, values };
});

export function tableSide(node: Logical): TableSide | undefined {
  const side = anyTableSide(node);
  return side?.scan.table.indexes.length ? side : undefined;
}

/** The positions of those of the scan's columns that are among `ids`. */
export function positionsOf({ columns }: LogicalOf<'scan'>, ids: ReadonlySet<number>): number[] {
  return [...columns.keys()].filter((position) => ids.has(columns[position].id));
}
