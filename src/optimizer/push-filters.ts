import {
  columnRef,
  contains,
  type Expression,
  expressionKey,
  FALSE,
  isVolatile,
  logical,
  readsAny,
  readsOnly,
  sizeOf,
  substitute,
  TRUE,
} from '../expressions/expression.js';
import { isFalse, negation } from '../expressions/truth.js';
import { isComparison } from '../functions/comparison.js';
import { type Computed, idsOf } from '../plan/attribute.js';
import {
  extended,
  filtered,
  joined,
  type Logical,
  type LogicalOf,
  noRowsOf,
  outputIds,
  outputOf,
} from '../plan/logical.js';
import { expressionsOf, mapInputs } from '../plan/traverse.js';
import { joinKey } from './join-keys.js';
import {
  cannotFail,
  comparedColumn,
  factored,
  folded,
  HAS_LOOKALIKES,
  impliedOn,
  rejectsNulls,
  split,
  withoutRepeats,
} from './predicates.js';

type Join = LogicalOf<'join' | 'apply'>;

/** A computed column is copied into a predicate only while that stays small. */
const MOST_NODES = 100;

function keptBy(input: Logical, predicates: readonly Expression[]): Logical {
  return filtered(input, withoutRepeats(predicates));
}

/** Moves below `node` the predicates that can be written in terms of its input. */
function pushPastColumns(
  node: LogicalOf<'project' | 'aggregate'>,
  columns: readonly Computed[],
  predicates: readonly Expression[],
): Logical {
  const values = new Map(columns.map(({ id, expression }) => [id, expression]));
  const own = new Set(idsOf(outputOf(node)).filter((id) => !values.has(id)));
  const isOpen = (node.kind === 'project' || columns.length > 0) && !expressionsOf(node).some(isVolatile);
  // Only a comparison treats all the values of a group alike.
  const moves = (predicate: Expression) => {
    if (!isOpen || readsAny(predicate, own) || (node.kind === 'aggregate' && !cannotTellLookalikes(predicate)))
      return false;
    const moved = substitute(predicate, values);
    return sizeOf(moved) <= Math.max(MOST_NODES, sizeOf(predicate));
  };
  const [moving, staying] = split(predicates, moves);
  const below = moving.flatMap((predicate) => factored(folded(substitute(predicate, values))));
  return keptBy({ ...node, input: push(node.input, below) }, staying);
}

function cannotTellLookalikes(predicate: Expression): boolean {
  return !contains(
    predicate,
    (part) =>
      part.kind === 'call' && part.args.some(({ type }) => HAS_LOOKALIKES.includes(type)) && !isComparison(part.name),
  );
}

/** An outer join whose NULLs the predicates reject is an inner one, and a mark that they test is a semi or anti join. */
function strengthened(node: Join, predicates: readonly Expression[]): Logical | undefined {
  const rejects = (side: Logical) => {
    const ids = outputIds(side);
    return predicates.some((predicate) => rejectsNulls(predicate, ids));
  };
  if (node.type === 'left' && node.kind === 'join' && rejects(node.right)) return { ...node, type: 'inner' };
  if (node.type === 'full' && rejects(node.left)) return { ...node, type: 'left' };
  if (node.type === 'full' && rejects(node.right)) return joined('left', node.right, node.left, node.condition);
  if (node.kind !== 'join' || node.mark === undefined) return undefined;
  const isMark = (predicate: Expression) => predicate.kind === 'column' && predicate.column === node.mark;
  const value = predicates.some(isMark) ? TRUE : predicates.map(negation).some(isMark) ? FALSE : undefined;
  if (!value) return undefined;
  return extended(joined(value === TRUE ? 'semi' : 'anti', node.left, node.right, node.condition), [
    { id: node.mark, expression: value },
  ]);
}

/** What holds of one side's key columns, as said of the other side's. */
function carriedOver(
  predicates: readonly Expression[],
  on: readonly Expression[],
  from: ReadonlySet<number>,
  to: ReadonlySet<number>,
): Expression[] {
  const constraints = predicates.filter((predicate) => comparedColumn(predicate) !== undefined);
  return (constraints.length === 0 ? [] : on).flatMap((equality) => {
    const [own, other] = joinKey(equality, from, to)?.sides ?? [];
    if (own?.kind !== 'column' || other?.kind !== 'column' || own.type !== other.type) return [];
    return constraints.flatMap((predicate) =>
      comparedColumn(predicate) === own.column ? [substitute(predicate, new Map([[own.column, other]]))] : [],
    );
  });
}

