import { columnsOf, conjuncts, type Expression, isTrue, logical } from '../expressions/expression.js';
import { RowError } from '../expressions/row-error.js';
import { selectRows } from '../expressions/select.js';
import { rowsForStep } from '../expressions/step-size.js';
import type { JoinNode } from '../plan/physical.js';
import {
  type Batch,
  batchOf,
  gatherBatch,
  gatherColumn,
  gatherInts,
  gatherOrNull,
  sliceBatch,
  sliceColumn,
} from '../vector/batch.js';
import { type Column, intColumn, isCounting } from '../vector/column.js';
import { Filter } from './filter.js';
import type { Candidates, JoinTable } from './join-table.js';
import { type Input, Operator } from './operator.js';
import type { Partition } from './partition.js';
import { hashesOf, lowerBound, NULL_KEY } from './spills/hash-ranges.js';
import { Blocked, DONE, type Pause, Slot, type Step, WORKING } from './step.js';

interface JoinState {
  /** Spilling the right side; probing it with the left; and in a full join, probing the left with the right. */
  readonly phase: 'build' | 'probe' | 'unmatched';
  /** Where the next probe row stands: in which of its hash's slices, past how many candidates, and if any matched. */
  readonly slice: number;
  readonly tried: number;
  readonly matched: boolean;
}

const FRESH_ROW = { slice: 0, tried: 0, matched: false };

/** Row numbers in the probe batch and the table. -1 stands for NULLs. */
interface Pairs {
  readonly probeRows: Int32Array;
  readonly tableRows: Int32Array;
}

const remainders = new WeakMap<Expression, Expression>();

function afterFirstKey(condition: Expression): Expression {
  const rest = remainders.get(condition) ?? logical('and', conjuncts(condition).slice(1));
  remainders.set(condition, rest);
  return rest;
}

function rowsWith(flags: Int32Array, length: number, set: boolean): Int32Array {
  const rows = new Int32Array(length);
  const flip = set ? 0 : 1;
  let count = 0;
  for (let row = 0; row < length; row++) {
    rows[count] = row;
    count += flags[row] ^ flip;
  }
  return rows.subarray(0, count);
}

/**
 * Joins of every type. Rows of equal hash are candidates, and the whole condition decides, so a join with no
 * equality is the case of one hash. If the right side needs more than one table, the left is put in hash order first.
 * A full join finds its unmatched right rows by a second probe, so no match flags are kept.
 */
export class HashJoin extends Operator<JoinNode, JoinState> {
  state: JoinState = { phase: 'build', ...FRESH_ROW };
  private readonly table = new Slot<JoinTable>();
  private areSievesDown = false;
  /** What is left of the condition once the first keys are known to be equal. */
  private readonly afterFirstKey = afterFirstKey(this.node.condition);
  private readonly left = this.inputs[0].operator as Partition;
  private readonly right = this.inputs[1].operator as Partition;

  /** Once the right side is filled. */
  private get isEmpty(): boolean {
    return (this.node.type === 'inner' || this.node.type === 'semi') && this.right.slices.slices.length === 0;
  }

  /** Whether one match settles a probe row. */
  private get testsExistence(): boolean {
    const { type } = this.node;
    return type === 'semi' || type === 'anti' || type === 'mark';
  }

  private get reversed(): boolean {
    return this.state.phase === 'unmatched';
  }

  override prepare(): Pause | undefined {
    const pause = this.right.fill();
    if (pause || this.isEmpty) return pause;
    return this.node.type === 'full' || this.right.slices.slices.length > 1 ? this.left.fill() : this.left.prepare();
  }

  override morsels(): readonly number[] {
    if (this.isEmpty) return [];
    return this.node.type === 'full' ? [...this.left.morsels(), ...this.right.morsels()] : this.left.morsels();
  }

  override restrict(first: number, end: number): void {
    const leftCount = this.left.morsels().length;
    this.left.restrict(Math.min(first, leftCount), Math.min(end, leftCount));
    this.right.restrict(Math.max(first - leftCount, 0), Math.max(end - leftCount, 0));
  }

