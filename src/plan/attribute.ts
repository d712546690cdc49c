import { columnRef, type Expression } from '../expressions/expression.js';
import type { TypeName } from '../types/sql-type.js';

let ids = 0;

/** Ids never reach a physical plan, so they need only differ. */
export function newId(): number {
  return ++ids;
}

/** A column of a logical plan. It has one id wherever it flows, so rules can move nodes without renumbering. */
export interface Attribute {
  readonly id: number;
  readonly type: TypeName;
}

export interface Computed {
  readonly id: number;
  readonly expression: Expression;
}

export interface Ordering {
  readonly id: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export function attributeOf({ id, expression }: Computed): Attribute {
  return { id, type: expression.type };
}

export function reference(column: Attribute | Computed): Expression {
  return columnRef(column.id, 'expression' in column ? column.expression.type : column.type);
}

export function computed(expression: Expression): Computed {
  return { id: newId(), expression };
}

/** A column that passes through a projection or a grouping. */
export function unchanged(column: Attribute | Computed): Computed {
  return { id: column.id, expression: reference(column) };
}

export function renumbered<T extends { readonly id: number }>(column: T): T {
  return { ...column, id: newId() };
}

export function idsOf(columns: readonly { readonly id: number }[]): number[] {
  return columns.map(({ id }) => id);
}
