import { type Attribute, newId } from './attribute.js';

/** A window function over columns of the window's input. */
export interface WindowCall extends Attribute {
  readonly name: 'row_number' | 'rank' | 'count';
  readonly args: readonly number[];
}

export function numbering(name: 'row_number' | 'rank'): WindowCall {
  return { id: newId(), type: 'bigint', name, args: [] };
}

/** How many rows of the whole partition have a value in the column. */
export function partitionCount(column: Attribute): WindowCall {
  return { id: newId(), type: 'bigint', name: 'count', args: [column.id] };
}
