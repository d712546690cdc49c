import { estimate } from '../optimizer/estimate.js';
import { tableSide } from '../optimizer/indexes/table-side.js';
import type { Lowered } from '../optimizer/lower/lowered.js';
import { type Logical, outputOf } from '../plan/logical.js';
import { type NodeId, nodesOf, type PlanNode } from '../plan/physical.js';
import { workingTables } from '../plan/traverse.js';
import { layoutOf } from '../storage/partitions/layout.js';
import { describeNode, type Description, type Naming, type Properties } from './describe-node.js';
import { identifier, shortened } from './expression-text.js';
import type { Label } from './labels.js';

/** A plan in words. It has the plan's shape, and is stored with a cursor that has yet to run it. */
export interface Outline extends Pick<Description, 'fields' | 'isBreaker'> {
  readonly id: NodeId;
  readonly kind: PlanNode['kind'] | 'Materialized View' | 'Stage';
  readonly title: string;
  readonly properties: Properties;
  readonly estimate?: number;
  /** The left side of a join, whose rows pass straight through unless the right side turns out large. */
  readonly mayStream?: boolean;
  readonly inputs: readonly Outline[];
}

/** The innermost logical node that became a physical one. */
export interface Origin extends Lowered {
  readonly logical: Logical;
}

/** A computed column is named by its expression, and those nest, so their length needs a bound. */
const NAME_LENGTH = 200;
const PROPERTY_LENGTH = 2000;

function bounded(properties: Properties): Properties {
  const entries = Object.entries(properties).flatMap(([key, value]): [string, Properties[string]][] => {
    if (typeof value === 'number') return [[key, value]];
    if (!value?.length) return [];
    const cut = (text: string) => shortened(text, PROPERTY_LENGTH);
    return [[key, typeof value === 'string' ? cut(value) : value.map(cut)]];
  });
  return Object.fromEntries(entries);
}

class Outliner implements Naming {
  private readonly columns = new Map<NodeId, readonly string[]>();
  /** The spools and recursions that have readers. */
  private readonly spoolNames = new Map<NodeId, string>();
  private readonly scanAliases = new Set<string>();
  /** With a single source of rows, its name is left off its columns. */
  private readonly qualifies: boolean;

  constructor(
    root: PlanNode,
    private readonly origins: ReadonlyMap<NodeId, Origin>,
    private readonly labels: ReadonlyMap<number, Label>,
    private readonly verbose: boolean,
  ) {
    const leaves = nodesOf(root).filter(({ inputs }) => inputs.length === 0);
    this.qualifies = verbose || leaves.length > 1 || nodesOf(root).some(({ kind }) => kind === 'IndexJoin');
    const read = new Set(leaves.flatMap((node) => (node.kind === 'SpoolScan' ? [node.spool] : [])));
    for (const id of read) this.spoolNames.set(id, `#${this.spoolNames.size + 1}`);
  }

  private written({ table, name }: Label): string {
    return table !== null && this.qualifies ? `${identifier(table)}.${identifier(name)}` : identifier(name);
  }

  private unusedAlias(wanted: string): string {
    let alias = wanted;
    for (let copy = 1; this.scanAliases.has(alias); copy++) alias = `${wanted}_${copy}`;
    this.scanAliases.add(alias);
    return alias;
  }

  source(node: PlanNode): ReturnType<Naming['source']> {
    const origin = this.origins.get(node.id);
    if (!origin) return { columns: [] };
    const { ids } = origin;
    const joined = origin.logical.kind === 'join' && origin.logical.lookup && tableSide(origin.logical.right);
    const logical = joined ? joined.scan : origin.logical;
    const alias = outputOf(logical)
      .map(({ id }) => this.labels.get(id)?.table ?? undefined)
      .find(Boolean);
    if (logical.kind === 'scan') {
      const table = this.unusedAlias(alias ?? logical.table.name);
      const columns = logical.table.columns.map(({ name }) => this.written({ table, name }));
      const { partitioning } = logical.table;
      const total = partitioning && layoutOf(partitioning).leaves.length;
      return {
        alias: table,
        columns,
        partitions: partitioning && `${logical.pruned?.leaves.length ?? total} of ${total}`,
      };
    }
    const columns: string[] = [];
    ids.forEach((id, at) => {
      const label = this.labels.get(id);
      if (label) columns['output' in origin.node ? origin.node.output[at] : at] = this.written(label);
    });
    return { alias, columns };
  }

  spoolName(id: NodeId): string {
    return this.spoolNames.get(id) ?? '';
  }

  spool(id: NodeId): ReturnType<Naming['spool']> {
    return { name: this.spoolName(id), columns: this.columns.get(id) ?? [] };
  }

  /** Spools come before their readers, and the first round of a recursion stands for its working table. */
  private outlineInputs(node: PlanNode): Outline[] {
    if (node.kind === 'With') {
      const spools = node.inputs.slice(1).map((input) => this.outline(input));
      return [this.outline(node.inputs[0]), ...spools];
    }
    return node.inputs.map((input, at) => {
      const outline = this.outline(input);
      if (node.kind === 'Recursive' && at === 0) this.columns.set(node.id, this.columns.get(input.id) ?? []);
      return node.kind === 'HashJoin' && node.type !== 'full' && at === 0 ? { ...outline, mayStream: true } : outline;
    });
  }

  private estimateOf(node: PlanNode, inputs: readonly Outline[]): number | undefined {
    if ('search' in node && node.search) return node.search.rows;
    const logical = this.origins.get(node.id)?.logical;
    if (!logical) return inputs.at(0)?.estimate;
    // The size assumed for a working table only steers the join order.
    if (workingTables(logical).size > 0) return undefined;
    const top = logical.kind === 'sort' ? logical.top : undefined;
    return Math.round(Math.min(estimate(logical).rows, top ?? Number.MAX_SAFE_INTEGER));
  }

  outline(node: PlanNode): Outline {
    const inputs = this.outlineInputs(node);
    const names = node.inputs.map(({ id }) => this.columns.get(id) ?? []);
    const { title = node.kind, properties, columns, ...rest } = describeNode(node, names, this);
    const output = columns.map((name) => shortened(name, NAME_LENGTH));
    this.columns.set(node.id, output);
    return {
      id: node.id,
      kind: node.kind,
      title,
      ...rest,
      properties: bounded({ ...(this.verbose && { Output: output }), ...properties }),
      estimate: this.estimateOf(node, inputs),
      inputs,
    };
  }
}

export function outlineOf(
  root: PlanNode,
  origins: ReadonlyMap<NodeId, Origin>,
  labels: ReadonlyMap<number, Label>,
  verbose: boolean,
): Outline {
  return new Outliner(root, origins, labels, verbose).outline(root);
}