function pushIntoJoin(node: Join, predicates: readonly Expression[]): Logical {
  const stronger = strengthened(node, predicates);
  if (stronger) return push(stronger, predicates);
  if (node.type === 'full') return keptBy(mapInputs(node, pushFilters), predicates);
  const leftIds = outputIds(node.left);
  const rightIds = new Set([...outputIds(node.right), ...(node.mark === undefined ? [] : [node.mark])]);
  const dropsUnmatched = node.type === 'inner' || node.type === 'semi';
  const isGuarded = node.kind === 'apply' && node.guard !== undefined;
  const own = factored(node.condition);
  const [toLeft, others] = split(
    dropsUnmatched ? [...own, ...predicates] : predicates,
    (predicate) => !readsAny(predicate, rightIds),
  );
  const [toRight, on] = split(
    dropsUnmatched ? others : own,
    (predicate) =>
      !readsAny(predicate, leftIds) && readsAny(predicate, rightIds) && (!isGuarded || cannotFail(predicate)),
  );
  const implied = (ids: ReadonlySet<number>) => on.flatMap((predicate) => impliedOn(predicate, ids) ?? []);
  const forLeft = dropsUnmatched ? [...implied(leftIds), ...carriedOver(toRight, on, rightIds, leftIds)] : [];
  const forRight = [...implied(rightIds), ...carriedOver(toLeft, on, leftIds, rightIds)];
  const [left, right] = [push(node.left, [...toLeft, ...forLeft]), push(node.right, [...toRight, ...forRight])];
  if (isEmpty(left) || (dropsUnmatched && isEmpty(right))) return noRowsOf(node);
  return keptBy({ ...node, left, right, condition: logical('and', withoutRepeats(on)) }, dropsUnmatched ? [] : others);
}

function isEmpty(node: Logical): boolean {
  return node.kind === 'project' ? isEmpty(node.input) : node.kind === 'values' && node.rows.length === 0;
}

function pushPast(
  node: LogicalOf<'window' | 'expand'>,
  predicates: readonly Expression[],
  moves: (predicate: Expression) => boolean,
): Logical {
  const [moving, staying] = split(predicates, (predicate) => moves(predicate) && !expressionsOf(node).some(isVolatile));
  return keptBy({ ...node, input: push(node.input, moving) }, staying);
}

/** Some columns of a window's input, and the others that have the same values. */
function withCopies(ids: readonly number[], input: Logical): ReadonlySet<number> {
  if (input.kind === 'window') return withCopies(ids, input.input);
  if (input.kind !== 'project') return new Set(ids);
  const values = new Set(
    input.columns.flatMap(({ id, expression }) => (ids.includes(id) ? expressionKey(expression) : [])),
  );
  return new Set([...ids, ...idsOf(input.columns.filter(({ expression }) => values.has(expressionKey(expression))))]);
}

function push(node: Logical, predicates: readonly Expression[]): Logical {
  if (predicates.some(isFalse)) return noRowsOf(node);
  switch (node.kind) {
    case 'filter': {
      const [staying, moving] = split(factored(node.predicate), isVolatile);
      return staying.length === 0
        ? push(node.input, [...moving, ...predicates])
        : filtered(push(node.input, moving), [...staying, ...predicates]);
    }
    case 'sort':
      return node.top === undefined
        ? { ...node, input: push(node.input, predicates) }
        : keptBy(mapInputs(node, pushFilters), predicates);
    case 'project':
      return pushPastColumns(node, node.columns, predicates);
    case 'aggregate':
      return pushPastColumns(node, node.keys, predicates);
    case 'window': {
      const keys = withCopies(node.partition, node.input);
      return pushPast(node, predicates, (predicate) => readsOnly(predicate, keys) && cannotTellLookalikes(predicate));
    }
    case 'expand':
      return pushPast(
        node,
        predicates,
        (predicate) => readsOnly(predicate, outputIds(node.input)) && cannotFail(predicate),
      );
    case 'append': {
      const branches = node.branches.map(({ plan, ids }) => {
        const values = new Map(node.columns.map(({ id, type }, at) => [id, columnRef(ids[at], type)]));
        return {
          plan: push(
            plan,
            predicates.map((predicate) => substitute(predicate, values)),
          ),
          ids,
        };
      });
      const filled = branches.filter(({ plan }) => !isEmpty(plan));
      return filled.length > 0 ? { ...node, branches: filled } : noRowsOf(node);
    }
    case 'join':
    case 'apply':
      return pushIntoJoin(node, predicates);
    default:
      return keptBy(mapInputs(node, pushFilters), predicates);
  }
}

/**
 * Applies each conjunct as early as it can be. That is safe where removing a row below removes exactly the rows that it
 * becomes above: through a sort, a projection, a group's or partition's keys, each branch of a UNION ALL, either side of
 * an inner join and the preserved side of any other. A join's own condition may also filter its right side. Nothing
 * passes a LIMIT or changes what random() counts.
 */
export function pushFilters(plan: Logical): Logical {
  return push(plan, []);
}
