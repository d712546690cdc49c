import type { ResultColumn } from '../../plan/logical.js';
import type { ElementType } from '../../types/sql-type.js';
import { batchOf } from '../../vector/batch.js';
import type { TextColumn } from '../../vector/column.js';
import { elementsOf } from '../array-elements.js';
import { RowCollector, type ValueCollector } from './row-collector.js';

/** Collects arrays that are not NULL: the length of each, and all their elements as the rows of one column. */
export class ListValues<Values extends ValueCollector> {
  readonly width = 4;
  readonly lengths: number[] = [];
  readonly elements: RowCollector;

  constructor(
    private readonly element: ResultColumn,
    readonly values: Values,
  ) {
    this.elements = new RowCollector([element], [values], Infinity);
  }

  get count(): number {
    return this.lengths.length;
  }

  append(arrays: TextColumn): void {
    const { column, lengths } = elementsOf(arrays, this.element.type as ElementType);
    for (const length of lengths) this.lengths.push(length);
    if (column.values.length > 0) this.elements.add(batchOf([column], column.values.length));
  }
}