  override progress(): number {
    return 0.2 * this.right.progress() + 0.8 * this.left.progress();
  }

  next(): Step {
    const pause = this.prepare();
    if (pause) return pause;
    if (this.isEmpty) return DONE;
    const sifting = this.handDownSieves();
    if (sifting) return sifting;
    const stream = this.inputs[this.reversed ? 1 : 0];
    const step = stream.peek();
    if (step.kind === 'batch') return this.probe(stream, step, this.reversed ? this.left : this.right);
    if (step.kind !== 'done' || this.node.type !== 'full' || this.reversed) return step;
    this.state = { phase: 'unmatched', ...FRESH_ROW };
    return WORKING;
  }

  /** Only a table that has all the right rows can say which left rows match nothing. */
  private handDownSieves(): Blocked | undefined {
    if (this.areSievesDown || this.node.sieves.length === 0 || this.right.slices.slices.length !== 1) return undefined;
    const table = this.table.get(0, () => this.right.table(0));
    if (table instanceof Blocked) return table;
    for (const target of this.node.sieves) {
      let operator: Operator = this.left;
      for (let depth = 0; depth < target.depth; depth++) operator = operator.inputs[0].operator;
      (operator as Filter).addSieve(target, table.sieve(this.right.node.keys[target.key]));
    }
    this.areSievesDown = true;
    return undefined;
  }

  /** Joins as many leading rows of the batch as belong to one table. */
  private probe(stream: Input, batch: Batch, other: Partition): Step {
    const { state } = this;
    const { slices, highs } = other.slices;
    const hashes = hashesOf(batch);
    const slice = lowerBound(highs, hashes[0] + 1) + state.slice;
    const table = this.table.get(slice * 2 + Number(this.reversed), () => other.table(slice));
    if (table instanceof Blocked) return table;
    // A hash with several slices takes its probe rows one at a time through all of them.
    const moreSlices = hashes[0] !== NULL_KEY && slice + 1 < slices.length && highs[slice + 1] === highs[slice];
    const count =
      moreSlices || state.slice > 0 ? 1 : slices.length > 1 ? lowerBound(hashes, highs[slice]) : batch.length;

    if (this.testsExistence) return this.testRows(stream, sliceBatch(batch, 0, count), table, moreSlices);

    const { candidates, matches } = this.match(batch, table, (most) =>
      table.candidates(hashes, count, state.tried, most),
    );
    const finished = moreSlices ? 0 : candidates.finished;
    const pairs = this.node.type === 'inner' ? matches : this.withUnmatched(matches, finished);
    const nextSlice = moreSlices && candidates.finished === 1;
    stream.take(finished);
    this.state = {
      phase: this.reversed ? 'unmatched' : 'probe',
      slice: finished > 0 ? 0 : state.slice + Number(nextSlice),
      tried: candidates.tried,
      matched: (finished === 0 && state.matched) || matches.probeRows.at(-1) === finished,
    };
    if (pairs.probeRows.length === 0) return WORKING;
    const columns = this.node.output.map((position) => this.columnOf(position, batch, table, pairs));
    return batchOf(columns, pairs.probeRows.length);
  }

