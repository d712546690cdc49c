import { type Expression, isVolatile, substitute } from '../expressions/expression.js';
import { reference, renumbered } from '../plan/attribute.js';
import { type Logical, outputOf, projected, type Shared } from '../plan/logical.js';
import { expressionsOf, inputsOf, mapExpressions, transformUp, workingTables } from '../plan/traverse.js';

/** A copy with new ids, if the plan only reads a table, which is as fast as reading a spool. */
function cheapCopy(node: Logical, mayFilter: boolean): Logical | undefined {
  if (node.kind === 'scan' || node.kind === 'values' || node.kind === 'working')
    return { ...node, columns: node.columns.map(renumbered) };
  if (node.kind !== 'project' && !(node.kind === 'filter' && mayFilter)) return undefined;
  const isCheap = (expression: Expression) => (mayFilter ? !isVolatile(expression) : expression.kind === 'column');
  const input = expressionsOf(node).every(isCheap) ? cheapCopy(node.input, mayFilter) : undefined;
  if (!input) return undefined;
  const values = new Map(outputOf(node.input).map(({ id }, at) => [id, reference(outputOf(input)[at])]));
  const copy = node.kind === 'project' ? { ...node, input, columns: node.columns.map(renumbered) } : { ...node, input };
  return mapExpressions(copy, (expression) => substitute(expression, values));
}

/** A reader in the step of a recursion counts twice, unless the shared plan changes with the rounds too. */
function countReaders(plan: Logical): Map<Shared, number> {
  const readers = new Map<Shared, number>();
  const visit = (node: Logical, rounds: number | undefined): void => {
    if (node.kind !== 'shared') {
      inputsOf(node).forEach((input, at) => visit(input, node.kind === 'recursive' && at === 1 ? node.table : rounds));
      return;
    }
    const before = readers.get(node.source) ?? 0;
    const isRepeated = rounds !== undefined && !workingTables(node).has(rounds);
    readers.set(node.source, before + (isRepeated ? 2 : 1));
    if (before === 0) visit(node.source.plan, isRepeated ? undefined : rounds);
  };
  visit(plan, undefined);
  return readers;
}

/** A shared plan with one reader, or one that is cheap to run again, takes its readers' place, where other rules reach it. */
export function inlineShared(plan: Logical): Logical {
  const readers = countReaders(plan);
  if (readers.size === 0) return plan;
  return transformUp(plan, (node, original) => {
    if (node.kind !== 'shared' || original.kind !== 'shared') return node;
    const { source, columns } = node;
    const input =
      cheapCopy(source.plan, !source.isNamed) ?? (readers.get(original.source) === 1 ? source.plan : undefined);
    if (!input) return node;
    return projected(
      input,
      columns.map(({ id }, at) => ({ id, expression: reference(outputOf(input)[at]) })),
    );
  });
}
