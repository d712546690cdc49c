import { isTrue } from '../../expressions/expression.js';
import type { MergeJoinNode } from '../../plan/physical.js';
import { type Batch, gatherColumn, gatherOrNull, sliceColumn } from '../../vector/batch.js';
import type { Column } from '../../vector/column.js';
import { scratchInts } from '../../vector/scratch.js';
import { matchPairs, type Pairs, probeColumn } from '../pairs.js';
import { Blocked, type Step } from '../step.js';
import { StreamedJoin } from '../streamed-join.js';
import { type EqualRanges, equalRanges } from './ascending-keys.js';
import { KeyLookup } from './key-lookup.js';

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
export class MergeJoin extends StreamedJoin<MergeJoinNode> {
  private readonly lookup = new KeyLookup(this.inputs[1], this.node.keys[1]);

  /** Each stands for its share of the right side, if that is the larger. */
  override morsels(): readonly number[] {
    const [left, right] = this.inputs.map(({ operator }) => operator.morsels());
    const share = right.reduce((sum, size) => sum + size, 0) / left.length;
    return left.map((size) => Math.max(size, Math.floor(share)));
  }

  next(): Step {
    const { keys, condition } = this.node;
    const batch = this.inputs[0].peek();
    if (batch.kind !== 'batch') return batch;
    const found = this.lookup.rowsFor(batch.columns[keys[0]]);
    if (found instanceof Blocked) return found;
    const sides = [batch, found.rows] as const;
    const most = this.context.batchRows + this.state.tried;
    const leftKeys = sliceColumn(batch.columns[keys[0]], 0, found.count);
    const needsPairs = this.joins || !isTrue(condition);
    const ranges = equalRanges(leftKeys, found.rows.columns[keys[1]], needsPairs ? most : Infinity);
    if (!needsPairs) {
      const { firsts, ends } = ranges;
      const hasMatch = new Int32Array(firsts.length);
      for (let row = 0; row < firsts.length; row++) hasMatch[row] = +(ends[row] > firsts[row]);
      return this.passTested(batch, hasMatch, firsts.length);
    }
    const candidates = (count: number) => listPairs(ranges, this.state.tried, count);
    const columnOf = (position: number, pairs: Pairs) => this.columnOf(position, sides, pairs);
    return this.pass(batch, matchPairs(condition, this.context.batchRows, candidates, columnOf), columnOf);
  }

  private columnOf(position: number, [left, right]: Sides, pairs: Pairs): Column {
    const own = position - left.columns.length;
    if (own < 0) return probeColumn(left.columns[position], pairs);
    if (this.node.type !== 'left') return gatherColumn(right.columns[own], pairs.tableRows);
    return gatherOrNull(right.columns[own], pairs.tableRows, this.node.inputs[1].types[own]);
  }
}
