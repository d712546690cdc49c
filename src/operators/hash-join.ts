import { conjuncts, type Expression, logical } from '../expressions/expression.js';
import type { JoinNode } from '../plan/physical.js';
import { type Batch, batchOf, gatherColumn, gatherOrNull, sliceBatch } from '../vector/batch.js';
import type { Column } from '../vector/column.js';
import { Filter } from './filter.js';
import type { JoinTable } from './join-table.js';
import { type Input, Operator } from './operator.js';
import { matchPairs, type Pairs, probeColumn, testedRows, withUnmatched } from './pairs.js';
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

const remainders = new WeakMap<Expression, Expression>();

function afterFirstKey(condition: Expression): Expression {
  const rest = remainders.get(condition) ?? logical('and', conjuncts(condition).slice(1));
  remainders.set(condition, rest);
  return rest;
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

    const matches = this.match(batch, table, (most) => table.candidates(hashes, count, state.tried, most));
    const finished = moreSlices ? 0 : matches.finished;
    const pairs =
      this.node.type === 'inner' ? matches : withUnmatched(matches, finished, state.matched, !this.reversed);
    const nextSlice = moreSlices && matches.finished === 1;
    stream.take(finished);
    this.state = {
      phase: this.reversed ? 'unmatched' : 'probe',
      slice: finished > 0 ? 0 : state.slice + Number(nextSlice),
      tried: matches.tried,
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
    settle(first);
    const count = first.finished;
    const matches = this.match(batch, table, (most) => table.candidates(open, count, state.tried, most));
    settle(matches);

    const endsWithMatch = matches.finished < count && found[matches.finished] === 1;
    const nextSlice = moreSlices && found[0] === 0 && matches.finished === 1;
    const finished = nextSlice ? 0 : matches.finished + Number(endsWithMatch);
    stream.take(finished);
    this.state = {
      phase: 'probe',
      slice: finished > 0 ? 0 : state.slice + Number(nextSlice),
      tried: endsWithMatch ? 0 : matches.tried,
      matched: false,
    };
    const result = testedRows(this.node, batch, found, finished);
    return result.length > 0 ? result : WORKING;
  }

  private match(batch: Batch, table: JoinTable, candidates: (most: number) => Pairs): Pairs {
    const condition = table.hashesAreKeys && this.right.hashesByValue ? this.afterFirstKey : this.node.condition;
    return matchPairs(condition, this.context.batchRows, candidates, (position, pairs) =>
      this.columnOf(position, batch, table, pairs),
    );
  }

  /** One of both sides' columns, for some pairs. */
  private columnOf(position: number, probe: Batch, table: JoinTable, pairs: Pairs): Column {
    const leftWidth = this.left.node.types.length;
    const isLeft = position < leftWidth;
    const own = isLeft ? position : position - leftWidth;
    if (isLeft !== this.reversed) return probeColumn(probe.columns[own], pairs);
    if (this.node.type !== 'left' && this.node.type !== 'full')
      return gatherColumn(table.rows.columns[own], pairs.tableRows);
    return gatherOrNull(table.rows.columns[own], pairs.tableRows, (isLeft ? this.left : this.right).node.types[own]);
  }
}
