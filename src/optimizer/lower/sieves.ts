import { isVolatile, TRUE } from '../../expressions/expression.js';
import type { PlanNode } from '../../plan/physical.js';
import { columnIn } from '../widening.js';
import type { Lowerer } from './lowered.js';

/** Where a node's column is in its first input, if each of its rows comes from one row there, whatever the others are. */
function sourceOf(node: PlanNode, position: number): number | undefined {
  switch (node.kind) {
    case 'Partition':
      return position;
    case 'Project':
      return node.expressions.some(isVolatile) ? undefined : columnIn(node.expressions[position]);
    case 'Filter':
      return isVolatile(node.predicate) ? undefined : node.output[position];
    case 'HashJoin':
    case 'MergeJoin':
    case 'IndexJoin':
      return node.type !== 'full' && node.output[position] < node.inputs[0].types.length
        ? node.output[position]
        : undefined;
    default:
      return undefined;
  }
}

/**
 * Follows a column of a join's left side down to the scan that it comes from. Returns the side with a Filter above that
 * scan, how far down the Filter is, and the column's position in the scan.
 */
export function traceToScan(
  node: PlanNode,
  position: number,
  lowerer: Lowerer,
): { node: PlanNode; depth: number; column: number } | undefined {
  const isScan = ({ kind }: PlanNode) => kind === 'Scan' || kind === 'SpoolScan';
  if (isScan(node)) {
    const { types } = node;
    const filter = {
      kind: 'Filter',
      id: lowerer.newNodeId(),
      types,
      inputs: [node],
      predicate: TRUE,
      output: [...types.keys()],
    } as const;
    return { node: filter, depth: 0, column: position };
  }
  const column = sourceOf(node, position);
  if (column === undefined) return undefined;
  if (node.kind === 'Filter' && isScan(node.inputs[0])) return { node, depth: 0, column };
  const below = traceToScan(node.inputs[0], column, lowerer);
  return (
    below && { ...below, node: { ...node, inputs: [below.node, ...node.inputs.slice(1)] }, depth: below.depth + 1 }
  );
}
