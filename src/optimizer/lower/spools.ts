import { type Attribute, idsOf, reference } from '../../plan/attribute.js';
import { type LogicalOf, outputOf, type Shared } from '../../plan/logical.js';
import type { PlanNode } from '../../plan/physical.js';
import { inputsOf, workingTables } from '../../plan/traverse.js';
import { branchColumns, isSmall, type Lowered, type Lowerer } from './lowered.js';

interface Reading {
  readonly id: number;
  /** The shared plan's columns that its readers want, in the order in which they asked. */
  readonly positions: number[];
}

function spoolOf(id: number, input: PlanNode): PlanNode {
  return { kind: 'Spool', id, types: input.types, inputs: [input] };
}

/** Lowers shared plans and recursions into spools and their readers. */
export class Spools {
  private readonly readings = new Map<Shared, Reading>();
  /** The node of each recursion that is being lowered, by its working table. */
  private readonly recursions = new Map<number, number>();
  private readonly heights = new Map<Shared, number>();

  constructor(private readonly lowerer: Lowerer) {}

  private scan(spool: number, columns: readonly Attribute[], output: readonly number[]): Lowered {
    const types = columns.map(({ type }) => type);
    return {
      node: { kind: 'SpoolScan', id: this.lowerer.newNodeId(), types, inputs: [], spool, output },
      ids: idsOf(columns),
    };
  }

  shared({ source, columns }: LogicalOf<'shared'>, needed: ReadonlySet<number>): Lowered {
    const reading = this.readings.get(source) ?? { id: this.lowerer.newNodeId(), positions: [] };
    this.readings.set(source, reading);
    const { positions } = reading;
    const wanted = [...columns.keys()].filter((position) => needed.has(columns[position].id));
    positions.push(...wanted.filter((position) => !positions.includes(position)));
    return this.scan(
      reading.id,
      wanted.map((position) => columns[position]),
      wanted.map((position) => positions.indexOf(position)),
    );
  }

  working({ table, columns }: LogicalOf<'working'>): Lowered {
    return this.scan(this.recursions.get(table) as number, columns, [...columns.keys()]);
  }

  recursive({ table, columns, branches }: LogicalOf<'recursive'>): Lowered {
    const { lowerer } = this;
    const id = lowerer.newNodeId();
    this.recursions.set(table, id);
    const inputs = branches.map((branch) => {
      const body = lowerer.computing(branch.plan, branchColumns(branch, columns));
      return spoolOf(lowerer.newNodeId(), this.around(body, table));
    });
    return { node: { kind: 'Recursive', id, types: inputs[0].types, inputs }, ids: idsOf(columns) };
  }

  /** How long a chain of shared plans lies below this one. */
  private heightOf(source: Shared): number {
    const below = (node: Shared['plan']): number =>
      node.kind === 'shared' ? this.heightOf(node.source) + 1 : Math.max(0, ...inputsOf(node).map(below));
    const height = this.heights.get(source) ?? below(source.plan);
    this.heights.set(source, height);
    return height;
  }

  /**
   * Puts a With around `body` for the shared plans that have readers so far: all of them, or those that read a working
   * table. A plan is lowered after all that read it, so that it keeps just the columns that they want.
   */
  around(body: PlanNode, table?: number): PlanNode {
    const spools: PlanNode[] = [];
    for (;;) {
      const waiting = [...this.readings].filter(([{ plan }]) => table === undefined || workingTables(plan).has(table));
      if (waiting.length === 0) break;
      const [source, { id, positions }] = waiting.reduce((a, b) => (this.heightOf(b[0]) > this.heightOf(a[0]) ? b : a));
      this.readings.delete(source);
      const columns = positions.map((position) => reference(outputOf(source.plan)[position]));
      spools.unshift({ ...spoolOf(id, this.lowerer.computing(source.plan, columns)), isSmall: isSmall(source.plan) });
    }
    if (spools.length === 0) return body;
    return { kind: 'With', id: this.lowerer.newNodeId(), types: body.types, inputs: [body, ...spools] };
  }
}
