import {
  columnRef,
  columnsOf,
  conjuncts,
  type Expression,
  expressionKey,
  logical,
  rewrite,
} from '../expressions/expression.js';
import { type Logical, type LogicalOf, outputIds, outputOf, type Query } from '../plan/logical.js';
import type { Bound, PlanNode } from '../plan/physical.js';
import { joinKey } from './join-keys.js';
import { scanBounds } from './scan-bounds.js';

/** A physical node, and the logical id of each of its columns. */
interface Lowered {
  readonly node: PlanNode;
  readonly ids: readonly number[];
}

function byPosition(expression: Expression, ids: readonly number[]): Expression {
  return rewrite(expression, (part) =>
    part.kind === 'column' ? columnRef(ids.indexOf(part.column), part.type) : undefined,
  );
}

function references(node: Logical, ids: ReadonlySet<number>): Expression[] {
  return outputOf(node).flatMap(({ id, type }) => (ids.has(id) ? [columnRef(id, type)] : []));
}

/** A list of expressions without repeats. */
class ExpressionList {
  readonly items: Expression[] = [];
  private readonly positions = new Map<string, number>();

  positionOf(expression: Expression): number {
    const key = expressionKey(expression);
    const position = this.positions.get(key) ?? this.items.push(expression) - 1;
    this.positions.set(key, position);
    return position;
  }
}

/** The same node returning only some of its columns, if it can do so by itself. */
function picking(node: PlanNode, positions: readonly number[]): PlanNode | undefined {
  const pick = <T>(items: readonly T[]) => positions.map((position) => items[position]);
  if (positions.length === node.types.length && positions.every((position, at) => position === at)) return node;
  const types = pick(node.types);
  if ('output' in node) return { ...node, types, output: pick(node.output) };
  if (node.kind === 'Scan') return { ...node, types, columns: pick(node.columns) };
  return node.kind === 'Project' ? { ...node, types, expressions: pick(node.expressions) } : undefined;
}

/** Turns ids into positions, and on the way down drops every column that nothing above needs. */
class Lowering {
  private nodes = 0;

  /** A node whose columns are exactly `expressions`. */
  computing(input: Logical, expressions: readonly Expression[]): PlanNode {
    const { node, ids } = this.lower(input, columnsOf(expressions));
    const positioned = expressions.map((expression) => byPosition(expression, ids));
    const positions = positioned.flatMap((expression) => (expression.kind === 'column' ? [expression.column] : []));
    const types = expressions.map(({ type }) => type);
    const picked = positions.length === expressions.length ? picking(node, positions) : undefined;
    return picked ?? { kind: 'Project', id: ++this.nodes, types, inputs: [node], expressions: positioned };
  }

  /** The result has the `needed` columns, and others only if dropping them would take another node. */
  private lower(node: Logical, needed: ReadonlySet<number>): Lowered {
    const whole = this.lowerWhole(node, needed);
    const positions = [...whole.ids.keys()].filter((position) => needed.has(whole.ids[position]));
    const picked = picking(whole.node, positions);
    return picked ? { node: picked, ids: positions.map((position) => whole.ids[position]) } : whole;
  }

