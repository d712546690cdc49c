import { type Expression, expressionKey } from '../../expressions/expression.js';
import type { KeyedCall, WindowNode } from '../../plan/physical.js';
import { hasCode } from '../../types/errors.js';
import { type Batch, batchBytes, batchOf, sliceBatch } from '../../vector/batch.js';
import { type Column, columnOf, intColumn } from '../../vector/column.js';
import { withOwnText } from '../../vector/column-builder.js';
import { lowerBound } from '../spills/hash-ranges.js';
import { type AggregateCall, argumentOf, computeColumn, Totals } from './totals.js';
import { groupStarts } from './shared-keys.js';

/** Some consecutive rows of a window's input, with what `sharedKeys` says of them. */
export interface InputChunk {
  readonly rows: Batch;
  readonly shared: Int16Array;
}

/** For each chunk, how the groups of rows that are alike in some leading keys lie around it. */
export interface Groups {
  /** How many start before the chunk. */
  readonly before: Float64Array;
  /** The row at which the last of those starts. */
  readonly lastStart: Float64Array;
  /** The row at which the first one after the chunk starts, or the number of rows. */
  readonly nextStart: Float64Array;
}

/** All summaries are held in memory, so a larger total is left out, and computed again by whoever needs it. */
const LARGEST_TOTAL_BYTES = 2048;

function single(value: number): Column {
  return intColumn(Int32Array.of(value));
}

/**
 * The columns of a summary, which is one row about one chunk:
 *
 * - for each number of keys that a call groups by: how many groups start in the chunk, and its first and last start;
 * - for each position that a RANGE frame searches: that of the chunk's first row;
 * - for each aggregate: whether its total over the chunk is here, and that total.
 */
export class SummaryFormat {
  readonly keyCounts: readonly number[];
  readonly positions: readonly Expression[];
  readonly aggregates: readonly AggregateCall[];

  constructor({ calls }: WindowNode) {
    this.keyCounts = [...new Set(calls.flatMap(({ partitionKeys, peerKeys }) => [partitionKeys, peerKeys]))];
    const bounds = calls.flatMap((call) => ('frame' in call ? [call.frame.start, call.frame.end] : []));
    this.positions = bounds.flatMap((bound) => (bound.kind === 'range' ? [bound.position] : []));
    this.aggregates = calls.filter((call): call is AggregateCall => call.name === 'aggregate' && call.args.length > 0);
  }

  summarize({ rows, shared }: InputChunk): Batch {
    const groups = this.keyCounts.map((keyCount) => groupStarts(shared, keyCount));
    const totals = this.aggregates.flatMap((call) => {
      const isInOnePartition = (groups[this.keyCounts.indexOf(call.partitionKeys)].at(-1) ?? 0) === 0;
      const total = isInOnePartition ? totalOf(call, rows) : undefined;
      return [single(Number(total !== undefined)), total ?? columnOf(call.type, [null])];
    });
    const columns = [
      ...groups.flatMap((starts) => [starts.length, starts.at(0) ?? 0, starts.at(-1) ?? 0].map(single)),
      ...this.positions.map((position) => computeColumn(position, sliceBatch(rows, 0, 1))),
      ...totals,
    ];
    return batchOf(columns, 1);
  }

  groupsAt(keyCount: number): number {
    return this.keyCounts.indexOf(keyCount) * 3;
  }

  positionAt(position: Expression): number {
    const key = expressionKey(position);
    return this.keyCounts.length * 3 + this.positions.findIndex((other) => expressionKey(other) === key);
  }

  totalAt(call: AggregateCall): number {
    return this.keyCounts.length * 3 + this.positions.length + this.aggregates.indexOf(call) * 2;
  }
}

/** Undefined also if it fails, since it may be that no frame takes in the whole chunk. */
function totalOf(call: AggregateCall, rows: Batch): Column | undefined {
  try {
    const totals = new Totals(call.kind, call.type, 1);
    totals.addRange(argumentOf(call, rows), 0, rows.length, 0);
    const total = withOwnText(totals.finish());
    return batchBytes(batchOf([total], 1)) <= LARGEST_TOTAL_BYTES ? total : undefined;
  } catch (error) {
    if (hasCode(error, 'sql_error') || hasCode(error, 'limit_exceeded')) return undefined;
    throw error;
  }
}

/** Whether a call needs to know more of other chunks than their sizes and the rows that it reads from them. */
export function needsSummaries(call: KeyedCall): boolean {
  if (call.name === 'aggregate' && call.args.length > 0) return true;
  return (['row_number', 'ntile', 'lag', 'lead'].includes(call.name) ? call.partitionKeys : call.peerKeys) > 0;
}

/** What is known of a window's input without reading it. With no summaries, it is taken to be one group. */
export class Outline {
  /** The first row of each chunk, and then the number of rows. */
  readonly starts: Float64Array;
  private readonly known = new Map<number, Groups>();

  constructor(
    sizes: readonly number[],
    private readonly format: SummaryFormat,
    private readonly summaries?: Batch,
  ) {
    this.starts = new Float64Array(sizes.length + 1);
    sizes.forEach((size, chunk) => (this.starts[chunk + 1] = this.starts[chunk] + size));
  }

  get chunkCount(): number {
    return this.starts.length - 1;
  }

  chunkAt(row: number): number {
    return lowerBound(this.starts, row + 1) - 1;
  }

  groups(keyCount: number): Groups {
    const groups = this.known.get(keyCount) ?? this.locateGroups(keyCount);
    this.known.set(keyCount, groups);
    return groups;
  }

  private locateGroups(keyCount: number): Groups {
    const { starts, chunkCount, summaries } = this;
    const [before, lastStart, nextStart] = Array.from({ length: 3 }, () => new Float64Array(chunkCount));
    nextStart.fill(starts[chunkCount]);
    if (!summaries) return { before: before.fill(1, 1), lastStart, nextStart };
    const at = this.format.groupsAt(keyCount);
    const [counts, firsts, lasts] = summaries.columns.slice(at, at + 3).map(({ values }) => values as Int32Array);
    for (let chunk = 0; chunk + 1 < chunkCount; chunk++) {
      before[chunk + 1] = before[chunk] + counts[chunk];
      lastStart[chunk + 1] = counts[chunk] > 0 ? starts[chunk] + lasts[chunk] : lastStart[chunk];
    }
    for (let chunk = chunkCount - 1; chunk > 0; chunk--) {
      nextStart[chunk - 1] = counts[chunk] > 0 ? starts[chunk] + firsts[chunk] : nextStart[chunk];
    }
    return { before, lastStart, nextStart };
  }

  /** The position of each chunk's first row. Undefined if there is only one chunk. */
  firstPositions(position: Expression): Column | undefined {
    return this.summaries?.columns[this.format.positionAt(position)];
  }

  /** An aggregate's total over each chunk, for those chunks that have it. */
  totals(call: AggregateCall): { isKnown: Int32Array; values: Column } | undefined {
    if (!this.summaries) return undefined;
    const [isKnown, values] = this.summaries.columns.slice(this.format.totalAt(call));
    return { isKnown: isKnown.values as Int32Array, values };
  }
}
