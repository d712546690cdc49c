import type { IndexJoinNode } from '../../plan/physical.js';
import { directoryOf } from '../../storage/indexes/directory.js';
import { ROW_IDS_PER_SEGMENT } from '../../storage/row-ids.js';
import { type Batch, gatherColumn, gatherOrNull } from '../../vector/batch.js';
import { type Column, columnOf, rowNumbers } from '../../vector/column.js';
import { compareKeys, hasNullAt, type Keys } from '../../vector/compare-keys.js';
import { gatherAcross, type Picks, textBytesAcross } from '../../vector/gather-across.js';
import { countLeading } from '../../vector/search.js';
import { matchPairs, type Pairs, probeColumn } from '../pairs.js';
import { tableOf } from '../scan.js';
import type { Step } from '../step.js';
import { StreamedJoin } from '../streamed-join.js';
import { inPartitions } from './kept-segments.js';
import { columnsAt, load, OpenSegment, type Reading } from './open-segment.js';

// A left row's candidates come segment by segment. `tried` counts the segments that it has finished in units of this, plus
// the rows with its key that it has passed in the next one.
const PER_SEGMENT = ROW_IDS_PER_SEGMENT;

/** A place among the candidates of a batch of left rows. */
type Progress = Pick<Pairs, 'finished' | 'tried'>;

/** A segment to search for a left row's key, from `tried` on. */
interface Probe extends Progress {
  readonly segment: OpenSegment;
}

interface Candidates extends Picks {
  readonly segments: readonly OpenSegment[];
  /** For each, its left row and that row's progress before it. */
  readonly probeRows: Int32Array;
  readonly tried: readonly number[];
  readonly end: Progress;
}

function leading({ sources, rows }: Picks, count: number): Picks {
  return { sources: sources.subarray(0, count), rows: rows.subarray(0, count) };
}

/** Looks each left row up in an index of a table. Its cost follows the left rows and their matches, not the table. */
export class IndexJoin extends StreamedJoin<IndexJoinNode> {
  private readonly reading: Reading = {
    stores: this.context,
    table: tableOf(this.context.snapshot, this.node),
    index: this.node.lookup.index,
    columns: this.node.columns,
  };
  private readonly keep = inPartitions(this.node, this.context.snapshot);
  private held = new Map<number, OpenSegment>();

  next(): Step {
    const left = this.inputs[0].peek();
    if (left.kind !== 'batch') return left;
    const keys = this.node.lookup.keys.map(({ value }) => left.columns[value]);
    const { probes, end } = this.listProbes(keys, left.length);
    const loadingKeys = load(this.held.values(), 'loadKeys');
    if (loadingKeys) return loadingKeys;
    const candidates = this.search(keys, probes, end);
    return load(candidates.segments, 'loadColumns') ?? this.join(left, candidates);
  }

  /** The next probes, as many as one step may make and whose segments it may hold. */
  private listProbes(keys: Keys, length: number): { probes: Probe[]; end: Progress } {
    const { table, index } = this.reading;
    const { lookup } = this.node;
    const { batchRows } = this.context;
    const directory = directoryOf(table, index);
    const strict = keys.filter(({ nulls }, at) => nulls && !lookup.keys[at].nullSafe);
    const [before, held] = [this.held, new Map<number, OpenSegment>()];
    this.held = held;
    const probes: Probe[] = [];
    let heldRows = 0;
    let finished = 0;
    for (let { tried } = this.state; finished < Math.min(length, batchRows); finished++, tried = 0) {
      const places = hasNullAt(strict, finished) ? [] : this.keep(directory.between(keys, finished, finished));
      for (let at = Math.floor(tried / PER_SEGMENT); at < places.length; tried = ++at * PER_SEGMENT) {
        const place = places[at];
        let segment = held.get(place);
        if (!segment) heldRows += table.segments[place].rows;
        if (probes.length === batchRows || (!segment && held.size > 0 && heldRows > lookup.heldRows))
          return { probes, end: { finished, tried } };
        if (!segment) held.set(place, (segment = before.get(place) ?? new OpenSegment(this.reading, place)));
        probes.push({ finished, tried, segment });
      }
    }
    return { probes, end: { finished, tried: 0 } };
  }

  /** The first live rows that the probes find. */
  private search(sought: Keys, probes: readonly Probe[], endOfProbes: Progress): Candidates {
    const order = this.reading.index.keys;
    const needsOne = !this.joins && this.node.lookup.isExact;
    const numbers = new Map<OpenSegment, number>();
    const [probeRows, tried, sources, rows]: number[][] = [[], [], [], []];
    const upTo = (end: Progress): Candidates => ({
      segments: [...numbers.keys()],
      probeRows: new Int32Array(probeRows),
      tried,
      sources: new Int32Array(sources),
      rows: new Int32Array(rows),
      end,
    });
    let work = 0;
    for (const { finished: row, tried: start, segment } of probes) {
      if (needsOne && probeRows.at(-1) === row) continue;
      const { keys, rows: stored } = segment.sorted;
      const first = countLeading(stored.length, (rank) => compareKeys(order, keys, rank, sought, row) < 0);
      let rank = first + (start % PER_SEGMENT);
      for (let at = start; rank < stored.length && compareKeys(order, keys, rank, sought, row) === 0; rank++, at++) {
        if (work++ === this.context.batchRows) return upTo({ finished: row, tried: at });
        if (!segment.isLive(stored[rank])) continue;
        if (!numbers.has(segment)) numbers.set(segment, numbers.size);
        probeRows.push(row);
        tried.push(at);
        sources.push(numbers.get(segment) as number);
        rows.push(stored[rank]);
        if (needsOne) break;
      }
    }
    return upTo(endOfProbes);
  }

  /** How many of the candidates to copy at once. Many left rows can match one row with long text. */
  private countFitting(candidates: Candidates): number {
    const { segments, rows } = candidates;
    const bytesOf = (picks: Picks) =>
      this.node.columns.reduce((sum, _, position) => sum + textBytesAcross(columnsAt(segments, position), picks), 0);
    let count = rows.length;
    while (count > 1 && bytesOf(leading(candidates, count)) > this.context.budgets.taskBytes) count >>= 1;
    return count;
  }

  private join(left: Batch, candidates: Candidates): Step {
    const { segments, probeRows, tried, end } = candidates;
    const { type, condition, columnTypes } = this.node;
    const count = this.countFitting(candidates);
    const picks = leading(candidates, count);
    const fetched: (Column | undefined)[] = [];
    const columnFor = (position: number, pairs: Pairs) => {
      const own = position - left.columns.length;
      if (own < 0) return probeColumn(left.columns[position], pairs);
      const column = (fetched[own] ??=
        count > 0 ? gatherAcross(columnsAt(segments, own), picks) : columnOf(columnTypes[own], []));
      return type === 'left'
        ? gatherOrNull(column, pairs.tableRows, columnTypes[own])
        : gatherColumn(column, pairs.tableRows);
    };
    const firstPairs = (most: number): Pairs => {
      const length = Math.min(most, count);
      const progress = length < probeRows.length ? { finished: probeRows[length], tried: tried[length] } : end;
      return { probeRows: probeRows.subarray(0, length), tableRows: rowNumbers(length), ...progress };
    };
    return this.pass(left, matchPairs(condition, count, firstPairs, columnFor), columnFor);
  }
}
