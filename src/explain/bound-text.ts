import type { Bound } from '../plan/pruning/bounds.js';
import { literalText } from './expression-text.js';

/** `columns` names those of the table. */
export function scanBoundText(bound: Bound, columns: readonly (string | undefined)[]): string {
  if (bound.test === 'or') {
    const branches = bound.branches.map((branch) => branch.map((each) => scanBoundText(each, columns)).join(' AND '));
    return `(${branches.join(' OR ')})`;
  }
  const column = columns[bound.column] ?? '';
  if (bound.test === 'in')
    return `${column} IN (${bound.texts.map((text) => literalText(text, bound.type)).join(', ')})`;
  if ('value' in bound) return `${column} ${bound.test} ${literalText(bound.value.text, bound.value.type)}`;
  return `${column} IS ${bound.test.toUpperCase()}`;
}
