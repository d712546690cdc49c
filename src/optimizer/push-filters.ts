import { conjuncts, type Expression, isVolatile, logical, readsOnly, rewrite } from '../expressions/expression.js';
import type { Computed } from '../plan/attribute.js';
import { filtered, type Logical, type LogicalOf, outputIds } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';

function split<T>(items: readonly T[], test: (item: T) => boolean): [passing: T[], rest: T[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}

/** Moves below `node` the predicates that read only columns which it passes on unchanged. */
function pushPastColumns(
  node: LogicalOf<'project' | 'aggregate'>,
  columns: readonly Computed[],
  predicates: readonly Expression[],
): Logical {
  const plain = new Map(
    columns.filter(({ expression }) => expression.kind === 'column').map(({ id, expression }) => [id, expression]),
  );
  const ids = new Set(plain.keys());
  const movable = ids.size > 0 && !columns.some(({ expression }) => isVolatile(expression));
  const [moving, staying] = split(predicates, (predicate) => movable && readsOnly(predicate, ids));
  const below = moving.map((predicate) =>
    rewrite(predicate, (part) => (part.kind === 'column' ? plain.get(part.column) : undefined)),
  );
  return filtered({ ...node, input: push(node.input, below) }, staying);
}

function pushIntoJoin(node: LogicalOf<'join'>, predicates: readonly Expression[]): Logical {
  const [leftIds, rightIds] = [outputIds(node.left), outputIds(node.right)];
  const inner = node.type === 'inner';
  const above = inner ? [...conjuncts(node.condition), ...predicates] : predicates;
  const [toLeft, others] = split(above, (predicate) => node.type !== 'full' && readsOnly(predicate, leftIds));
  const on = inner ? others : conjuncts(node.condition);
  const [toRight, condition] = split(on, (predicate) => node.type !== 'full' && readsOnly(predicate, rightIds));
  const join = {
    ...node,
    left: push(node.left, toLeft),
    right: push(node.right, toRight),
    condition: logical('and', condition),
  };
  return filtered(join, inner ? [] : others);
}

function push(node: Logical, predicates: readonly Expression[]): Logical {
  switch (node.kind) {
    case 'filter': {
      const [staying, moving] = split(conjuncts(node.predicate), isVolatile);
      return staying.length === 0
        ? push(node.input, [...moving, ...predicates])
        : filtered(push(node.input, moving), [...staying, ...predicates]);
    }
    case 'sort':
      return { ...node, input: push(node.input, predicates) };
    case 'project':
      return pushPastColumns(node, node.columns, predicates);
    case 'aggregate':
      return pushPastColumns(node, node.keys, predicates);
    case 'join':
      return pushIntoJoin(node, predicates);
    default:
      return filtered(mapInputs(node, pushFilters), predicates);
  }
}

/**
 * Applies each conjunct as early as it can be. That is safe where removing a row below removes exactly the rows that it
 * becomes above: through a sort, a renaming, a group's keys, either side of an inner join and the preserved side of a
 * left join. A left join's ON may also filter its right side. Nothing passes a LIMIT or changes what random() counts.
 */
export function pushFilters(plan: Logical): Logical {
  return push(plan, []);
}
