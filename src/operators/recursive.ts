import { type NodeId, nodesOf, type PlanNode, type RecursiveNode } from '../plan/physical.js';
import type { Context } from './context.js';
import { type Input, Operator } from './operator.js';
import { Spool } from './spool.js';
import { DONE, type Pause, type Step, WORKING } from './step.js';

interface RecursiveState {
  readonly round: number;
}

/**
 * WITH RECURSIVE. Each round fills a spool, returns its rows, and offers them to the next round as the working table. A
 * round is a copy of the step's plan under new ids, so its spills have names of their own. Hash tables that do not
 * depend on the working table keep their ids, and are built once. Rounds run only as rows are asked for.
 */
export class Recursive extends Operator<RecursiveNode, RecursiveState> {
  private current: RecursiveState = { round: 0 };
  private readonly constantTables = new Set<NodeId>();
  private readonly changing = new Set<NodeId>();

  constructor(
    node: RecursiveNode,
    inputs: readonly Input[],
    context: Context,
    private readonly build: (round: PlanNode) => Input,
  ) {
    super(node, inputs, context);
    const inside = new Set([node.id, ...nodesOf(node.inputs[1]).map(({ id }) => id)]);
    const visit = (part: PlanNode, isTable: boolean): void => {
      if (isTable && !nodesOf(part).some((each) => each.kind === 'SpoolScan' && inside.has(each.spool))) {
        this.constantTables.add(part.id);
        return;
      }
      this.changing.add(part.id);
      part.inputs.forEach((input, at) => visit(input, part.kind === 'HashJoin' && part.type !== 'full' && at === 1));
    };
    visit(node.inputs[1], false);
  }

  get state(): RecursiveState {
    return this.current;
  }

  set state(state: RecursiveState) {
    if (state.round !== this.current.round) {
      this.inputs = [this.inputs[0], this.build(this.inRound(this.node.inputs[1], state.round))];
    }
    this.current = state;
  }

  private spoolOf(round: number): NodeId {
    return round === 0 ? this.node.inputs[0].id : `${this.node.inputs[1].id}.${round}`;
  }

  private inRound(node: PlanNode, round: number): PlanNode {
    if (!this.changing.has(node.id)) return node;
    const copy = { ...node, id: `${node.id}.${round}`, inputs: node.inputs.map((input) => this.inRound(input, round)) };
    if (copy.kind !== 'SpoolScan') return copy;
    if (copy.spool === this.node.id) return { ...copy, spool: this.spoolOf(round - 1) };
    return this.changing.has(copy.spool) ? { ...copy, spool: `${copy.spool}.${round}` } : copy;
  }

  next(): Step {
    const input = this.inputs[Math.min(this.state.round, 1)];
    const step = input.peek();
    if (step.kind === 'batch') input.take(step.length);
    if (step.kind !== 'done') return step;
    if (input.operator.morsels().length === 0) return DONE;
    this.startRound((input.operator as Spool).state.tasks);
    return WORKING;
  }

  private startRound(tasks: number): void {
    const { round } = this.state;
    const ended = this.inputs[1];
    this.state = { round: round + 1 };
    this.carryOver(ended, this.inputs[1]);
    for (const { operator } of this.inputs[1].edges()) {
      if (operator instanceof Spool) operator.offer(this.spoolOf(round), tasks);
    }
    const { spills } = this.context;
    if (round > 0) spills.forget(this.spoolOf(round - 1));
    for (const id of this.changing) if (id !== this.node.inputs[1].id) spills.forget(`${id}.${round}`);
  }

  /** Keeps the finished hash tables, what readers know of outer spools, and the counts of rows. */
  private carryOver(from: Input, to: Input): void {
    const { operator } = from;
    if (this.constantTables.has(operator.node.id)) return to.restore(from.save());
    to.rows = from.rows;
    if (operator instanceof Spool && operator.node.kind === 'SpoolScan' && operator.state.phase === 'output') {
      (to.operator as Spool).offer(operator.node.spool, operator.state.tasks);
    }
    to.operator.inputs.forEach((input, at) => this.carryOver(operator.inputs[at], input));
  }

  override prepare(): Pause | undefined {
    return undefined;
  }

  /** Its size is unknown, so it counts as one task's worth. */
  override morsels(): readonly number[] {
    return [this.context.budgets.taskRows];
  }

  protected override get countsRows(): boolean {
    return true;
  }

  override progress(): number {
    return 1 - 1 / (1 + this.state.round / 10);
  }
}
