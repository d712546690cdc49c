import { type NodeId, nodesOf, type PartitionwiseNode, type PlanNode, type ScanNode } from '../plan/physical.js';
import { leavesOfScan } from '../plan/pruning/scan-leaves.js';
import { type Share, sharesOf } from '../plan/pruning/shares.js';
import { requireTable } from '../storage/snapshot.js';
import type { Context } from './context.js';
import { groupMorsels } from './morsels.js';
import { type Input, Operator } from './operator.js';
import type { Partition } from './partition.js';
import { DONE, type Pause, type Step, WORKING } from './step.js';

interface PartitionwiseState {
  readonly group: number;
  /** Whether the input is that group's copy of the subplan. */
  readonly isBegun?: true;
  /** In a task, the group to stop before. */
  readonly end?: number;
  /** Spilled by earlier groups. */
  readonly bytes?: number;
}

interface Group {
  readonly shares: readonly Share[];
  readonly rows: number;
}

/** A node belongs to one snapshot, so its groups are worked out once. */
const groupsByNode = new WeakMap<PartitionwiseNode, readonly Group[]>();

function isDivided(node: PlanNode): node is ScanNode & Required<Pick<ScanNode, 'cut'>> {
  return node.kind === 'Scan' && node.cut !== undefined;
}

/**
 * Runs its subplan on one group of partitions after another. Each group has a copy of the subplan under new ids, so its
 * spills have names of their own. Hash tables of what is not divided keep their ids, and are built once, beforehand. The
 * groups are its morsels: a breaker or export above runs several at once, and otherwise each spreads its own tasks.
 */
export class Partitionwise extends Operator<PartitionwiseNode, PartitionwiseState> {
  private current: PartitionwiseState = { group: 0 };
  private readonly scans = nodesOf(this.node).filter(isDivided);
  /** The nodes that each group has a copy of. The other inputs of those are the common hash tables. */
  private readonly copied = new Set<NodeId>();

  constructor(
    node: PartitionwiseNode,
    inputs: readonly Input[],
    context: Context,
    private readonly build: (group: PlanNode) => Input,
  ) {
    super(node, inputs, context);
    const visit = (part: PlanNode): boolean => {
      const isCopied = part.inputs.map(visit).includes(true) || isDivided(part);
      if (isCopied) this.copied.add(part.id);
      return isCopied;
    };
    visit(node.inputs[0]);
  }

  get state(): PartitionwiseState {
    return this.current;
  }

  set state(state: PartitionwiseState) {
    const { group, isBegun } = state;
    if (isBegun !== this.current.isBegun || (isBegun && group !== this.current.group)) {
      const [subplan] = this.node.inputs;
      this.inputs = [this.build(isBegun ? this.inGroup(subplan, group) : subplan)];
    }
    this.current = state;
  }

  private get groups(): readonly Group[] {
    let groups = groupsByNode.get(this.node);
    if (groups) return groups;
    const { snapshot, budgets } = this.context;
    const shares = sharesOf(
      this.scans.map((scan) => ({
        table: requireTable(snapshot, scan.table),
        leaves: leavesOfScan(scan, snapshot) ?? [],
        cut: scan.cut,
      })),
    );
    const sizes = shares.map(({ rows }) => rows);
    groups = groupMorsels(sizes, this.node.groupRows, budgets.threads, budgets.taskRows / 16).map(
      ({ morsels, rows }) => ({ shares: shares.slice(...morsels), rows }),
    );
    groupsByNode.set(this.node, groups);
    return groups;
  }

  private inGroup(node: PlanNode, group: number): PlanNode {
    if (!this.copied.has(node.id)) return node;
    const id = `${node.id}.${group}`;
    if (!isDivided(node)) return { ...node, id, inputs: node.inputs.map((input) => this.inGroup(input, group)) };
    const at = this.scans.indexOf(node);
    const leaves = this.groups[group].shares.flatMap((share) => share.leaves[at]).sort((a, b) => a - b);
    return { ...node, id, within: { leaves, groups: this.groups.length } };
  }

  /** The inputs that fill the common hash tables. */
  private commonTables(node = this.node.inputs[0], edge = this.inputs[0]): Input[] {
    if (!this.copied.has(node.id)) return [edge];
    return node.inputs.flatMap((input, at) => this.commonTables(input, edge.operator.inputs[at]));
  }

  /** A group's own breakers run only as rows are asked for. */
  override prepare(): Pause | undefined {
    if (this.state.isBegun || this.groups.length === 0) return undefined;
    for (const { operator } of this.commonTables()) {
      const pause = (operator as Partition).fill();
      if (pause) return pause;
    }
    return undefined;
  }

  next(): Step {
    const { group, isBegun, end = this.groups.length } = this.state;
    if (!isBegun) return group >= end ? DONE : (this.prepare() ?? this.begin(group));
    const step = this.inputs[0].peek();
    if (step.kind === 'batch') this.inputs[0].take(step.length);
    return step.kind === 'done' && group + 1 < end ? this.begin(group + 1) : step;
  }

  /** Keeps the common hash tables and the counts of rows. */
  private begin(group: number): Pause {
    const { spilledBytes, state } = this;
    const counts = this.inputs[0].edges().map(({ rows }) => rows);
    const tables = this.commonTables().map((edge) => edge.save());
    this.state = { ...state, group, isBegun: true };
    this.commonTables().forEach((edge, at) => edge.restore(tables[at]));
    this.inputs[0].edges().forEach((edge, at) => (edge.rows = counts[at]));
    this.state = { ...this.state, bytes: spilledBytes - super.spilledBytes };
    if (state.isBegun) for (const id of this.copied) this.context.spills.forget(`${id}.${state.group}`);
    return WORKING;
  }

  override morsels(): readonly number[] {
    return this.groups.map(({ rows }) => rows);
  }

  override restrict(first: number, end: number): void {
    this.state = { group: first, end };
  }

  override progress(): number {
    const { group, isBegun } = this.state;
    return isBegun ? (group + this.inputs[0].operator.progress()) / this.groups.length : 0;
  }

  override get spilledBytes(): number {
    return (this.state.bytes ?? 0) + super.spilledBytes;
  }
}
