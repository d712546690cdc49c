import { conjuncts, type Expression } from '../expressions/expression.js';
import type { Logical } from '../plan/logical.js';
import { rowCount } from '../storage/table.js';

function selectivity(predicate: Expression): number {
  return predicate.kind === 'call' && predicate.name === '=' ? 0.1 : 0.4;
}

/** A rough number of rows, good enough to tell a large input from a small one. */
export function estimateRows(node: Logical): number {
  switch (node.kind) {
    case 'scan':
      return rowCount(node.table);
    case 'values':
      return node.rows.length;
    case 'filter':
      return conjuncts(node.predicate).reduce(
        (rows, predicate) => rows * selectivity(predicate),
        estimateRows(node.input),
      );
    case 'project':
    case 'sort':
      return estimateRows(node.input);
    case 'limit':
      return Math.min(node.count ?? Infinity, estimateRows(node.input));
    case 'aggregate':
      return node.keys.length === 0 ? 1 : estimateRows(node.input) / 10;
    case 'join':
      return Math.max(estimateRows(node.left), estimateRows(node.right));
    default:
      return 1000;
  }
}
