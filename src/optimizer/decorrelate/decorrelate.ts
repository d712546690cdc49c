import { conjuncts, type Expression, isVolatile, logical, readsAny, TRUE } from '../../expressions/expression.js';
import { isFalse, truthOf } from '../../expressions/truth.js';
import {
  extended,
  filtered,
  joined,
  type Logical,
  type LogicalOf,
  noRowsOf,
  ONE_ROW,
  outputIds,
  share,
} from '../../plan/logical.js';
import {
  callsRandom,
  checkTotalSize,
  expressionsOf,
  isCorrelated,
  transformUp,
  withinLimits,
} from '../../plan/traverse.js';
import { numbering } from '../../plan/window.js';
import { cannotFail, split } from '../predicates.js';
import { Bindings } from './bindings.js';
import { guardedCondition, guardedFromAfar, mayFail, onlyIfWanted } from './guards.js';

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

function removeApply({ guard, ...apply }: LogicalOf<'apply'>): Logical {
  const { left, type } = apply;
  if (guard && isFalse(truthOf(guard)))
    return { ...apply, kind: 'join', right: noRowsOf(apply.right), condition: TRUE };
  const outer = outputIds(left);
  const right = guard ? guardedFromAfar(apply.right, guard, outer) : apply.right;
  const conditions = conjuncts(apply.condition);
  const join = (rows: Logical, subquery: Logical, predicates: readonly Expression[] = []): Logical => ({
    ...apply,
    kind: 'join',
    left: rows,
    right: subquery,
    condition: guardedCondition([...predicates, ...conditions], guard, subquery),
  });

  if (!isCorrelated(right, outer)) {
    if (!guard || type !== 'left' || !mayFail(right)) return join(left, right);
    const rows = share(left);
    return join(rows, onlyIfWanted(right, guard, rows));
  }
  const direct = type === 'inner' ? onOuterRows(left, right) : undefined;
  if (direct) return filtered(direct, conditions);
  const pulled = pullUp(right, outer);
  if (pulled) return join(left, pulled.plan, pulled.predicates);

  // With random() in the subquery, each outer row is a binding of its own.
  const numbers = callsRandom(right) ? [numbering('row_number')] : [];
  const rows = share(
    numbers.length > 0 ? { kind: 'window', input: left, partition: [], order: [], calls: numbers } : left,
  );
  const bindings = new Bindings(filtered(rows, guard ? [guard] : []), right, numbers);
  const { plan, bound } = bindings.applyTo(right);
  return join(rows, plan, bindings.match(bound));
}

/**
 * Turns each correlated subquery into a join, from the innermost out. A subquery that only filters or extends rows joins
 * directly. Any other is computed once for each distinct binding of the outer columns that it reads, all in one plan.
 */
export function decorrelate(plan: Logical): Logical {
  const result = transformUp(plan, (node) => (node.kind === 'apply' ? withinLimits(removeApply(node)) : node));
  checkTotalSize(result);
  return result;
}
