import type { KeyedCall } from '../../plan/physical.js';
import type { FrameBound } from '../../plan/window.js';
import { compareDecimals, compareNumbers } from '../../types/decimal.js';
import { type Column, type ExactColumn, rescale, toWide } from '../../vector/column.js';
import type { SortKey } from '../../vector/sort.js';
import type { Slice, Spans } from './slice.js';
import { computeColumn } from './totals.js';

type Comparator = (position: number, limit: number) => number;

/** Both columns are doubles, or both are numerics. */
function numberComparator(positions: Column, limits: Column): Comparator {
  let [a, b]: (Column | undefined)[] = [positions, limits];
  if (positions.form === 'narrow' && limits.form === 'narrow') {
    const scale = Math.max(positions.scale, limits.scale);
    [a, b] = [rescale(positions, scale), rescale(limits, scale)];
  }
  if (a && b && a.form !== 'wide' && b.form !== 'wide') {
    const [left, right] = [a.values, b.values];
    return (position, limit) => compareNumbers(left[position], right[limit]);
  }
  const [left, right] = [positions, limits].map((column) => toWide(column as ExactColumn).values);
  return (position, limit) => compareDecimals(left[position], right[limit]);
}

/** Whether a position lies before a frame's start, or no later than its end. */
function shortfallTest(positions: Column, limits: Column, { descending, nullsFirst }: SortKey, side: keyof Spans) {
  const compare = numberComparator(positions, limits);
  const { nulls } = positions;
  const sign = descending ? -1 : 1;
  const least = side === 'starts' ? 0 : 1;
  return (position: number, limit: number) =>
    nulls !== null && nulls[position] === 1 ? nullsFirst : compare(position, limit) * sign < least;
}

/**
 * One end of each row's frame, for RANGE with an offset. As in PostgreSQL it only moves forward, and a row whose key is
 * NULL has the ends of its peers. The chunks' first positions let it pass over chunks without reading them.
 */
export async function searchRange(
  slice: Slice,
  { partitionKeys, peerKeys }: KeyedCall,
  key: SortKey,
  { position, limit }: FrameBound & { kind: 'range' },
  side: keyof Spans,
): Promise<Float64Array> {
  const { outline, length } = slice;
  const partitions = slice.groups(partitionKeys);
  const limits = computeColumn(limit, slice.rows);
  const firsts = outline.firstPositions(position);
  const startsShort = firsts && shortfallTest(firsts, limits, key, side);
  const bounds = new Float64Array(length);
  let row = 0;
  let at = partitions.starts[0];
  let chunk = outline.chunkAt(at);

  /** Finds bounds until one lies in another chunk than `loaded`. */
  const advance = (loaded: number, isShort?: ReturnType<typeof shortfallTest>) => {
    const { starts } = outline;
    for (; row < length; row++) {
      if (limits.nulls?.[row]) {
        bounds[row] = slice.groups(peerKeys)[side][row];
        continue;
      }
      const end = partitions.ends[row];
      at = Math.max(at, partitions.starts[row]);
      while (
        starts[chunk + 1] < end &&
        (starts[chunk + 1] <= partitions.starts[row] || startsShort?.(chunk + 1, row))
      ) {
        at = Math.max(at, starts[++chunk]);
      }
      if (chunk !== loaded || !isShort) return;
      const base = starts[chunk];
      const stop = Math.min(end, starts[chunk + 1]);
      while (at < stop && isShort(at - base, row)) at++;
      bounds[row] = at;
    }
  };

  for (advance(-1); row < length;) {
    advance(chunk, shortfallTest(computeColumn(position, (await slice.read(chunk)).rows), limits, key, side));
  }
  return bounds;
}
