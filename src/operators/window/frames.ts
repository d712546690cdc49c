import type { Expression } from '../../expressions/expression.js';
import type { KeyedCall } from '../../plan/physical.js';
import type { Frame, FrameBound } from '../../plan/window.js';
import type { SortKey } from '../../vector/sort.js';
import { lowerBound } from '../spills/hash-ranges.js';
import { searchRange } from './range-search.js';
import { groupStarts } from './shared-keys.js';
import type { Slice, Spans } from './slice.js';
import { computeColumn } from './totals.js';

export type FramedCall = Extract<KeyedCall, { frame: Frame }>;

function shifted(slice: Slice, numbers: Float64Array, offset: Expression, extra: number): Float64Array {
  const offsets = computeColumn(offset, slice.rows).values as Float64Array;
  const result = new Float64Array(numbers.length);
  for (let row = 0; row < result.length; row++) result[row] = numbers[row] + offsets[row] + extra;
  return result;
}

/** Replaces the numbers of peer groups, which do not decrease, by the rows at which they start. */
async function locatePeers(slice: Slice, peerKeys: number, numbers: Float64Array): Promise<Float64Array> {
  const { outline } = slice;
  const { before } = outline.groups(peerKeys);
  for (let row = 0; row < numbers.length;) {
    if (numbers[row] <= 0) {
      numbers[row++] = 0;
      continue;
    }
    const chunk = lowerBound(before, Math.min(numbers[row], Number.MAX_SAFE_INTEGER - 1) + 1) - 1;
    const starts = groupStarts((await slice.read(chunk)).shared, peerKeys);
    for (const end = before.at(chunk + 1) ?? Infinity; row < numbers.length && numbers[row] < end; row++) {
      const at = numbers[row] - before[chunk];
      numbers[row] = at >= starts.length ? Infinity : outline.starts[chunk] + starts[Math.max(at, 0)];
    }
  }
  return numbers;
}

/** Moves each bound to within `spans`, and to no earlier than the bound before it. */
function clamped(bounds: Float64Array, { starts, ends }: Spans): Float64Array {
  const result = new Float64Array(bounds.length);
  for (let row = 0, least = 0; row < result.length; row++) {
    if (starts[row] > least) least = starts[row];
    if (bounds[row] > least) least = bounds[row] < ends[row] ? bounds[row] : ends[row];
    result[row] = least;
  }
  return result;
}

async function locate(slice: Slice, call: KeyedCall, key: SortKey, bound: FrameBound, side: keyof Spans) {
  const pastEnd = Number(side === 'ends');
  switch (bound.kind) {
    case 'partition':
      return slice.groups(call.partitionKeys)[side];
    case 'peers':
      return slice.groups(call.peerKeys)[side];
    case 'rows':
      return shifted(slice, slice.rowNumbers(), bound.offset, pastEnd);
    case 'groups':
      return locatePeers(
        slice,
        call.peerKeys,
        shifted(slice, slice.groups(call.peerKeys).numbers, bound.offset, pastEnd),
      );
    case 'range':
      return searchRange(slice, call, key, bound, side);
  }
}

/** Each row's frame: one span, or with EXCLUDE the two or three that are left, in order. Any may be empty. */
export async function framesOf(slice: Slice, call: FramedCall, keys: readonly SortKey[]): Promise<Spans[]> {
  const { start, end, exclude } = call.frame;
  const partitions = slice.groups(call.partitionKeys);
  const key = keys[call.partitionKeys];
  const starts = clamped(await locate(slice, call, key, start, 'starts'), partitions);
  const ends = clamped(await locate(slice, call, key, end, 'ends'), { starts, ends: partitions.ends });
  const whole = { starts, ends };
  if (!exclude) return [whole];

  const within = (spans: Spans) => ({ starts: clamped(spans.starts, whole), ends: clamped(spans.ends, whole) });
  const own = within({ starts: slice.rowNumbers(), ends: slice.rowNumbers(1) });
  const gap = exclude === 'row' ? own : within(slice.groups(call.peerKeys));
  return [{ starts, ends: gap.starts }, ...(exclude === 'ties' ? [own] : []), { starts: gap.ends, ends }];
}
