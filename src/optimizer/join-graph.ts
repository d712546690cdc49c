import { conjuncts, type Expression, isVolatile, substitute } from '../expressions/expression.js';
import type { Logical, LogicalOf } from '../plan/logical.js';
import { perNode } from '../plan/traverse.js';

/** An input of a group of joins. One with `through` joins only by that, to rows that have all the columns it reads. */
export interface JoinInput {
  readonly plan: Logical;
  readonly through?: Omit<LogicalOf<'join'>, 'left' | 'right'>;
}

/** A group of joins, with the filters and renamings between them taken out. */
export class JoinGraph {
  readonly inputs: JoinInput[] = [];
  readonly predicates: Expression[] = [];
  /** What the group's columns are in terms of its inputs', where they differ. */
  readonly renamed = new Map<number, Expression>();

  constructor(root: Logical) {
    this.add(root);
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
