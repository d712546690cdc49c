import { fromItem } from '../functions/arrays/items.js';
import { splitArray } from '../types/array.js';
import type { ElementType } from '../types/sql-type.js';
import { type Column, columnOf, type TextColumn } from '../vector/column.js';

/** The elements of a column of arrays, end to end, and how many each row has. */
export function elementsOf(
  { entries, values, nulls }: TextColumn,
  type: ElementType,
): { column: Column; lengths: number[] } {
  const arrays = Array.from(values, (entry, row) => (nulls?.[row] ? [] : splitArray(entries.get(entry))));
  return {
    column: columnOf(
      type,
      arrays.flat().map((item) => fromItem(item, type)),
    ),
    lengths: arrays.map(({ length }) => length),
  };
}
