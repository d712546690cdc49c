import type { KeyedCall } from '../../plan/physical.js';
import type { Ranking } from '../../plan/window.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { type Column, floatColumn, intColumn, narrowColumn } from '../../vector/column.js';
import { lowerBound } from '../spills/hash-ranges.js';
import { groupStarts } from './shared-keys.js';
import type { Slice } from './slice.js';
import { argumentOf } from './totals.js';

/** Each row's distance from its partition's start, counted from 1. */
function placesOf(rows: Float64Array, starts: Float64Array): Column {
  const places = new Float64Array(rows.length);
  for (let row = 0; row < places.length; row++) places[row] = rows[row] - starts[row] + 1;
  return narrowColumn(places);
}

/** The number of the peer group that starts at a row. */
async function peerNumberAt(slice: Slice, peerKeys: number, row: number): Promise<number> {
  if (row === 0) return 0;
  const { outline } = slice;
  const chunk = outline.chunkAt(row);
  const starts = groupStarts((await slice.read(chunk)).shared, peerKeys);
  return outline.groups(peerKeys).before[chunk] + lowerBound(starts, row - outline.starts[chunk]);
}

async function denseRanks(slice: Slice, { partitionKeys, peerKeys }: KeyedCall): Promise<Column> {
  const { starts } = slice.groups(partitionKeys);
  const { numbers } = slice.groups(peerKeys);
  const firsts = new Float64Array(slice.length);
  firsts[0] = await peerNumberAt(slice, peerKeys, starts[0]);
  for (let row = 1; row < firsts.length; row++) {
    firsts[row] = starts[row] === starts[row - 1] ? firsts[row - 1] : numbers[row];
  }
  return placesOf(numbers, firsts);
}

/** The partition's first row decides the number of buckets, of which the earlier may have one row more. */
async function buckets(slice: Slice, call: KeyedCall): Promise<Column> {
  const { starts, ends } = slice.groups(call.partitionKeys);
  const [argument] = call.args;
  const own = argumentOf(call, slice.rows);
  const counts = argument.kind === 'literal' ? own : await slice.fetch(argument, starts);
  const result = new Int32Array(slice.length);
  for (let row = 0; row < result.length; row++) {
    if (counts.nulls?.[row] && own.nulls?.[row]) continue;
    if (counts.nulls?.[row]) throw unsupported('ntile with an argument that is NULL in only the first rows');
    const count = counts.values[row] as number;
    if (count <= 0) throw sqlError('invalid_argument_for_ntile_function', 'the argument of ntile must be above zero');
    const place = slice.range.start + row - starts[row];
    const size = Math.floor((ends[row] - starts[row]) / count);
    const larger = ends[row] - starts[row] - size * count;
    result[row] = 1 + Math.floor(place < larger * (size + 1) ? place / (size + 1) : (place - larger) / size);
  }
  return intColumn(result, counts.nulls);
}

export async function rankRows(slice: Slice, call: KeyedCall & { name: Ranking }): Promise<Column> {
  const { starts, ends } = slice.groups(call.partitionKeys);
  const peers = () => slice.groups(call.peerKeys);
  switch (call.name) {
    case 'row_number':
      return placesOf(slice.rowNumbers(), starts);
    case 'rank':
      return placesOf(peers().starts, starts);
    case 'dense_rank':
      return denseRanks(slice, call);
    case 'percent_rank':
      return floatColumn(
        peers().starts.map((at, row) => (at - starts[row]) / Math.max(1, ends[row] - starts[row] - 1)),
      );
    case 'cume_dist':
      return floatColumn(peers().ends.map((at, row) => (at - starts[row]) / (ends[row] - starts[row])));
    case 'ntile':
      return buckets(slice, call);
  }
}
