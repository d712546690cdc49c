import type { JoinType } from '../plan/logical.js';
import type { PlanNode } from '../plan/physical.js';
import { type Batch, batchOf } from '../vector/batch.js';
import type { Column } from '../vector/column.js';
import { Operator } from './operator.js';
import { type Pairs, testedRows, withUnmatched } from './pairs.js';
import { type Step, WORKING } from './step.js';

interface StreamedJoinState {
  /** How far the next left row has got among its candidates, and whether any matched. */
  readonly tried: number;
  readonly matched: boolean;
}

type StreamedJoinNode = Extract<PlanNode, { type: JoinType; output: readonly number[] }>;

/** A join that finds the candidates of each left row by itself, and so keeps the left's order and morsels. */
export abstract class StreamedJoin<Node extends StreamedJoinNode> extends Operator<Node, StreamedJoinState> {
  state: StreamedJoinState = { tried: 0, matched: false };

  /** Whether it returns pairs, and does not only test for them. */
  protected get joins(): boolean {
    return this.node.type === 'inner' || this.node.type === 'left';
  }

  /** Moves past some matches of the left rows, and gives what they yield. */
  protected pass(left: Batch, matches: Pairs, columnOf: (position: number, pairs: Pairs) => Column): Step {
    const { finished, tried } = matches;
    if (!this.joins) {
      const found = new Int32Array(finished + 1);
      for (let at = 0; at < matches.probeRows.length; at++) found[matches.probeRows[at]] = 1;
      // One match settles a left row.
      return found[finished] === 1
        ? this.passTested(left, found, finished + 1)
        : this.passTested(left, found, finished, tried);
    }
    const { matched } = this.state;
    const pairs = this.node.type === 'left' ? withUnmatched(matches, finished, matched) : matches;
    this.inputs[0].take(finished);
    this.state = { tried, matched: (finished === 0 && matched) || matches.probeRows.at(-1) === finished };
    if (pairs.probeRows.length === 0) return WORKING;
    return batchOf(
      this.node.output.map((position) => columnOf(position, pairs)),
      pairs.probeRows.length,
    );
  }

  protected passTested(left: Batch, found: Int32Array, finished: number, tried = 0): Step {
    this.inputs[0].take(finished);
    this.state = { tried, matched: false };
    const rows = testedRows(this.node, left, found, finished);
    return rows.length > 0 ? rows : WORKING;
  }
}
