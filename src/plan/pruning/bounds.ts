import type { Literal } from '../../expressions/expression.js';
import type { Comparison } from '../../functions/comparison.js';
import type { TableDefinition } from '../../storage/table.js';
import type { TypeName } from '../../types/sql-type.js';

/** A condition on a column of the table, by which a partition or segment can be ruled out. */
export type ColumnBound =
  | { readonly column: number; readonly test: Comparison; readonly value: Literal }
  | { readonly column: number; readonly test: 'null' | 'not null' }
  | { readonly column: number; readonly test: 'in'; readonly type: TypeName; readonly texts: readonly string[] };

/** An `or` holds if all the bounds of one of its branches do. */
export type Bound = ColumnBound | { readonly test: 'or'; readonly branches: readonly (readonly Bound[])[] };

/** Bounds on a table whose partitions another shares, which leave that other the same leaves. */
export interface Followed {
  readonly table: TableDefinition;
  readonly bounds: readonly Bound[];
}

/** Which leaves of a table stay together: those with the same bounds at the first level, the second, or both. */
export type Cut = 'first' | 'second' | 'leaves';
