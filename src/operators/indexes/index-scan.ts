import type { IndexScanNode } from '../../plan/physical.js';
import { keyFileOf } from '../../storage/indexes/key-files.js';
import { type Batch, batchOf, sliceColumn } from '../../vector/batch.js';
import { gatherAcross } from '../../vector/gather-across.js';
import { countLeading } from '../../vector/search.js';
import { Operator } from '../operator.js';
import { tableOf } from '../scan.js';
import { Blocked, DONE, type Step, WORKING } from '../step.js';
import { type Merged, mergeRuns, Run } from './merge-runs.js';
import { columnsAt, load, OpenSegment, type Reading } from './open-segment.js';
import { type Point, ScanOrder } from './scan-order.js';

interface IndexScanState {
  /** How many segments have joined the merge, in the order of their starts. Every key before the latest start is passed. */
  readonly joined: number;
  /** The last row passed since then: its segment's place in the table, and its number in that segment's run. */
  readonly last?: readonly [place: number, at: number];
  readonly passed: number;
  readonly morsels?: readonly [first: number, end: number];
}

/** The keys of a task: from the first on, and before the second. */
type Limits = readonly [Point | undefined, Point | undefined];

/** A node belongs to one snapshot. */
const ordersByNode = new WeakMap<IndexScanNode, ScanOrder>();

/**
 * Gives a table's rows in the order of an index, and ties in the order of the table; backward, exactly the reverse. It
 * merges only the segments that overlap where it stands, and one row tells how far each of them has been read.
 */
export class IndexScan extends Operator<IndexScanNode, IndexScanState> {
  state: IndexScanState = { joined: 0, passed: 0 };
  private readonly reading: Reading = {
    stores: this.context,
    table: tableOf(this.context.snapshot, this.node),
    index: this.node.search.index,
    columns: this.node.columns,
  };
  private readonly order = ordersByNode.get(this.node) ?? this.findOrder();
  private readonly segments = new Map<number, OpenSegment>();
  private readonly runs = new WeakMap<OpenSegment, Run>();
  private limits: Limits | undefined;
  /** Of the first `joined` segments, those that had not ended when this operator reached `state`. */
  private unended: { readonly state: IndexScanState; readonly joined: number; readonly places: number[] } | undefined;

  private findOrder(): ScanOrder {
    const order = new ScanOrder(this.reading.table, this.node, this.context.snapshot);
    ordersByNode.set(this.node, order);
    return order;
  }

  private segmentAt(place: number): OpenSegment {
    let segment = this.segments.get(place);
    if (!segment) this.segments.set(place, (segment = new OpenSegment(this.reading, place)));
    return segment;
  }

  /** Once its keys are loaded. */
  private runOf(segment: OpenSegment): Run {
    let run = this.runs.get(segment);
    if (!run) this.runs.set(segment, (run = new Run(segment, this.order.ranges.ranks(segment.sorted), this.order)));
    return run;
  }

  private loadRun(place: number): Run | Blocked {
    const segment = this.segmentAt(place);
    return load([segment], 'loadKeys') ?? this.runOf(segment);
  }

  private morselStart(morsel: number): Point | undefined | Blocked {
    const { order } = this;
    if (morsel === 0 || morsel === order.morsels.length) return undefined;
    const { place, before, piece, pieces } = order.morsels[morsel];
    const run = piece === 0 ? undefined : this.loadRun(place);
    if (run instanceof Blocked) return run;
    const count = countLeading(
      run?.length ?? 0,
      (at) => before === undefined || !!run?.isBefore(at, order.startOf(before)),
    );
    return run && count > 0 ? run.point(Math.floor((count * piece) / pieces)) : order.startOf(place);
  }

  private findLimits(): Limits | Blocked {
    if (!this.state.morsels) return [undefined, undefined];
    const [from, to] = this.state.morsels.map((morsel) => this.morselStart(morsel));
    if (from instanceof Blocked) return from;
    return to instanceof Blocked ? to : (this.limits = [from, to]);
  }

