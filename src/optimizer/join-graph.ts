import {
  call,
  type ColumnRef,
  conjuncts,
  type Expression,
  isVolatile,
  readsOnly,
  substitute,
} from '../expressions/expression.js';
import { idsOf } from '../plan/attribute.js';
import { type Logical, type LogicalOf, outputOf } from '../plan/logical.js';
import { perNode } from '../plan/traverse.js';

/** An input of a group of joins. One with `through` joins only by that, to rows that have all the columns it reads. */
export interface JoinInput {
  readonly plan: Logical;
  readonly through?: Omit<LogicalOf<'join'>, 'left' | 'right'>;
}

/** The pairs of a larger class of equal columns would be too many to search. */
const LARGEST_CLASS = 8;

/** A group of joins, with the filters and renamings between them taken out. */
export class JoinGraph {
  readonly inputs: JoinInput[] = [];
  predicates: Expression[] = [];
  /** For an equality among columns that are all equal: those columns. A join needs only one equality of each class. */
  readonly classOf = new Map<Expression, object>();
  /** What the group's columns are in terms of its inputs', where they differ. */
  readonly renamed = new Map<number, Expression>();

  constructor(root: Logical) {
    this.add(root);
    this.completeEqualities();
  }

  /** Columns that are equal to a third are equal to each other, which lets their inputs join first. */
  private completeEqualities(): void {
    const free = new Set(this.inputs.flatMap(({ plan, through }) => (through ? [] : idsOf(outputOf(plan)))));
    const classes = new Map<number, { columns: ColumnRef[]; written: Expression[] }>();
    for (const predicate of this.predicates) {
      const [a, b] = predicate.kind === 'call' && predicate.name === '=' ? predicate.args : [];
      if (
        a?.kind !== 'column' ||
        b?.kind !== 'column' ||
        a.type !== b.type ||
        a.column === b.column ||
        !readsOnly(predicate, free)
      )
        continue;
      const parts = [...new Set([a, b].map((side) => classes.get(side.column) ?? { columns: [side], written: [] }))];
      const merged = {
        columns: parts.flatMap(({ columns }) => columns),
        written: [...parts.flatMap(({ written }) => written), predicate],
      };
      for (const { column } of merged.columns) classes.set(column, merged);
    }
    for (const { columns, written } of new Set(classes.values())) {
      if (columns.length < 3 || columns.length > LARGEST_CLASS) continue;
      const pairs = columns.flatMap((a, at) => columns.slice(at + 1).map((b) => call('=', a, b)));
      for (const pair of pairs) this.classOf.set(pair, columns);
      this.predicates = [...pairs, ...this.predicates.filter((predicate) => !written.includes(predicate))];
    }
  }

  private plain(expression: Expression): Expression {
    return substitute(expression, this.renamed);
  }

  private add(node: Logical): void {
    if (!startsJoinGroup(node)) {
      this.inputs.push({ plan: node });
    } else if (node.kind === 'join') {
      const { left, right, ...join } = node;
      this.add(left);
      if (node.type === 'inner') this.add(right);
      const condition = this.plain(node.condition);
      if (node.type === 'inner') this.predicates.push(...conjuncts(condition));
      else this.inputs.push({ plan: right, through: { ...join, condition } });
    } else if (node.kind === 'filter') {
      this.add(node.input);
      this.predicates.push(...conjuncts(this.plain(node.predicate)));
    } else if (node.kind === 'project') {
      this.add(node.input);
      const values = node.columns.map(({ id, expression }) => [id, this.plain(expression)] as const);
      for (const [id, value] of values) this.renamed.set(id, value);
    }
  }
}

export const startsJoinGroup: (node: Logical) => boolean = perNode((node) => {
  if (node.kind === 'join') return node.type !== 'full';
  if (node.kind === 'filter') return !isVolatile(node.predicate) && startsJoinGroup(node.input);
  return (
    node.kind === 'project' &&
    node.columns.every(({ expression }) => !('args' in expression) && !isVolatile(expression)) &&
    startsJoinGroup(node.input)
  );
});
