import type { Picks } from '../../vector/gather-across.js';
import { gallop } from '../../vector/search.js';
import type { OpenSegment } from './open-segment.js';
import type { Point, ScanOrder } from './scan-order.js';

/** The keys of one segment that an index scan wants, in the order of the scan. Those from `next` up to `end` are to come. */
export class Run {
  next = 0;
  end = 0;
  /** Its place among the segments of a merge, or -1. */
  number = -1;

  constructor(
    readonly source: OpenSegment,
    private readonly ranks: Int32Array,
    private readonly order: ScanOrder,
  ) {}

  get length(): number {
    return this.ranks.length;
  }

  private rank(at: number): number {
    return this.ranks[this.order.backward ? this.ranks.length - 1 - at : at];
  }

  /** The position in the segment. */
  row(at: number): number {
    return this.source.sorted.rows[this.rank(at)];
  }

  point(at: number): Point {
    return { keys: this.source.sorted.keys, row: this.rank(at) };
  }

  isBefore(at: number, { keys, row }: Point): boolean {
    return this.order.compare(this.source.sorted.keys, this.rank(at), keys, row) < 0;
  }

  /** Ties go by the order of the table, so no two rows are level. */
  precedes(at: number, other: Run, otherAt: number): boolean {
    const { source, order } = this;
    const byKey = order.compare(source.sorted.keys, this.rank(at), other.source.sorted.keys, other.rank(otherAt));
    return byKey === 0 ? source.place < other.source.place !== order.backward : byKey < 0;
  }
}

export interface Merged extends Picks {
  /** Those that have a row among the picks. */
  readonly segments: readonly OpenSegment[];
  /** With the deleted rows. */
  readonly taken: number;
  /** The run that was taken from last. */
  readonly last: Run;
}

function leads(run: Run, other: Run): boolean {
  return run.precedes(run.next, other, other.next);
}

function siftDown(heap: Run[], from: number): void {
  const run = heap[from];
  let at = from;
  for (let child; (child = at * 2 + 1) < heap.length; at = child) {
    if (child + 1 < heap.length && leads(heap[child + 1], heap[child])) child++;
    if (leads(run, heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = run;
}

/** Takes the first `most` rows of some runs, none of them empty, and picks the live ones. */
export function mergeRuns(heap: Run[], most: number): Merged {
  const length = Math.min(
    most,
    heap.reduce((sum, { next, end }) => sum + end - next, 0),
  );
  const [sources, rows] = [new Int32Array(length), new Int32Array(length)];
  const segments: OpenSegment[] = [];
  for (const run of heap) run.number = -1;
  for (let at = (heap.length >> 1) - 1; at >= 0; at--) siftDown(heap, at);
  let last: Run | undefined;
  let count = 0;
  for (let left = length; left > 0;) {
    const [run] = heap;
    let end = Math.min(run.end, run.next + left);
    if (heap.length > 1) {
      // A run that leads twice may lead for long.
      const rival = heap.length > 2 && run === last && leads(heap[2], heap[1]) ? heap[2] : heap[1];
      end = run === last ? gallop(run.next + 1, end, (at) => run.precedes(at, rival, rival.next)) : run.next + 1;
    }
    left -= end - run.next;
    for (; run.next < end; run.next++) {
      rows[count] = run.row(run.next);
      if (!run.source.isLive(rows[count])) continue;
      if (run.number < 0) run.number = segments.push(run.source) - 1;
      sources[count++] = run.number;
    }
    last = run;
    if (run.next === run.end) {
      heap[0] = heap[heap.length - 1];
      heap.pop();
    }
    if (heap.length > 1) siftDown(heap, 0);
  }
  return {
    sources: sources.subarray(0, count),
    rows: rows.subarray(0, count),
    segments,
    taken: length,
    last: last as Run,
  };
}
