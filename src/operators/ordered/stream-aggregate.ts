import { createAccumulator } from '../../functions/accumulators/create.js';
import type { StreamAggregateNode } from '../../plan/physical.js';
import { DogearError } from '../../types/errors.js';
import { type Batch, batchOf, gatherColumn, leadingRows, sliceBatch } from '../../vector/batch.js';
import { concatBatches } from '../../vector/column-builder.js';
import { GroupTable } from '../../vector/group-table.js';
import { countLeading } from '../../vector/search.js';
import { Operator } from '../operator.js';
import { accumulate } from '../sinks/group-sink.js';
import { Blocked, DONE, type Step, WORKING } from '../step.js';
import { comparator, numberRuns } from './ascending-keys.js';
import { Gathering } from './gathering.js';

interface StreamState {
  /** The one morsel that the input is restricted to, and the morsel to stop before. Absent at the very start. */
  readonly morsels?: readonly [number, number];
}

/** Renumbers groups in the order of their first rows, and returns those rows. */
function orderGroups(groups: Int32Array): Int32Array {
  const numbers = new Int32Array(groups.length).fill(-1);
  const firstRows = new Int32Array(groups.length);
  let count = 0;
  for (let row = 0; row < groups.length; row++) {
    if (numbers[groups[row]] < 0) firstRows[(numbers[groups[row]] = count++)] = row;
    groups[row] = numbers[groups[row]];
  }
  return firstRows.subarray(0, count);
}

function firstRowsOf(runs: Int32Array): Int32Array {
  const firstRows = new Int32Array(runs[runs.length - 1] + 1);
  for (let row = runs.length - 1; row >= 0; row--) firstRows[runs[row]] = row;
  return firstRows;
}

/**
 * GROUP BY or DISTINCT over rows that ascend in one key. Each step groups whole runs of that key, which the plan knows
 * to be short, so nothing is carried between steps. Groups come in the order of their first rows.
 */
export class StreamAggregate extends Operator<StreamAggregateNode, StreamState> {
  state: StreamState = {};
  /** The start of a run that may go on in the next batch. */
  private readonly open = new Gathering(this.inputs[0]);

  override restrict(first: number, end: number): void {
    if (first < end) this.inputs[0].operator.restrict(first, first + 1);
    this.state = { morsels: [first, end] };
  }

  next(): Step {
    const { morsels } = this.state;
    if (!morsels) {
      this.restrict(0, this.morsels().length);
      return WORKING;
    }
    if (morsels[0] >= morsels[1]) return DONE;
    const step = this.open.gather((batch) => this.rowsInOpenRun(batch) === batch.length);
    if (step instanceof Blocked) return step;
    if (step.kind === 'batch') return this.closeRuns(step);
    const groups = this.open.batches.length > 0 ? this.groupsOf(this.open.batches) : WORKING;
    this.open.release();
    this.restrict(morsels[0] + 1, morsels[1]);
    return groups;
  }

  /** With no run open, that is the batch's first. */
  private rowsInOpenRun(batch: Batch): number {
    const { ascendingKey } = this.node;
    const compare = comparator((this.open.batches.at(0) ?? batch).columns[ascendingKey], batch.columns[ascendingKey]);
    return countLeading(batch.length, (row) => compare(0, row) === 0);
  }

  /** Groups the open run and those after it that end in this batch. An error waits until its run is the first. */
  private closeRuns(batch: Batch): Batch {
    const key = batch.columns[this.node.ascendingKey];
    const compare = comparator(key, key);
    const least = this.rowsInOpenRun(batch);
    const last = leadingRows(batch, this.context.budgets.taskBytes).rows.length - 1;
    const close = (length: number) => {
      const groups = this.groupsOf([...this.open.batches, sliceBatch(batch, 0, length)]);
      this.inputs[0].take(length);
      this.open.release();
      return groups;
    };
    try {
      const beforeLastRun = countLeading(last, (row) => compare(row, last) < 0);
      return close(Math.max(least, beforeLastRun));
    } catch (error) {
      if (!(error instanceof DogearError)) throw error;
      return close(least);
    }
  }

  private groupsOf(batches: readonly Batch[]): Batch {
    const { keyCount, aggregates, types } = this.node;
    const { columns, length } = concatBatches(batches);
    const keys = columns.slice(0, keyCount);
    const { hashBits } = this.context.budgets;
    const groups = keyCount === 1 ? numberRuns(keys[0]) : new GroupTable(hashBits).assign(keys, length);
    const firstRows = keyCount === 1 ? firstRowsOf(groups) : orderGroups(groups);
    const results = aggregates.map(({ kind, column }, at) => {
      const accumulator = createAccumulator(kind, types[keyCount + at]);
      accumulate(accumulator, column === null ? null : columns[column], groups, firstRows.length);
      return accumulator.finish(firstRows.length);
    });
    return batchOf([...keys.map((key) => gatherColumn(key, firstRows)), ...results], firstRows.length);
  }
}
