import type { Segment, Table } from '../../storage/table.js';
import type { Bound } from '../physical.js';
import { type Extent, testOf } from './extents.js';

function extentIn({ rows, columns }: Segment, column: number): Extent {
  const { nulls, min, max } = columns[column];
  return { hasNulls: nulls > 0, hasValues: nulls < rows, min, max };
}

/** The segments that may have a row within all the bounds, in the table's order. */
export function chooseSegments(table: Table, bounds: readonly Bound[]): readonly Segment[] {
  if (bounds.length === 0) return table.segments;
  const mayPass = testOf(bounds);
  return table.segments.filter((segment) => mayPass((column) => extentIn(segment, column)));
}
