import { mergeKind } from '../../functions/accumulators/accumulator.js';
import {
  type Column,
  floatColumn,
  type FloatColumn,
  narrowColumn,
  type NarrowColumn,
  nullsOrNone,
} from '../../vector/column.js';
import { type AggregateCall, Totals } from './totals.js';

/** For each frame, a range of pieces. */
export interface PieceSpans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** For each piece: the furthest end of a span that starts no later. The pieces up to there lie in one frame. */
export function coveredUpTo(frame: readonly PieceSpans[], cutCount: number): Int32Array {
  const reach = new Int32Array(cutCount);
  for (const { starts, ends } of frame) {
    for (let at = 0; at < starts.length; at++) reach[starts[at]] = Math.max(reach[starts[at]], ends[at]);
  }
  for (let piece = 1; piece < cutCount; piece++) reach[piece] = Math.max(reach[piece], reach[piece - 1]);
  return reach;
}

/** Exact sums as differences of running sums. Undefined if those might not be exact, or the scales differ. */
function byDifference({ values, nulls, scale, shown }: NarrowColumn, frame: readonly PieceSpans[]): Column | undefined {
  const sums = new Float64Array(values.length + 1);
  const present = new Int32Array(values.length + 1);
  let magnitude = 0;
  for (let piece = 0; piece < values.length; piece++) {
    const isPresent = nulls === null ? 1 : 1 - nulls[piece];
    if (isPresent && shown !== null && shown[piece] !== scale) return undefined;
    sums[piece + 1] = sums[piece] + values[piece] * isPresent;
    present[piece + 1] = present[piece] + isPresent;
    magnitude += Math.abs(values[piece]);
  }
  if (magnitude > Number.MAX_SAFE_INTEGER) return undefined;
  const totals = new Float64Array(frame[0].starts.length);
  const isEmpty = new Uint8Array(totals.length).fill(1);
  for (const { starts, ends } of frame) {
    for (let at = 0; at < totals.length; at++) {
      totals[at] += sums[ends[at]] - sums[starts[at]];
      isEmpty[at] &= +(present[ends[at]] === present[starts[at]]);
    }
  }
  return narrowColumn(totals, nullsOrNone(isEmpty), scale);
}

/** Float sums of frames that each extend the one before or lie after it. Undefined for others, or if one overflows. */
function byExtension(
  { values, nulls }: FloatColumn,
  { starts, ends }: PieceSpans,
  single: boolean,
): Column | undefined {
  const totals = new Float64Array(starts.length);
  const isEmpty = new Uint8Array(starts.length);
  for (let at = 0, piece = 0, sum = -0, empty = 1; at < starts.length; at++) {
    if (at === 0 || starts[at] !== starts[at - 1]) {
      if (starts[at] < piece) return undefined;
      [piece, sum, empty] = [starts[at], -0, 1];
    }
    for (; piece < ends[at]; piece++) {
      if (nulls?.[piece]) continue;
      const next = single ? Math.fround(sum + values[piece]) : sum + values[piece];
      if (!Number.isFinite(next) && Number.isFinite(sum) && Number.isFinite(values[piece])) return undefined;
      sum = next;
      empty = 0;
    }
    totals[at] = sum;
    isEmpty[at] = empty;
  }
  return floatColumn(totals, nullsOrNone(isEmpty));
}

/** The levels of a segment tree. Nodes that lie in no one frame stay empty, so they cannot fail or take room. */
function treeLevels({ kind, type }: AggregateCall, pieces: Column, reach: Int32Array): Column[] {
  const levels = [pieces];
  for (let width = 2; ; width *= 2) {
    const below = levels[levels.length - 1];
    const count = below.values.length >> 1;
    const nodes = new Totals(mergeKind(kind), type, count);
    let isUsed = false;
    for (let node = 0; node < count; node++) {
      if (reach[node * width] < (node + 1) * width) continue;
      nodes.addRange(below, node * 2, node * 2 + 2, node);
      isUsed = true;
    }
    if (!isUsed) return levels;
    levels.push(nodes.finish());
  }
}

/** Adds each span's node at one level, on its left or its right flank, if it has one. */
function addFlank(totals: Totals, nodes: Column, level: number, { starts, ends }: PieceSpans, isLeft: boolean): void {
  const rounding = (1 << level) - 1;
  for (let at = 0; at < starts.length; at++) {
    const first = (starts[at] + rounding) >> level;
    const end = ends[at] >> level;
    if (first >= end || ((isLeft ? first : end) & 1) === 0) continue;
    const node = isLeft ? first : end - 1;
    totals.addRange(nodes, node, node + 1, at);
  }
}

/** Any aggregate. Going up the left flank and down the right merges the pieces in their order. */
function byTree(call: AggregateCall, pieces: Column, frame: readonly PieceSpans[], reach: Int32Array): Column {
  const levels = [...treeLevels(call, pieces, reach).entries()];
  const totals = new Totals(mergeKind(call.kind), call.type, frame[0].starts.length);
  for (const spans of frame) {
    for (const [level, nodes] of levels) addFlank(totals, nodes, level, spans, true);
    for (const [level, nodes] of levels.toReversed()) addFlank(totals, nodes, level, spans, false);
  }
  return totals.finish();
}

/** The aggregate over each frame, given that over each piece. */
export function combinePieces(
  call: AggregateCall,
  pieces: Column,
  frame: readonly PieceSpans[],
  reach: Int32Array,
): Column {
  const kind = mergeKind(call.kind);
  let totals: Column | undefined;
  if (kind === 'exact sum' && pieces.form === 'narrow') totals = byDifference(pieces, frame);
  if ((kind === 'real sum' || kind === 'double sum') && frame.length === 1) {
    totals = byExtension(pieces as FloatColumn, frame[0], kind === 'real sum');
  }
  totals ??= byTree(call, pieces, frame, reach);
  // The count of an empty frame is the 0 under its NULL.
  return call.kind === 'count' ? { ...totals, nulls: null } : totals;
}
