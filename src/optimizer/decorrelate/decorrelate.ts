import { conjuncts, type Expression, isVolatile, logical, readsAny } from '../../expressions/expression.js';
import {
  extended,
  filtered,
  joined,
  type Logical,
  type LogicalOf,
  ONE_ROW,
  outputIds,
  share,
} from '../../plan/logical.js';
import { expressionsOf, isCorrelated, transformUp } from '../../plan/traverse.js';
import { cannotFail, split } from '../predicates.js';
import { Bindings } from './bindings.js';

/** The plan with its correlated predicates taken out, if nothing else in it reads the outer row. */
function pullUp(node: Logical, outer: ReadonlySet<number>): { plan: Logical; predicates: Expression[] } | undefined {
  if (!isCorrelated(node, outer)) return { plan: node, predicates: [] };
  if (expressionsOf(node).some(isVolatile)) return undefined;
  const readsOuter = (expression: Expression) => readsAny(expression, outer);
  if (node.kind === 'filter') {
    const below = pullUp(node.input, outer);
    const [pulled, kept] = split(conjuncts(node.predicate), readsOuter);
    return below && { plan: filtered(below.plan, kept), predicates: [...below.predicates, ...pulled] };
  }
  if (node.kind === 'project' && !expressionsOf(node).some(readsOuter)) {
    const below = pullUp(node.input, outer);
    // A computed column would now be evaluated for rows that the predicates used to keep from it.
    return below && expressionsOf(node).every(cannotFail)
      ? { ...below, plan: extended(below.plan, node.columns) }
      : undefined;
  }
  if (node.kind !== 'join' || node.type === 'full') return undefined;
  const [left, right] = [pullUp(node.left, outer), pullUp(node.right, outer)];
  const [pulled, kept] = split(conjuncts(node.condition), readsOuter);
  if (!left || !right || (node.type !== 'inner' && pulled.length + right.predicates.length > 0)) return undefined;
  return {
    plan: { ...node, left: left.plan, right: right.plan, condition: logical('and', kept) },
    predicates: [...left.predicates, ...right.predicates, ...pulled],
  };
}

/** Runs a plan that treats each of its rows alone straight on the outer rows. Undefined for any other plan. */
function onOuterRows(rows: Logical | undefined, node: Logical): Logical | undefined {
  if (!rows) return undefined;
  if (!isCorrelated(node, outputIds(rows))) return node === ONE_ROW ? rows : joined('inner', rows, node);
  if (node.kind === 'filter' || node.kind === 'expand' || node.kind === 'project') {
    const input = onOuterRows(rows, node.input);
    return input && (node.kind === 'project' ? extended(input, node.columns) : { ...node, input });
  }
  if (node.kind !== 'join' || node.type === 'full') return undefined;
  const left = onOuterRows(rows, node.left);
  if (!isCorrelated(node.right, outputIds(rows))) return left && { ...node, left };
  const both = node.type === 'inner' ? onOuterRows(left, node.right) : undefined;
  return both && filtered(both, conjuncts(node.condition));
}

function removeApply(apply: LogicalOf<'apply'>): Logical {
  const { guard, ...rest } = apply;
  const join = { ...rest, kind: 'join' } as const;
  const { left, right, type, condition } = apply;
  const outer = outputIds(left);
  if (!isCorrelated(right, outer)) return join;

  const direct = type === 'inner' ? onOuterRows(left, right) : undefined;
  if (direct) return filtered(direct, conjuncts(condition));
  const pulled = pullUp(right, outer);
  if (pulled) {
    const guards = guard && !pulled.predicates.every(cannotFail) ? [guard] : [];
    const predicates = [...guards, ...pulled.predicates, ...conjuncts(condition)];
    return { ...join, right: pulled.plan, condition: logical('and', predicates) };
  }

  const rows = share(left);
  const bindings = new Bindings(filtered(rows, guard ? [guard] : []), right);
  const { plan, bound } = bindings.applyTo(right);
  return {
    ...join,
    left: rows,
    right: plan,
    condition: logical('and', [...bindings.match(bound), ...conjuncts(condition)]),
  };
}

/**
 * Turns each correlated subquery into a join, from the innermost out. A subquery that only filters or extends rows joins
 * directly. Any other is computed once for each distinct binding of the outer columns that it reads, all in one plan.
 */
export function decorrelate(plan: Logical): Logical {
  return transformUp(plan, (node) => (node.kind === 'apply' ? removeApply(node) : node));
}
