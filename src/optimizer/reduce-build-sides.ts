import { call, conjuncts, type Expression, logical, readsOnly, substitute } from '../expressions/expression.js';
import { computed, reference, unchanged } from '../plan/attribute.js';
import type { Budgets } from '../plan/budgets.js';
import { joined, type Logical, outputIds, outputOf, projected, share } from '../plan/logical.js';
import { callsRandom, mapInputs } from '../plan/traverse.js';
import { estimate } from './estimate.js';
import { joinByIndex } from './indexes/join-by-index.js';
import { splitCondition } from './join-keys.js';
import { isMergeJoin } from './order/merge-join.js';
import { useKnownOrder } from './order/use-known-order.js';
import { cannotFail } from './predicates.js';

/** A smaller right side is not worth a second pass over the left. */
const LEAST_ROWS = 50_000;

/** The right side must shrink to this share, and the left be no larger than this share of it. */
const MOST_SHARE = 0.4;

/** Where some values of a plan can first be computed: below its projections, and below a grouping by them. */
interface Origin {
  readonly plan: Logical;
  readonly values: readonly Expression[];
  /** The whole plan, with another in the place of this part. */
  readonly around: (part: Logical) => Logical;
}

function originOf(plan: Logical, values: readonly Expression[]): Origin {
  const here = { plan, values, around: (part: Logical) => part };
  if (plan.kind !== 'project' && plan.kind !== 'aggregate' && plan.kind !== 'filter') return here;
  const columns =
    plan.kind === 'filter' ? outputOf(plan).map(unchanged) : plan.kind === 'project' ? plan.columns : plan.keys;
  const below = new Map(columns.map(({ id, expression }) => [id, expression]));
  if (!values.every((value) => readsOnly(value, new Set(below.keys())) && cannotFail(substitute(value, below))))
    return here;
  const origin = originOf(
    plan.input,
    values.map((value) => substitute(value, below)),
  );
  // A filter is cheaper than a probe.
  if (plan.kind === 'filter' && origin.plan === plan.input) return here;
  return { ...origin, around: (part) => ({ ...plan, input: origin.around(part) }) };
}

/**
 * A join keeps only the right rows whose keys the left side has. So where the right side is large and the join cannot be
 * turned round, the left side's keys become a hash table that filters it first, even before it is grouped.
 */
export function reduceBuildSides(plan: Logical, budgets: Budgets): Logical {
  const node = mapInputs(plan, (input) => reduceBuildSides(input, budgets));
  if (node.kind !== 'join' || node.type === 'full' || callsRandom(node.right)) return node;
  // A merge join builds nothing, and passes over the right side's segments that the left has no keys in.
  if (isMergeJoin(useKnownOrder(node))) return node;
  const { keys: all } = splitCondition(conjuncts(node.condition), outputIds(node.left), outputIds(node.right));
  const keys = all.filter(({ sides, nullSafe }) => !nullSafe && sides.every(cannotFail));
  if (keys.length === 0) return node;
  const origin = originOf(
    node.right,
    keys.map(({ sides }) => sides[1]),
  );
  const { rows } = estimate(origin.plan);
  const isGrouped = rows > estimate(node.right).rows;
  if (rows < LEAST_ROWS || (node.type === 'inner' && !isGrouped) || estimate(node.left).rows > rows * MOST_SHARE)
    return node;

  if (joinByIndex(node, outputIds(node), budgets) !== node) return node;

  const left = share(node.left);
  const wanted = keys.map(({ sides }) => computed(sides[0]));
  const equalities = origin.values.map((value, at) => call('=', value, reference(wanted[at])));
  const reduced = joined('semi', origin.plan, projected(left, wanted), logical('and', equalities));
  return estimate(reduced).rows > rows * MOST_SHARE ? node : { ...node, left, right: origin.around(reduced) };
}
