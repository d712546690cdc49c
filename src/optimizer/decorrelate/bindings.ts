import {
  call,
  conjuncts,
  equalOrBothNull,
  type Expression,
  literal,
  logical,
  readsAny,
  substitute,
} from '../../expressions/expression.js';
import { isComparison } from '../../functions/comparison.js';
import { STORED_TEXT } from '../../functions/stored-text.js';
import {
  type Attribute,
  attributeOf,
  computed,
  type Computed,
  idsOf,
  reference,
  renumbered,
  unchanged,
} from '../../plan/attribute.js';
import {
  extended,
  fenced,
  filtered,
  isFence,
  joined,
  type Logical,
  type LogicalOf,
  ONE_ROW,
  outputOf,
  projected,
  share,
  type Shared,
} from '../../plan/logical.js';
import { numberedLimit } from '../../plan/numbered-limit.js';
import {
  expressionsOf,
  freeColumns,
  isCorrelated,
  isSorted,
  mapExpressions,
  perNode,
  sourcesOf,
  workingTables,
} from '../../plan/traverse.js';
import { coalesce } from '../../sql/scalars/terms.js';
import { coerce } from '../../sql/typing/coercion.js';
import { ZERO } from '../../types/decimal.js';
import { TYPES } from '../../types/sql-type.js';
import { cannotFail, HAS_LOOKALIKES, split } from '../predicates.js';

/** A subquery's rows for all bindings at once. `bound` are the columns that tell each row's binding. */
interface Applied {
  readonly plan: Logical;
  readonly bound: readonly Attribute[];
}

/** The outer columns that a plan does anything with but compare. */
const shownColumns: (node: Logical) => ReadonlySet<number> = perNode((node) => {
  const shown = (expression: Expression): number[] => {
    if (!('args' in expression)) return expression.kind === 'column' ? [expression.column] : [];
    const compares = expression.kind === 'is null' || (expression.kind === 'call' && isComparison(expression.name));
    return expression.args.flatMap((arg) => (compares && arg.kind === 'column' ? [] : shown(arg)));
  };
  const all = [
    ...expressionsOf(node).flatMap(shown),
    ...sourcesOf(node).flatMap((source) => [...shownColumns(source)]),
  ];
  return new Set(all.filter((id) => freeColumns(node).has(id)));
});

function identical(a: readonly Expression[], b: readonly Attribute[]): Expression[] {
  const stored = (value: Expression) => {
    const { key, incomparable } = TYPES[value.type];
    if (key ?? incomparable ?? value.type === 'unknown') return call(STORED_TEXT, value);
    return value.type === 'varchar' ? coerce(value, 'text') : value;
  };
  return a.map((value, at) => {
    const [x, y] = [stored(value), stored(reference(b[at]))];
    return equalOrBothNull(call('=', x, y), x, y);
  });
}

/** The distinct values that some outer rows give a subquery, and the subquery rewritten to run for all of them. */
export class Bindings {
  private readonly outer: ReadonlySet<number>;
  /** Over the outer rows: first the columns that the subquery reads, then what else tells bindings apart. */
  private readonly values: readonly Expression[];
  private readonly distinct: LogicalOf<'shared'>;
  private readonly sources = new Map<Shared, Shared>();
  /** The recursions whose working tables now have the binding too. */
  private readonly tables = new Set<number>();

  /** `apart` are further columns that tell bindings apart. */
  constructor(rows: Logical, subquery: Logical, apart: readonly Attribute[]) {
    const columns = new Map(outputOf(rows).map((column) => [column.id, column]));
    const read = [...columns.values()].filter(({ id }) => freeColumns(subquery).has(id));
    const shown = read.filter(({ id, type }) => HAS_LOOKALIKES.includes(type) && shownColumns(subquery).has(id));
    this.outer = new Set(idsOf(read));
    this.values = [
      ...[...read, ...apart].map(reference),
      ...shown.map((column) => call(STORED_TEXT, reference(column))),
    ];
    this.distinct = share({ kind: 'aggregate', input: rows, keys: this.values.map(computed), aggregates: [] });
  }

  /** The condition that joins outer rows to the rows of their binding. */
  match(bound: readonly Attribute[]): Expression[] {
    return identical(this.values, bound);
  }

  private newColumns(): Attribute[] {
    return this.distinct.columns.map(renumbered);
  }

  private all(): Applied {
    const bound = this.newColumns();
    return { plan: { ...this.distinct, columns: bound }, bound };
  }

  private depends(node: Logical): boolean {
    return isCorrelated(node, this.outer) || [...workingTables(node)].some((table) => this.tables.has(table));
  }

  /** The node with its own expressions reading `bound` in place of the outer columns. */
  private reading<Node extends Logical>(node: Node, bound: readonly Attribute[]): Node {
    const values = new Map([...this.outer].map((id, at) => [id, reference(bound[at])]));
    return mapExpressions(node, (expression) => substitute(expression, values)) as Node;
  }

