import type { Expression } from '../expressions/expression.js';
import type { Attribute } from '../plan/attribute.js';
import type { Logical } from '../plan/logical.js';

/** Conditions on a changed row of the input and some stored row of its group, whose columns `stored` gives. */
export type RowTest = (stored: (id: number) => Attribute) => Expression[];

/** How the new rows of a group follow from its stored ones and the change of its input. */
export interface Shortcut {
  /** `added` are the rows that the change adds, each as often as it does. */
  merge(stored: Logical, change: Logical, added: Logical): Logical;
  /** The conditions under which a removed row makes that impossible. */
  readonly breaksIf?: RowTest;
  /** The conditions under which a changed row makes no difference to its group, unless another row breaks that. */
  readonly ignoresIf?: RowTest;
}

/** The part of a view's query that a stage computes, and how. */
export interface Operation {
  /**
   * - `copy` stores its input, so that it can be searched.
   * - `totals` and `top` have a shortcut, and otherwise do as `groups`.
   * - `groups` computes the groups that a change touches again. So does `sums`, whose groups are a few totals.
   * - `whole` computes all again, since its input can be any plan.
   */
  readonly method: 'copy' | 'totals' | 'top' | 'groups' | 'sums' | 'whole';
  readonly input: Logical;
  /** Columns of both the input and the result. A group of the result depends only on the input's rows with its keys. */
  readonly keys: readonly Attribute[];
  /** The result for whole groups of the input. */
  compute(input: Logical): Logical;
  readonly shortcut?: Shortcut;
}

/** An operation whose result is kept in a table. The last stage's is the view's own. */
export interface Stage extends Operation {
  readonly table: string;
  /** The tables in its input. */
  readonly reads: readonly string[];
  /** Of the result, in the order of the table. */
  readonly columns: readonly Attribute[];
}

export function readsInputAgain({ method, shortcut }: Operation): boolean {
  return method === 'groups' || method === 'sums' || shortcut?.breaksIf !== undefined;
}
