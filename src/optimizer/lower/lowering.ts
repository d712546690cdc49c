import { columnsOf, conjuncts, type Expression, logical } from '../../expressions/expression.js';
import { idsOf, reference } from '../../plan/attribute.js';
import { type Logical, type LogicalOf, outputIds, outputOf, type Query } from '../../plan/logical.js';
import type { PlanNode } from '../../plan/physical.js';
import type { Bound } from '../../plan/pruning/bounds.js';
import { planTooLarge } from '../../plan/traverse.js';
import { sortKeysOf } from '../../plan/window.js';
import { LIMITS } from '../../types/limits.js';
import { scanBounds } from '../scan-bounds.js';
import { lowerIndexJoin } from './lower-indexed.js';
import { lowerJoin } from './lower-join.js';
import { alignedOn, lowerMergeJoin } from './lower-ordered.js';
import { lowerWindow } from './lower-window.js';
import {
  branchColumns,
  byPosition,
  ExpressionList,
  type Lowered,
  type Lowerer,
  type Observer,
  references,
  segmentChoice,
} from './lowered.js';
import { Spools } from './spools.js';

/** The same node returning only some of its columns, if it can do so by itself. */
function picking(node: PlanNode, positions: readonly number[]): PlanNode | undefined {
  const pick = <T>(items: readonly T[]) => positions.map((position) => items[position]);
  if (positions.length === node.types.length && positions.every((position, at) => position === at)) return node;
  const types = pick(node.types);
  if ('output' in node) return { ...node, types, output: pick(node.output) };
  if (node.kind === 'Scan' || node.kind === 'IndexScan') return { ...node, types, columns: pick(node.columns) };
  return node.kind === 'Project' ? { ...node, types, expressions: pick(node.expressions) } : undefined;
}

/** Turns ids into positions, and on the way down drops every column that nothing above needs. */
class Lowering implements Lowerer {
  readonly spools = new Spools(this);
  private nodes = 0;

  constructor(readonly observe?: Observer) {}

  newNodeId(): number {
    if (this.nodes >= LIMITS.planNodes) throw planTooLarge();
    return ++this.nodes;
  }

  computing(input: Logical, expressions: readonly Expression[]): PlanNode {
    const { node, ids } = this.lower(input, columnsOf(expressions));
    const positioned = expressions.map((expression) => byPosition(expression, ids));
    const positions = positioned.flatMap((expression) => (expression.kind === 'column' ? [expression.column] : []));
    const types = expressions.map(({ type }) => type);
    const picked = positions.length === expressions.length ? picking(node, positions) : undefined;
    return picked ?? { kind: 'Project', id: this.newNodeId(), types, inputs: [node], expressions: positioned };
  }

  lower(node: Logical, needed: ReadonlySet<number>): Lowered {
    const whole = this.lowerWhole(node, needed);
    this.observe?.(node, whole);
    const positions = [...whole.ids.keys()].filter((position) => needed.has(whole.ids[position]));
    const picked = picking(whole.node, positions);
    const result = picked ? { node: picked, ids: positions.map((position) => whole.ids[position]) } : whole;
    if (!('groupRows' in node) || !node.groupRows) return result;
    const { types } = result.node;
    const { groupRows } = node;
    return {
      ...result,
      node: { kind: 'Partitionwise', id: this.newNodeId(), types, inputs: [result.node], groupRows },
    };
  }

  private lowerWhole(node: Logical, needed: ReadonlySet<number>): Lowered {
    switch (node.kind) {
      case 'scan':
        return this.scan(node, needed, []);
      case 'values': {
        const types = node.columns.map(({ type }) => type);
        return {
          node: { kind: 'Values', id: this.newNodeId(), types, inputs: [], rows: node.rows },
          ids: idsOf(node.columns),
        };
      }
      case 'filter':
        return this.filter(node, needed);
      case 'project': {
        const columns = node.columns.filter(({ id }) => needed.has(id));
        const expressions = columns.map(({ expression }) => expression);
        return { node: this.computing(node.input, expressions), ids: idsOf(columns) };
      }
      case 'limit': {
        // A breaker above, such as a count, would otherwise run the breakers below, and could meet their errors.
        if (node.count === 0) return this.lowerWhole({ kind: 'values', columns: outputOf(node), rows: [] }, needed);
        const { node: input, ids } = this.lower(node.input, needed);
        return {
          node: {
            kind: 'Limit',
            id: this.newNodeId(),
            types: input.types,
            inputs: [input],
            offset: node.offset,
            count: node.count,
          },
          ids,
        };
      }
      case 'sort':
        return this.sort(node, needed);
      case 'aggregate':
        return this.aggregate(node, needed);
      case 'join':
        if (node.lookup) return lowerIndexJoin(this, node, node.lookup, needed);
        return node.merges ? lowerMergeJoin(this, node, node.merges, needed) : lowerJoin(this, node, needed);
      case 'window':
        if (node.mustSort && !node.calls.some(({ id }) => needed.has(id)))
          return this.sort({ kind: 'sort', input: node.input, keys: sortKeysOf(node) }, needed);
        return lowerWindow(this, node, needed);
      case 'expand':
        return this.expand(node, needed);
      case 'append':
        return this.append(node, needed);
      case 'shared':
        return this.spools.shared(node, needed);
      case 'working':
        return this.spools.working(node);
      case 'recursive':
        return this.spools.recursive(node);
      case 'apply':
        throw new Error('a subquery was not decorrelated');
    }
  }

