import { columnRef, columnsOf, conjuncts, type Expression, logical, substitute } from '../../expressions/expression.js';
import type { JoinLookup } from '../../plan/index-access.js';
import { type LogicalOf, outputOf } from '../../plan/logical.js';
import type { IndexJoinNode } from '../../plan/physical.js';
import { positionsOf, type TableSide, tableSide } from '../indexes/table-side.js';
import { byPosition, ExpressionList, type Lowered, type Lowerer, references, segmentChoice } from './lowered.js';

/** The right side has no operators: its filters join the condition, and what it computes is computed above the join. */
export function lowerIndexJoin(
  lowerer: Lowerer,
  join: LogicalOf<'join'>,
  lookup: JoinLookup<Expression>,
  needed: ReadonlySet<number>,
): Lowered {
  const { scan, predicates, values } = tableSide(join.right) as TableSide;
  const ids = outputOf(join).flatMap(({ id }) => (needed.has(id) ? id : []));
  const read = new Set([...ids, ...columnsOf([join.condition])]);
  const leftColumns = new ExpressionList(references(join.left, read));
  const keys = lookup.keys.map(({ value, nullSafe }) => ({ value: leftColumns.positionOf(value), nullSafe }));
  const left = lowerer.computing(join.left, leftColumns.items);

  const rightValues = [...values].filter(([id]) => read.has(id));
  const columns = positionsOf(scan, columnsOf([...predicates, ...rightValues.map(([, value]) => value)]));
  const columnTypes = columns.map((position) => scan.columns[position].type);
  const types = [...left.types, ...columnTypes, 'boolean' as const];
  const placed = (id: number, position: number) => [id, columnRef(position, types[position])] as const;
  const ofTable = new Map(columns.map((position, at) => placed(scan.columns[position].id, left.types.length + at)));
  const ofPair = new Map<number, Expression>([
    ...leftColumns.ids.map(placed),
    ...rightValues.map(([id, value]) => [id, substitute(value, ofTable)] as const),
    placed(join.mark ?? -1, types.length - 1),
  ]);
  const condition = logical('and', [
    ...predicates.map((predicate) => substitute(predicate, ofTable)),
    ...conjuncts(substitute(join.condition, ofPair)),
  ]);

  const results = ids.map((id) => ofPair.get(id) as Expression);
  const isPlain = results.every(({ kind }) => kind === 'column');
  const output = isPlain ? results.flatMap((result) => [...columnsOf([result])]) : [...columnsOf(results)];
  const node: IndexJoinNode = {
    kind: 'IndexJoin',
    id: lowerer.newNodeId(),
    types: output.map((position) => types[position]),
    inputs: [left],
    type: join.type,
    ...segmentChoice(scan, []),
    lookup: { ...lookup, keys },
    columns,
    columnTypes,
    condition,
    output,
  };
  lowerer.observe?.(join, { node, ids: [] });
  if (isPlain) return { node, ids };
  const expressions = results.map((result) => byPosition(result, output));
  const resultTypes = expressions.map(({ type }) => type);
  return { node: { kind: 'Project', id: lowerer.newNodeId(), types: resultTypes, inputs: [node], expressions }, ids };
}
