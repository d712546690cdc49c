import { columnsOf, conjuncts, logical } from '../../expressions/expression.js';
import { type AscendingKey, type LogicalOf, outputIds } from '../../plan/logical.js';
import type { MergeJoinNode, PlanNode } from '../../plan/physical.js';
import { keysOfJoin } from '../join-keys.js';
import { byPosition, ExpressionList, type Lowered, type Lowerer, references } from './lowered.js';

/** The same pipeline, with morsels that never part equal values of a column of its table. */
export function alignedOn(node: PlanNode, column: number): PlanNode {
  if (node.kind === 'Scan') return { ...node, alignedOn: column };
  return { ...node, inputs: node.inputs.with(0, alignedOn(node.inputs[0], column)) };
}

export function lowerMergeJoin(
  lowerer: Lowerer,
  join: LogicalOf<'join'>,
  { key, column }: AscendingKey,
  needed: ReadonlySet<number>,
): Lowered {
  const merged = keysOfJoin(join)[key];
  const condition = logical('and', conjuncts(join.condition).toSpliced(merged.at, 1));
  const read = new Set([...needed, ...columnsOf([condition])]);
  const [left, right] = [join.left, join.right].map((side, at) => {
    const columns = new ExpressionList(references(side, read));
    const position = columns.positionOf(merged.sides[at]);
    return { node: lowerer.computing(side, columns.items), ids: columns.ids, position };
  });

  const ids = [...left.ids, ...right.ids, ...(join.mark === undefined ? [] : [join.mark])];
  const types = [...left.node.types, ...right.node.types, 'boolean' as const];
  const returned = outputIds(join);
  const output = [...ids.keys()].filter((position) => returned.has(ids[position]));
  const node: MergeJoinNode = {
    kind: 'MergeJoin',
    id: lowerer.newNodeId(),
    types: output.map((position) => types[position]),
    inputs: [left.node, alignedOn(right.node, column)],
    type: join.type,
    keys: [left.position, right.position],
    condition: byPosition(condition, ids),
    output,
  };
  return { node, ids: output.map((position) => ids[position]) };
}