  private scan(scan: LogicalOf<'scan'>, needed: ReadonlySet<number>, bounds: readonly Bound[]): Lowered {
    const { columns, backward, access, cut } = scan;
    const positions = [...columns.keys()].filter((position) => needed.has(columns[position].id));
    const types = positions.map((position) => columns[position].type);
    const node = {
      id: this.newNodeId(),
      types,
      inputs: [],
      ...segmentChoice(scan, bounds),
      columns: positions,
      ...(cut && { cut }),
      ...(backward && { backward }),
    };
    return {
      node:
        access?.wanted === undefined
          ? { kind: 'Scan', ...node, ...(access && { search: access.search }) }
          : { kind: 'IndexScan', ...node, search: access.search, wanted: access.wanted },
      ids: positions.map((position) => columns[position].id),
    };
  }

  private filter({ input, predicate: whole }: LogicalOf<'filter'>, needed: ReadonlySet<number>): Lowered {
    const access = input.kind === 'scan' ? input.access : undefined;
    const rest = access && conjuncts(whole).filter((part) => !access.served.includes(part));
    const predicate = rest ? logical('and', rest) : whole;
    const read = new Set([...needed, ...columnsOf([predicate])]);
    const { node, ids } =
      input.kind === 'scan' ? this.scan(input, read, scanBounds(predicate, input.columns)) : this.lower(input, read);
    this.observe?.(input, { node, ids });
    if (rest?.length === 0) return { node, ids };
    const output = [...ids.keys()];
    return {
      node: {
        kind: 'Filter',
        id: this.newNodeId(),
        types: node.types,
        inputs: [node],
        predicate: byPosition(predicate, ids),
        output,
      },
      ids,
    };
  }

  private sort({ input, keys, top }: LogicalOf<'sort'>, needed: ReadonlySet<number>): Lowered {
    const read = new Set([...needed, ...idsOf(keys)]);
    const ids = [...outputIds(input)].filter((id) => read.has(id));
    const node = this.computing(input, references(input, read));
    const sortKeys = keys.map(({ id, ...direction }) => ({ column: ids.indexOf(id), ...direction }));
    const sort = { id: this.newNodeId(), types: node.types, inputs: [node], keys: sortKeys, output: [...ids.keys()] };
    return { node: top === undefined ? { kind: 'Sort', ...sort } : { kind: 'TopK', ...sort, top }, ids };
  }

  private aggregate(aggregate: LogicalOf<'aggregate'>, needed: ReadonlySet<number>): Lowered {
    const { input, keys, aggregates: all, streams } = aggregate;
    const calls = all.filter(({ id }) => needed.has(id));
    const args = new ExpressionList();
    const aggregates = calls.map(({ kind, argument }) => ({
      kind,
      column: argument && keys.length + args.positionOf(argument),
    }));
    const keyExpressions = keys.map(({ expression }) => expression);
    const inputs = [this.computing(input, [...keyExpressions, ...args.items])];
    const types = [...keyExpressions, ...calls].map(({ type }) => type);
    const kind = calls.length === 0 && keys.length > 0 ? 'Distinct' : 'Aggregate';
    const node = { id: this.newNodeId(), types, inputs, keyCount: keys.length, aggregates };
    return {
      node: streams
        ? {
            kind: 'StreamAggregate',
            ...node,
            inputs: [alignedOn(inputs[0], streams.column)],
            ascendingKey: streams.key,
          }
        : { kind, ...node },
      ids: idsOf([...keys, ...calls]),
    };
  }

  private expand(expand: LogicalOf<'expand'>, needed: ReadonlySet<number>): Lowered {
    const columns = new ExpressionList(references(expand.input, needed));
    const calls = expand.calls.map(({ name, args }) => ({ name, args: args.map((arg) => columns.positionOf(arg)) }));
    const input = this.computing(expand.input, columns.items);
    const made = outputOf(expand).slice(outputOf(expand.input).length);
    const types = [...input.types, ...made.map(({ type }) => type)];
    return {
      node: { kind: 'Expand', id: this.newNodeId(), types, inputs: [input], calls, output: [...types.keys()] },
      ids: [...columns.ids, ...idsOf(made)],
    };
  }

  private append({ columns, branches }: LogicalOf<'append'>, needed: ReadonlySet<number>): Lowered {
    const wanted = <T>(items: readonly T[]) => items.filter((_, at) => needed.has(columns[at].id));
    const inputs = branches.map((branch) => this.computing(branch.plan, wanted(branchColumns(branch, columns))));
    return {
      node: { kind: 'Append', id: this.newNodeId(), types: inputs[0].types, inputs },
      ids: idsOf(wanted(columns)),
    };
  }
}

export function lower({ plan, columns }: Query, observe?: Observer): PlanNode {
  const lowering = new Lowering(observe);
  return lowering.spools.around(lowering.computing(plan, columns.map(reference)));
}
