import {
  conjuncts,
  equalOrBothNull,
  type Expression,
  logical,
  readsAny,
  substitute,
} from '../expressions/expression.js';
import { ORDERLESS } from '../functions/accumulators/accumulator.js';
import { computed, reference } from '../plan/attribute.js';
import { type AggregateCall, type Logical, type LogicalOf, outputIds } from '../plan/logical.js';
import { mapExpressions, mapInputs } from '../plan/traverse.js';
import { mergingPartials } from '../sql/aggregates/grouping.js';
import { estimate } from './estimate.js';
import { splitCondition } from './join-keys.js';
import { isMergeJoin } from './order/merge-join.js';
import { useKnownOrder } from './order/use-known-order.js';

/** Grouping first must leave at most this share of a side that is large enough to matter. */
const MOST_SHARE = 0.3;
const LEAST_ROWS = 10_000;

/** The join with its right side grouped by its keys, if the join reads nothing else of it and that leaves far fewer rows. */
function withGroupedRight(join: LogicalOf<'join'>, aggregates: readonly AggregateCall[]): Logical | undefined {
  const rightIds = outputIds(join.right);
  const { keys: pairs, residual } = splitCondition(conjuncts(join.condition), outputIds(join.left), rightIds);
  if (pairs.length === 0 || residual.some((predicate) => readsAny(predicate, rightIds))) return undefined;
  if (isMergeJoin(useKnownOrder(join))) return undefined;
  const keys = pairs.map(({ sides }) => computed(sides[1]));
  const right: Logical = { kind: 'aggregate', input: join.right, keys, aggregates };
  const { rows } = estimate(join.right);
  if (rows < LEAST_ROWS || estimate(right).rows > rows * MOST_SHARE) return undefined;
  const equalities = pairs.map(({ sides: [value], nullSafe }, at) => {
    const equal: Expression = { kind: 'call', type: 'boolean', name: '=', args: [value, reference(keys[at])] };
    return nullSafe ? equalOrBothNull(equal, value, reference(keys[at])) : equal;
  });
  return { ...join, right, condition: logical('and', [...equalities, ...residual]) };
}

function aggregateBelowJoin(node: LogicalOf<'aggregate'>): Logical | undefined {
  const { input } = node;
  if (input.kind === 'project' && input.columns.every(({ expression }) => expression.kind === 'column')) {
    const values = new Map(input.columns.map(({ id, expression }) => [id, expression]));
    return aggregateBelowJoin(
      mapExpressions({ ...node, input: input.input }, (each) => substitute(each, values)) as typeof node,
    );
  }
  if (input.kind !== 'join' || (input.type !== 'inner' && input.type !== 'left')) return undefined;
  const rightIds = outputIds(input.right);
  const isOfRight = ({ kind, argument }: AggregateCall) =>
    ORDERLESS.includes(kind) &&
    (argument ? argument.kind === 'column' && rightIds.has(argument.column) : input.type === 'inner');
  if (!node.aggregates.every(isOfRight) || node.keys.some(({ expression }) => readsAny(expression, rightIds)))
    return undefined;
  const join = withGroupedRight(input, node.aggregates);
  return join && mergingPartials(node.aggregates, (aggregates) => ({ ...node, input: join, aggregates }));
}

/**
 * A join treats all right rows of one key alike if it reads nothing else of them. So where only their existence matters,
 * or only their counts, sums and extremes, they can be grouped before they are put in a hash table.
 */
export function groupEarly(plan: Logical): Logical {
  const node = mapInputs(plan, groupEarly);
  if (node.kind === 'aggregate') return aggregateBelowJoin(node) ?? node;
  const testsExistence = node.kind === 'join' && (node.type === 'semi' || node.type === 'anti' || node.type === 'mark');
  return (testsExistence && withGroupedRight(node, [])) || node;
}