  /** Most rows are settled by their first candidate, so those are tried first, and the others only where needed. */
  private testRows(stream: Input, batch: Batch, table: JoinTable, moreSlices: boolean): Step {
    const { state } = this;
    const open = hashesOf(batch).slice();
    const found = new Int32Array(batch.length);
    const settle = ({ probeRows }: Pairs) => {
      for (let at = 0; at < probeRows.length; at++) {
        found[probeRows[at]] = 1;
        open[probeRows[at]] = NULL_KEY;
      }
    };
    const first = this.match(batch, table, (most) => table.firstCandidates(open, open.length, most));
    settle(first.matches);
    const count = first.candidates.finished;
    const { candidates, matches } = this.match(batch, table, (most) =>
      table.candidates(open, count, state.tried, most),
    );
    settle(matches);

    const endsWithMatch = candidates.finished < count && found[candidates.finished] === 1;
    const nextSlice = moreSlices && found[0] === 0 && candidates.finished === 1;
    const finished = nextSlice ? 0 : candidates.finished + Number(endsWithMatch);
    stream.take(finished);
    this.state = {
      phase: 'probe',
      slice: finished > 0 ? 0 : state.slice + Number(nextSlice),
      tried: endsWithMatch ? 0 : candidates.tried,
      matched: false,
    };
    const markAt = this.left.node.types.length + this.right.node.types.length;
    const columns = this.node.output.map((position) =>
      position === markAt ? intColumn(found) : batch.columns[position],
    );
    const rows = sliceBatch(batchOf(columns, batch.length), 0, finished);
    const result =
      this.node.type === 'mark' ? rows : gatherBatch(rows, rowsWith(found, finished, this.node.type === 'semi'));
    return result.length > 0 ? result : WORKING;
  }

  /** The next candidates, and those that meet the condition. They stop before a pair that raises an error. */
  private match(
    batch: Batch,
    table: JoinTable,
    find: (most: number) => Candidates,
  ): { candidates: Candidates; matches: Pairs } {
    const condition = table.hashesAreKeys && this.right.hashesByValue ? this.afterFirstKey : this.node.condition;
    for (let most = this.context.batchRows; ;) {
      const candidates = find(most);
      const { length } = candidates.probeRows;
      if (length === 0 || isTrue(condition)) return { candidates, matches: candidates };
      const columns: Column[] = [];
      for (const position of columnsOf([condition]))
        columns[position] = this.columnOf(position, batch, table, candidates);
      const pairs = batchOf(columns, length);
      most = rowsForStep(condition, pairs);
      if (most < length) continue;
      try {
        const kept = selectRows(condition, pairs);
        if (kept.length === length) return { candidates, matches: candidates };
        const matches = {
          probeRows: gatherInts(candidates.probeRows, kept),
          tableRows: gatherInts(candidates.tableRows, kept),
        };
        return { candidates, matches };
      } catch (error) {
        if (!(error instanceof RowError)) throw error;
        if (error.row === 0 && candidates.probeRows[0] === 0) throw error.cause;
        most = error.row;
      }
    }
  }

  /** Adds, each in its place, the finished probe rows that matched nothing. The second probe wants only those. */
  private withUnmatched(matches: Pairs, finished: number): Pairs {
    const probeRows = new Int32Array(matches.probeRows.length + finished);
    const tableRows = new Int32Array(probeRows.length);
    const keepsMatches = Number(!this.reversed);
    let count = 0;
    for (let row = 0, at = 0; row <= finished; row++) {
      const first = at;
      for (; at < matches.probeRows.length && matches.probeRows[at] === row; at++, count += keepsMatches) {
        probeRows[count] = row;
        tableRows[count] = matches.tableRows[at];
      }
      if (at > first || row === finished || (row === 0 && this.state.matched)) continue;
      probeRows[count] = row;
      tableRows[count++] = -1;
    }
    return { probeRows: probeRows.subarray(0, count), tableRows: tableRows.subarray(0, count) };
  }

  /** One of both sides' columns, for some pairs. */
  private columnOf(position: number, probe: Batch, table: JoinTable, pairs: Pairs): Column {
    const leftWidth = this.left.node.types.length;
    const isLeft = position < leftWidth;
    const own = isLeft ? position : position - leftWidth;
    if (isLeft !== this.reversed) {
      const { probeRows } = pairs;
      return isCounting(probeRows)
        ? sliceColumn(probe.columns[own], 0, probeRows.length)
        : gatherColumn(probe.columns[own], probeRows);
    }
    if (this.node.type !== 'left' && this.node.type !== 'full')
      return gatherColumn(table.rows.columns[own], pairs.tableRows);
    return gatherOrNull(table.rows.columns[own], pairs.tableRows, (isLeft ? this.left : this.right).node.types[own]);
  }
}
