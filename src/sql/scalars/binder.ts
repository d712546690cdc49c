import type * as pg from 'libpg-query';
import type { Expression } from '../../expressions/expression.js';
import type { Clause } from '../clause.js';

/** What the binding of one kind of expression uses to bind its operands. */
export interface Binder {
  readonly clause: Clause;
  within(changes: Partial<Clause>): Binder;
  bind(node: pg.Node | undefined): Expression;
  bindAll(nodes: readonly pg.Node[] | undefined): Expression[];
  condition(node: pg.Node | undefined, construct?: string): Expression;
  /** The values of a row constructor or of a subquery's one row. Anything else is a row of one value. */
  row(node: pg.Node | undefined): Expression[];
}
