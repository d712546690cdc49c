import { type Logical, outputOf } from '../plan/logical.js';
import { allNodes } from '../plan/traverse.js';
import type { ScopeColumn } from '../sql/scope.js';

/** How the query knows a column. */
export type Label = Pick<ScopeColumn, 'table' | 'name'>;

/** For each column that only copies another, the id of that other. */
function copiesIn(plan: Logical): Map<number, number> {
  const copies = new Map<number, number>();
  for (const node of allNodes(plan)) {
    if (node.kind === 'shared') {
      outputOf(node.source.plan).forEach(({ id }, at) => {
        if (node.columns[at].id !== id) copies.set(node.columns[at].id, id);
      });
    }
    for (const { id, expression } of node.kind === 'project' ? node.columns : []) {
      if (expression.kind === 'column' && expression.column !== id) copies.set(id, expression.column);
    }
  }
  return copies;
}

/** By id: the columns of the FROM items, and the nameless ones that they copy, such as those of a VALUES list. */
export function labelsOf(plan: Logical, columns: readonly ScopeColumn[]): Map<number, Label> {
  const copies = copiesIn(plan);
  const labels = new Map<number, Label>();
  for (const column of columns) {
    let id = column.expression.kind === 'column' ? column.expression.column : undefined;
    for (; id !== undefined && !labels.has(id); id = copies.get(id)) labels.set(id, column);
  }
  return labels;
}