  applyTo(node: Logical): Applied {
    // A join above a sort could lose its order.
    if (!this.depends(node) && !isSorted(node)) {
      const { plan, bound } = this.all();
      return { plan: node === ONE_ROW ? plan : joined('inner', node, plan), bound };
    }
    switch (node.kind) {
      case 'filter':
        return this.filter(node);
      case 'sort':
      case 'expand':
      case 'project':
      case 'window': {
        const { plan: input, bound } = this.applyTo(node.input);
        const plan = this.reading({ ...node, input }, bound);
        if (plan.kind === 'project')
          return { plan: { ...plan, columns: [...plan.columns, ...bound.map(unchanged)] }, bound };
        return {
          plan: plan.kind === 'window' ? { ...plan, partition: [...idsOf(bound), ...plan.partition] } : plan,
          bound,
        };
      }
      case 'limit':
        return this.limit(node);
      case 'aggregate':
        return this.aggregate(node);
      case 'join':
        return this.join(node);
      case 'append':
      case 'recursive': {
        if (node.kind === 'recursive') this.tables.add(node.table);
        const bound = this.newColumns();
        const branches = node.branches.map(({ plan, ids }) => {
          const branch = this.applyTo(plan);
          return { plan: branch.plan, ids: [...ids, ...idsOf(branch.bound)] };
        });
        return { plan: { ...node, branches, columns: [...node.columns, ...bound] }, bound };
      }
      case 'shared':
      case 'working': {
        const bound = this.newColumns();
        const columns = [...node.columns, ...bound];
        return {
          plan: node.kind === 'shared' ? { ...node, columns, source: this.source(node.source) } : { ...node, columns },
          bound,
        };
      }
      default:
        throw new Error(`a ${node.kind} cannot read an outer row`);
    }
  }

  private source(original: Shared): Shared {
    let source = this.sources.get(original);
    if (!source) {
      const { plan, bound } = this.applyTo(original.plan);
      source = { ...original, plan: projected(plan, [...outputOf(original.plan), ...bound].map(unchanged)) };
      this.sources.set(original, source);
    }
    return source;
  }

  /** A test of the subquery's own rows that can fail waits for the tests that choose the rows of a binding. */
  private filter({ input, predicate }: LogicalOf<'filter'>): Applied {
    const { plan, bound } = this.applyTo(input);
    const readsOuter = (part: Expression) => readsAny(part, this.outer);
    const parts = conjuncts(predicate);
    const first = parts.findIndex(readsOuter);
    const waiting =
      first < 0 ? -1 : parts.findIndex((part, at) => at > first && !readsOuter(part) && !cannotFail(part));
    const [late, early] = split(parts, (part) => waiting >= 0 && parts.indexOf(part) >= waiting && !cannotFail(part));
    const chosen = this.reading(filtered(plan, early), bound);
    return { plan: late.length > 0 ? this.reading(filtered(fenced(chosen), late), bound) : chosen, bound };
  }

  private limit(node: LogicalOf<'limit'>): Applied {
    const { input } = node;
    if (isFence(node)) {
      const { plan, bound } = this.applyTo(input);
      return { plan: fenced(plan), bound };
    }
    const { plan, bound } = this.applyTo(input.kind === 'sort' ? input.input : input);
    const order = input.kind === 'sort' ? input.keys : [];
    return { plan: numberedLimit(node, { input: plan, partition: idsOf(bound), order }), bound };
  }

  /** An aggregate with no keys has a row even for a binding with no input. Its counts are then 0, and the rest NULL. */
  private aggregate(node: LogicalOf<'aggregate'>): Applied {
    const { plan: input, bound } = this.applyTo(node.input);
    const own = this.reading({ ...node, input }, bound);
    const groups = { ...own, keys: [...own.keys, ...bound.map(unchanged)] };
    if (node.keys.length > 0) return { plan: groups, bound };
    const all = this.all();
    const aggregates = groups.aggregates.map((each) => (each.kind === 'count' ? renumbered(each) : each));
    const counts = node.aggregates.flatMap(({ id, kind }, at): Computed[] =>
      kind === 'count' ? [{ id, expression: coalesce(reference(aggregates[at]), literal(ZERO, 'bigint')) }] : [],
    );
    const condition = logical('and', identical(all.bound.map(reference), bound));
    return { plan: extended(joined('left', all.plan, { ...groups, aggregates }, condition), counts), bound: all.bound };
  }

  private join(node: LogicalOf<'join'>): Applied {
    if (node.type !== 'full' && !this.depends(node.right)) {
      const { plan: left, bound } = this.applyTo(node.left);
      return { plan: this.reading({ ...node, left }, bound), bound };
    }
    const right = this.applyTo(node.right);
    if (node.type === 'inner' && !this.depends(node.left)) {
      return { plan: this.reading({ ...node, right: right.plan }, right.bound), bound: right.bound };
    }
    const left = this.applyTo(node.left);
    const condition = logical('and', [
      ...identical(left.bound.map(reference), right.bound),
      ...conjuncts(node.condition),
    ]);
    const plan = this.reading({ ...node, left: left.plan, right: right.plan, condition }, left.bound);
    if (node.type !== 'full') return { plan, bound: left.bound };
    const either = left.bound.map((column, at) => computed(coalesce(reference(column), reference(right.bound[at]))));
    return { plan: extended(plan, either), bound: either.map(attributeOf) };
  }
}
