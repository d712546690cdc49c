import { layoutOf, segmentsIn } from '../../storage/partitions/layout.js';
import type { Segment, Table } from '../../storage/table.js';
import type { Bound } from './bounds.js';
import { chooseLeaves } from './choose-leaves.js';
import { End, type Extent, testOf } from './extents.js';

function extentIn({ rows, columns }: Segment, column: number): Extent {
  const { nulls, min, max } = columns[column];
  const endOf = (text?: string) => (text === undefined ? undefined : new End(text));
  return { hasNulls: nulls > 0, hasValues: nulls < rows, min: endOf(min), max: endOf(max) };
}

/** The segments of the leaves at these places. */
export function segmentsAt(table: Table, leaves: readonly number[]): readonly Segment[] {
  if (!table.partitioning || leaves.length === layoutOf(table.partitioning).leaves.length) return table.segments;
  return leaves.flatMap((start) => segmentsIn(table, { start, end: start + 1 }));
}

/** The segments that may have a row within all the bounds, in the table's order. Other partitions' are not looked at. */
export function chooseSegments(
  table: Table,
  bounds: readonly Bound[],
  leaves: readonly number[] | undefined = table.partitioning && chooseLeaves(table, bounds),
): readonly Segment[] {
  const segments = leaves ? segmentsAt(table, leaves) : table.segments;
  if (bounds.length === 0) return segments;
  const mayPass = testOf(bounds);
  return segments.filter((segment) => mayPass((column) => extentIn(segment, column)));
}
