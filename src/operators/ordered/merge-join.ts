import { isTrue } from '../../expressions/expression.js';
import type { MergeJoinNode } from '../../plan/physical.js';
import { type Batch, batchOf, gatherColumn, gatherOrNull, sliceColumn } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import { scratchInts } from '../../vector/scratch.js';
import { Operator } from '../operator.js';
import { matchPairs, type Pairs, probeColumn, testedRows, withUnmatched } from '../pairs.js';
import { Blocked, type Step, WORKING } from '../step.js';
import { type EqualRanges, equalRanges } from './ascending-keys.js';
import { KeyLookup } from './key-lookup.js';

interface MergeState {
  /** How many right rows the next left row has been tried with, and whether any matched. */
  readonly tried: number;
  readonly matched: boolean;
}

type Sides = readonly [left: Batch, right: Batch];

const leftScratch = scratchInts();
const rightScratch = scratchInts();

/** Up to `most` pairs, after the `tried` that the first row has had. Valid until the next are listed. */
function listPairs({ firsts, ends }: EqualRanges, tried: number, most: number): Pairs {
  const [left, right] = [leftScratch(most), rightScratch(most)];
  let count = 0;
  let row = 0;
  for (; row < firsts.length; row++, tried = 0) {
    const first = firsts[row] + tried;
    const end = Math.min(ends[row], first + most - count);
    for (let other = first; other < end; other++) {
      left[count] = row;
      right[count++] = other;
    }
    tried = end - firsts[row];
    if (end < ends[row]) break;
  }
  return { probeRows: left.subarray(0, count), tableRows: right.subarray(0, count), finished: row, tried };
}

/**
 * Joins two inputs that ascend in a key, and keeps the left's order and morsels. The right side has no position of its
 * own to save or rewind: the next left row tells which of its morsels is needed.
 */
export class MergeJoin extends Operator<MergeJoinNode, MergeState> {
  state: MergeState = { tried: 0, matched: false };
  private readonly lookup = new KeyLookup(this.inputs[1], this.node.keys[1]);

  /** Each stands for its share of the right side, if that is the larger. */
  override morsels(): readonly number[] {
    const [left, right] = this.inputs.map(({ operator }) => operator.morsels());
    const share = right.reduce((sum, size) => sum + size, 0) / left.length;
    return left.map((size) => Math.max(size, Math.floor(share)));
  }

  next(): Step {
    const { keys, type } = this.node;
    const batch = this.inputs[0].peek();
    if (batch.kind !== 'batch') return batch;
    const found = this.lookup.rowsFor(batch.columns[keys[0]]);
    if (found instanceof Blocked) return found;
    const sides = [batch, found.rows] as const;
    const most = this.context.batchRows + this.state.tried;
    const leftKeys = sliceColumn(batch.columns[keys[0]], 0, found.count);
    const joins = type === 'inner' || type === 'left';
    const needsPairs = joins || !isTrue(this.node.condition);
    const ranges = equalRanges(leftKeys, found.rows.columns[keys[1]], needsPairs ? most : Infinity);
    const rows = joins ? this.joinRows(sides, ranges) : this.testRows(sides, ranges);
    return rows.length > 0 ? rows : WORKING;
  }

  private joinRows(sides: Sides, ranges: EqualRanges): Batch {
    const { matched } = this.state;
    const matches = this.match(sides, ranges);
    const { finished, tried } = matches;
    const pairs = this.node.type === 'left' ? withUnmatched(matches, finished, matched) : matches;
    this.advance(finished, { tried, matched: (finished === 0 && matched) || matches.probeRows.at(-1) === finished });
    return batchOf(
      this.node.output.map((position) => this.columnOf(position, sides, pairs)),
      pairs.probeRows.length,
    );
  }

  /** One match settles a left row. */
  private testRows(sides: Sides, ranges: EqualRanges): Batch {
    const { condition } = this.node;
    const { firsts, ends } = ranges;
    const found = new Int32Array(firsts.length);
    let [finished, tried] = [firsts.length, 0];
    if (isTrue(condition)) {
      for (let row = 0; row < found.length; row++) found[row] = +(ends[row] > firsts[row]);
    } else {
      const matches = this.match(sides, ranges);
      for (let at = 0; at < matches.probeRows.length; at++) found[matches.probeRows[at]] = 1;
      [finished, tried] = found[matches.finished] === 1 ? [matches.finished + 1, 0] : [matches.finished, matches.tried];
    }
    this.advance(finished, { tried, matched: false });
    return testedRows(this.node, sides[0], found, finished);
  }

  private advance(finished: number, state: MergeState): void {
    this.inputs[0].take(finished);
    this.state = state;
  }

  private match(sides: Sides, ranges: EqualRanges): Pairs {
    const candidates = (most: number) => listPairs(ranges, this.state.tried, most);
    return matchPairs(this.node.condition, this.context.batchRows, candidates, (position, pairs) =>
      this.columnOf(position, sides, pairs),
    );
  }

  private columnOf(position: number, [left, right]: Sides, pairs: Pairs): Column {
    const own = position - left.columns.length;
    if (own < 0) return probeColumn(left.columns[position], pairs);
    if (this.node.type !== 'left') return gatherColumn(right.columns[own], pairs.tableRows);
    return gatherOrNull(right.columns[own], pairs.tableRows, this.node.inputs[1].types[own]);
  }
}
