import type { TypeName, Value } from '../types/sql-type.js';
import { type Column, columnOf } from '../vector/column.js';
import type { Signature } from './signature.js';

/** The rows of one call, of which any range can be made by itself. */
export interface RowSet {
  readonly length: number;
  /** The values of one column, for the rows from `start` up to `end`. */
  slice(column: number, start: number, end: number): Column;
}

/** One overload of a function that returns rows. */
export interface SetFunction extends Signature {
  /** A single column with no name takes that of the function's alias. */
  readonly columns: readonly { readonly name?: string; readonly type: TypeName }[];
  /** By default a NULL argument gives no rows. With this, `body` is given null for it. */
  readonly takesNulls?: true;
  readonly body: (...args: never[]) => RowSet;
}

/** Rows that are all at hand, column by column. */
export function listedRows(types: readonly TypeName[], columns: readonly (readonly (Value | null)[])[]): RowSet {
  return {
    length: columns[0].length,
    slice: (column, start, end) => columnOf(types[column], columns[column].slice(start, end)),
  };
}