  /** The runs of the joined segments that reach `floor`. All others are let go. */
  private runsAt(floor: Point, joined: number): Run[] | Blocked {
    const { order, state, segments } = this;
    const known = this.unended?.state === state ? this.unended : { joined: 0, places: new Array<number>() };
    const places = known.places
      .concat(order.places.slice(known.joined, joined))
      .filter((place) => !order.endsBefore(place, floor));
    this.unended = { state, joined, places };
    const open = places.map((place) => this.segmentAt(place));
    if (segments.size > open.length) {
      segments.clear();
      for (const segment of open) segments.set(segment.place, segment);
    }
    return load(open, 'loadKeys') ?? open.map((segment) => this.runOf(segment));
  }

  private advance(state: IndexScanState): void {
    this.state = state;
    this.unended &&= { ...this.unended, state };
  }

  next(): Step {
    const { order } = this;
    const [first, end] = this.state.morsels ?? [0, order.places.length];
    if (first === end) return DONE;
    const limits = this.limits ?? this.findLimits();
    if (limits instanceof Blocked) return limits;
    const [from, to] = limits;
    const { last, ...state } = this.state;
    const joined = state.joined || order.startedBy(from);
    const lastRun = last && this.loadRun(last[0]);
    if (lastRun instanceof Blocked) return lastRun;
    const latestStart = order.startOf(order.places[joined - 1]);
    const floor = lastRun?.point(last?.[1] ?? 0) ?? (from && order.isBefore(latestStart, from) ? from : latestStart);
    const runs = this.runsAt(floor, joined);
    if (runs instanceof Blocked) return runs;

    const nextStart = joined < order.places.length ? order.startOf(order.places[joined]) : undefined;
    const hasMore = nextStart !== undefined && (!to || order.isBefore(nextStart, to));
    const ceiling = hasMore ? nextStart : to;
    for (const run of runs) {
      const isPassed = (at: number) => (last && lastRun ? run.precedes(at, lastRun, last[1]) : run.isBefore(at, floor));
      run.next = last && run === lastRun ? last[1] + 1 : countLeading(run.length, isPassed);
      run.end = ceiling ? countLeading(run.length, (at) => run.isBefore(at, ceiling)) : run.length;
    }
    const unread = runs.filter(({ next, end }) => next < end);
    if (unread.length === 0) {
      if (hasMore) this.advance({ ...state, joined: joined + 1 });
      return hasMore ? WORKING : DONE;
    }

    const most = Math.min(this.context.batchRows, Math.max(this.node.wanted, state.passed));
    const merged = mergeRuns(unread, most);
    const loading = load(merged.segments, 'loadColumns');
    if (loading) return loading;
    const { source, next } = merged.last;
    this.advance({ ...state, joined, last: [source.place, next - 1], passed: state.passed + merged.taken });
    return merged.rows.length > 0 ? this.rowsOf(merged) : WORKING;
  }

  private rowsOf(merged: Merged): Batch {
    const { segments, rows } = merged;
    const [first, end] = [rows[0], rows[rows.length - 1] + 1];
    const isSlice =
      segments.length === 1 &&
      end - first === rows.length &&
      keyFileOf(segments[0].segment, this.reading.index).inOrder;
    const columns = segments[0].columns.map((column, position) =>
      isSlice ? sliceColumn(column, first, end) : gatherAcross(columnsAt(segments, position), merged),
    );
    return batchOf(columns, rows.length);
  }

  override morsels(): readonly number[] {
    const { morsels } = this.order;
    return morsels.map(() => Math.ceil(this.node.search.rows / morsels.length));
  }

  override restrict(first: number, end: number): void {
    this.state = { ...this.state, morsels: [first, end] };
  }

  override progress(): number {
    return Math.min(1, this.state.passed / this.node.search.rows);
  }
}