  private lowerWhole(node: Logical, needed: ReadonlySet<number>): Lowered {
    switch (node.kind) {
      case 'scan':
        return this.scan(node, needed, []);
      case 'values': {
        const types = node.columns.map(({ type }) => type);
        return {
          node: { kind: 'Values', id: ++this.nodes, types, inputs: [], rows: node.rows },
          ids: node.columns.map(({ id }) => id),
        };
      }
      case 'filter':
        return this.filter(node, needed);
      case 'project': {
        const columns = node.columns.filter(({ id }) => needed.has(id));
        const expressions = columns.map(({ expression }) => expression);
        return { node: this.computing(node.input, expressions), ids: columns.map(({ id }) => id) };
      }
      case 'limit': {
        // A breaker above, such as a count, would otherwise run the breakers below, and could meet their errors.
        if (node.count === 0) return this.lowerWhole({ kind: 'values', columns: outputOf(node), rows: [] }, needed);
        const { node: input, ids } = this.lower(node.input, needed);
        return {
          node: {
            kind: 'Limit',
            id: ++this.nodes,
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
        return this.join(node, needed);
    }
  }

  private scan({ table, columns }: LogicalOf<'scan'>, needed: ReadonlySet<number>, bounds: readonly Bound[]): Lowered {
    const positions = [...columns.keys()].filter((position) => needed.has(columns[position].id));
    const types = positions.map((position) => columns[position].type);
    return {
      node: { kind: 'Scan', id: ++this.nodes, types, inputs: [], table: table.name, columns: positions, bounds },
      ids: positions.map((position) => columns[position].id),
    };
  }

  private filter({ input, predicate }: LogicalOf<'filter'>, needed: ReadonlySet<number>): Lowered {
    const read = new Set([...needed, ...columnsOf([predicate])]);
    const { node, ids } =
      input.kind === 'scan' ? this.scan(input, read, scanBounds(predicate, input.columns)) : this.lower(input, read);
    const output = [...ids.keys()];
    return {
      node: {
        kind: 'Filter',
        id: ++this.nodes,
        types: node.types,
        inputs: [node],
        predicate: byPosition(predicate, ids),
        output,
      },
      ids,
    };
  }

  private sort({ input, keys, top }: LogicalOf<'sort'>, needed: ReadonlySet<number>): Lowered {
    const read = new Set([...needed, ...keys.map(({ id }) => id)]);
    const ids = [...outputIds(input)].filter((id) => read.has(id));
    const node = this.computing(input, references(input, read));
    const sortKeys = keys.map(({ id, ...direction }) => ({ column: ids.indexOf(id), ...direction }));
    const sort = { id: ++this.nodes, types: node.types, inputs: [node], keys: sortKeys, output: [...ids.keys()] };
    return { node: top === undefined ? { kind: 'Sort', ...sort } : { kind: 'TopK', ...sort, top }, ids };
  }

  private aggregate({ input, keys, aggregates: all }: LogicalOf<'aggregate'>, needed: ReadonlySet<number>): Lowered {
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
    return {
      node: { kind, id: ++this.nodes, types, inputs, keyCount: keys.length, aggregates },
      ids: [...keys, ...calls].map(({ id }) => id),
    };
  }

  private join(join: LogicalOf<'join'>, needed: ReadonlySet<number>): Lowered {
    const sides = [join.left, join.right];
    const [leftIds, rightIds] = sides.map(outputIds);
    const predicates = conjuncts(join.condition);
    const pairs = predicates.map((predicate) => joinKey(predicate, leftIds, rightIds));
    const residual = predicates.filter((_, at) => !pairs[at]);
    const read = new Set([...needed, ...columnsOf(residual)]);

    const partitions = sides.map((side, at) => {
      const columns = new ExpressionList();
      references(side, read).forEach((column) => columns.positionOf(column));
      const keys = pairs.flatMap((pair) => (pair ? [columns.positionOf(pair[at])] : []));
      const input = this.computing(side, columns.items);
      const preserved = join.type === 'full' || (join.type === 'left' && at === 0);
      const node: PlanNode = {
        kind: 'Partition',
        id: ++this.nodes,
        types: [...input.types, 'integer'],
        inputs: [input],
        keys,
        preserved,
      };
      return {
        node,
        keys,
        ids: [...columns.items.map((column) => (column.kind === 'column' ? column.column : -1)), -1],
      };
    });

    const [left, right] = partitions;
    const ids = [...left.ids, ...right.ids];
    const types = [...left.node.types, ...right.node.types];
    const equalities = left.keys.map((key, at): Expression => {
      const args = [key, left.ids.length + right.keys[at]].map((position) => columnRef(position, types[position]));
      return { kind: 'call', type: 'boolean', name: '=', args };
    });
    const condition = logical('and', [...equalities, ...residual.map((predicate) => byPosition(predicate, ids))]);
    const inputs = [left.node, right.node];
    return {
      node: { kind: 'HashJoin', id: ++this.nodes, types, inputs, type: join.type, condition, output: [...ids.keys()] },
      ids,
    };
  }
}

export function lower({ plan, columns }: Query): PlanNode {
  return new Lowering().computing(
    plan,
    columns.map(({ id, type }) => columnRef(id, type)),
  );
}
