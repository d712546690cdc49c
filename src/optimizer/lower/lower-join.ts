import {
  columnRef,
  columnsOf,
  conjuncts,
  equalOrBothNull,
  type Expression,
  logical,
} from '../../expressions/expression.js';
import { type LogicalOf, outputIds } from '../../plan/logical.js';
import type { PlanNode, SieveTarget } from '../../plan/physical.js';
import { estimate } from '../estimate.js';
import { siftedShare } from '../join-costs.js';
import { splitCondition } from '../join-keys.js';
import { byPosition, ExpressionList, isSmall, type Lowered, type Lowerer, references } from './lowered.js';
import { traceToScan } from './sieves.js';

export function lowerJoin(lowerer: Lowerer, join: LogicalOf<'join'>, needed: ReadonlySet<number>): Lowered {
  const sides = [join.left, join.right];
  const [leftIds, rightIds] = sides.map(outputIds);
  const { keys, residual } = splitCondition(conjuncts(join.condition), leftIds, rightIds);
  const read = new Set([...needed, ...columnsOf(residual)]);

  const [left, right] = sides.map((side, at) => {
    const columns = new ExpressionList(references(side, read));
    const positions = keys.map((key) => columns.positionOf(key.sides[at]));
    const input = lowerer.computing(side, columns.items);
    const keepsLeft = join.type !== 'inner' && join.type !== 'semi';
    const node = {
      kind: 'Partition',
      id: lowerer.newNodeId(),
      types: [...input.types, 'integer'],
      inputs: [input],
      keys: positions,
      nullSafe: positions.filter((position) =>
        positions.every((other, key) => other !== position || keys[key].nullSafe),
      ),
      isSmall: isSmall(side),
      preserved: at === 0 ? keepsLeft : join.type === 'full',
    } satisfies PlanNode;
    return { node, ids: [...columns.ids, -1] };
  });

  const ids = [...left.ids, ...right.ids, ...(join.mark === undefined ? [] : [join.mark])];
  const types = [...left.node.types, ...right.node.types, 'boolean' as const];
  const equalities = keys.map(({ nullSafe }, at): Expression => {
    const positions = [left.node.keys[at], left.ids.length + right.node.keys[at]];
    const [a, b] = positions.map((position) => columnRef(position, types[position]));
    const equal: Expression = { kind: 'call', type: 'boolean', name: '=', args: [a, b] };
    return nullSafe ? equalOrBothNull(equal, a, b) : equal;
  });
  const condition = logical('and', [...equalities, ...residual.map((predicate) => byPosition(predicate, ids))]);
  let probe: PlanNode = left.node;
  const sieves = keys.flatMap((key, at): SieveTarget[] => {
    const sifts = siftedShare(join.type, estimate(join.left), estimate(join.right), key) !== undefined;
    const traced = sifts ? traceToScan(probe, left.node.keys[at], lowerer) : undefined;
    probe = traced?.node ?? probe;
    return traced ? [{ key: at, depth: traced.depth, column: traced.column }] : [];
  });
  const returned = outputIds(join);
  const output = [...ids.keys()].filter((position) => returned.has(ids[position]));
  return {
    node: {
      kind: 'HashJoin',
      id: lowerer.newNodeId(),
      types: output.map((position) => types[position]),
      inputs: [probe, right.node],
      type: join.type,
      condition,
      sieves,
      output,
    },
    ids: output.map((position) => ids[position]),
  };
}
