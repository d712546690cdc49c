import { batchOf, gatherColumn } from '../../vector/batch.js';
import { type Column, narrowColumn } from '../../vector/column.js';
import { concatBatches } from '../../vector/column-builder.js';
import { lowerBound } from '../spills/hash-ranges.js';
import { combinePieces, coveredUpTo, type PieceSpans } from './combine-pieces.js';
import type { Slice, Spans } from './slice.js';
import { type AggregateCall, argumentOf, Totals } from './totals.js';

/** Up to this many values for each row, frames are quickest added up one by one. */
const DIRECT_VALUES = 4;

/** The frames without repeats, and which of them each row has. */
function distinctFrames(frame: readonly Spans[]): { distinct: readonly Spans[]; frameOf?: Int32Array } {
  const lists = frame.flatMap(({ starts, ends }) => [starts, ends]);
  const { length } = lists[0];
  const frameOf = new Int32Array(length);
  for (const list of lists) for (let row = 1; row < length; row++) frameOf[row] |= +(list[row] !== list[row - 1]);
  for (let row = 1; row < length; row++) frameOf[row] += frameOf[row - 1];
  const count = frameOf[length - 1] + 1;
  if (count === length) return { distinct: frame };
  const compact = (list: Float64Array) => {
    const result = new Float64Array(count);
    for (let row = 0; row < length; row++) result[frameOf[row]] = list[row];
    return result;
  };
  return { distinct: frame.map(({ starts, ends }) => ({ starts: compact(starts), ends: compact(ends) })), frameOf };
}

function sizesOf(frame: readonly Spans[]): Float64Array {
  const sizes = new Float64Array(frame[0].starts.length);
  for (const { starts, ends } of frame) for (let at = 0; at < sizes.length; at++) sizes[at] += ends[at] - starts[at];
  return sizes;
}

/** Adds the parts of spans that lie from `low` up to `high`. The values are those of the rows from `low` on. */
function addSpans(totals: Totals, values: Column, { starts, ends }: Spans, low: number, high: number): void {
  for (let at = lowerBound(ends, low + 1); at < starts.length && starts[at] < high; at++) {
    totals.addRange(values, (Math.max(starts[at], low) - low) | 0, (Math.min(ends[at], high) - low) | 0, at);
  }
}

function overlaps({ starts, ends }: Spans, low: number, high: number): boolean {
  for (let at = lowerBound(ends, low + 1); at < starts.length && starts[at] < high; at++) {
    if (ends[at] > starts[at]) return true;
  }
  return false;
}

/** The aggregate over each frame, from its rows in their order. */
async function addRows(slice: Slice, call: AggregateCall, frame: readonly Spans[]): Promise<Column> {
  const { outline } = slice;
  const count = frame[0].starts.length;
  const totals = new Totals(call.kind, call.type, count);
  const end = frame[frame.length - 1].ends[count - 1];
  for (let chunk = outline.chunkAt(frame[0].starts[0]); outline.starts[chunk] < end; chunk++) {
    const [low, high] = outline.starts.subarray(chunk);
    if (!frame.some((spans) => overlaps(spans, low, high))) continue;
    const values = argumentOf(call, (await slice.read(chunk)).rows);
    for (const spans of frame) addSpans(totals, values, spans, low, high);
  }
  return totals.finish();
}

/** The distinct numbers of two sorted lists. */
function union(a: Float64Array, b: Float64Array): Float64Array {
  const result = new Float64Array(a.length + b.length);
  let count = 0;
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const next = j === b.length || (i < a.length && a[i] <= b[j]) ? a[i++] : b[j++];
    if (count === 0 || result[count - 1] !== next) result[count++] = next;
  }
  return result.subarray(0, count);
}

function placesAmong(cuts: Float64Array, bounds: Float64Array): Int32Array {
  const places = new Int32Array(bounds.length);
  for (let at = 0, place = 0; at < bounds.length; at++) {
    while (cuts[place] < bounds[at]) place++;
    places[at] = place;
  }
  return places;
}

/** The aggregate over each piece between two cuts that is in some frame. A whole chunk has it in its summary. */
async function totalPieces(slice: Slice, call: AggregateCall, cuts: Float64Array, reach: Int32Array): Promise<Column> {
  const { outline } = slice;
  const count = cuts.length - 1;
  const pieces = { starts: cuts.subarray(0, count), ends: cuts.slice(1) };
  for (let piece = 0; piece < count; piece++) if (reach[piece] <= piece) pieces.ends[piece] = cuts[piece];

  const summaries = outline.totals(call);
  // Into the pieces' own totals followed by the chunks'.
  const sources = new Int32Array(count);
  for (let piece = 0; piece < count; piece++) sources[piece] = piece;
  let usesSummaries = false;
  for (let chunk = outline.chunkAt(cuts[0]); summaries && outline.starts[chunk] < cuts[count]; chunk++) {
    const piece = lowerBound(cuts, outline.starts[chunk]);
    const isWhole = cuts[piece] === outline.starts[chunk] && pieces.ends[piece] === outline.starts[chunk + 1];
    if (!isWhole || !summaries.isKnown[chunk]) continue;
    pieces.ends[piece] = cuts[piece];
    sources[piece] = count + chunk;
    usesSummaries = true;
  }
  const own = await addRows(slice, call, [pieces]);
  if (!summaries || !usesSummaries) return own;
  const both = concatBatches([batchOf([own], count), batchOf([summaries.values], outline.chunkCount)]);
  return gatherColumn(both.columns[0], sources);
}

/** Cuts the rows at every frame's bounds and between chunks, totals each piece once, and combines the pieces. */
async function addPieces(slice: Slice, call: AggregateCall, frame: readonly Spans[]): Promise<Column> {
  const bounds = frame.map(({ starts, ends }) => union(starts, ends)).reduce(union);
  const edges = slice.outline.starts.filter((row) => row > bounds[0] && row < bounds[bounds.length - 1]);
  const cuts = edges.length > 0 ? union(bounds, edges) : bounds;
  const spans = frame.map(({ starts, ends }): PieceSpans => ({
    starts: placesAmong(cuts, starts),
    ends: placesAmong(cuts, ends),
  }));
  const reach = coveredUpTo(spans, cuts.length);
  return combinePieces(call, await totalPieces(slice, call, cuts, reach), spans, reach);
}

/**
 * An aggregate over each row's frame. The work and memory follow the number of rows, not the size of their frames. A
 * little `spareWork` goes to adding floats in row order, so that they round exactly as PostgreSQL's do.
 */
export async function aggregateFrames(
  slice: Slice,
  call: AggregateCall,
  frame: readonly Spans[],
  spareWork: number,
): Promise<Column> {
  if (call.args.length === 0) return narrowColumn(sizesOf(frame));
  const { distinct, frameOf } = distinctFrames(frame);
  const sizes = sizesOf(distinct);
  let rows = 0;
  for (let at = 0; at < sizes.length; at++) rows += sizes[at];
  const isExact = call.kind === 'count' || call.kind === 'exact sum';
  const isDirect = rows <= slice.length * DIRECT_VALUES + (isExact ? 0 : spareWork);
  const totals = await (isDirect ? addRows : addPieces)(slice, call, distinct);
  return frameOf ? gatherColumn(totals, frameOf) : totals;
}
