import { columnsOf, type Expression, isVolatile, readsAny } from '../expressions/expression.js';
import { limitError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { type Computed, idsOf, unchanged } from './attribute.js';
import { isFence, type Logical, outputOf, projected, type Shared } from './logical.js';

/** A shared plan is not an input of those that read it. */
export function inputsOf(node: Logical): readonly Logical[] {
  if ('left' in node) return [node.left, node.right];
  if ('branches' in node) return node.branches.map(({ plan }) => plan);
  return 'input' in node ? [node.input] : [];
}

export function mapInputs(node: Logical, change: (input: Logical) => Logical): Logical {
  if ('left' in node) return { ...node, left: change(node.left), right: change(node.right) };
  if ('branches' in node)
    return { ...node, branches: node.branches.map(({ plan, ids }) => ({ plan: change(plan), ids })) };
  return 'input' in node ? { ...node, input: change(node.input) } : node;
}

/** Changes the node's own expressions, and not those of its inputs. */
export function mapExpressions(node: Logical, change: (expression: Expression) => Expression): Logical {
  const each = (columns: readonly Computed[]) =>
    columns.map(({ id, expression }) => ({ id, expression: change(expression) }));
  switch (node.kind) {
    case 'filter':
      return { ...node, predicate: change(node.predicate) };
    case 'project':
      return { ...node, columns: each(node.columns) };
    case 'aggregate': {
      const aggregates = node.aggregates.map((call) => ({ ...call, argument: call.argument && change(call.argument) }));
      return { ...node, keys: each(node.keys), aggregates };
    }
    case 'expand':
      return { ...node, calls: node.calls.map((call) => ({ ...call, args: call.args.map(change) })) };
    case 'join':
      return { ...node, condition: change(node.condition) };
    case 'apply':
      return { ...node, condition: change(node.condition), guard: node.guard && change(node.guard) };
    default:
      return node;
  }
}

export function expressionsOf(node: Logical): Expression[] {
  const found: Expression[] = [];
  mapExpressions(node, (expression) => (found.push(expression), expression));
  return found;
}

/** The columns of its inputs that a node reads or passes on, if those above it need these. */
export function columnsRead(node: Logical, needed: ReadonlySet<number>): ReadonlySet<number> {
  if (node.kind === 'project')
    return columnsOf(node.columns.flatMap(({ id, expression }) => (needed.has(id) ? expression : [])));
  if ('branches' in node)
    return new Set(node.branches.flatMap(({ ids }) => ids.filter((_, at) => needed.has(node.columns[at].id))));
  const keys =
    node.kind === 'sort' ? idsOf(node.keys) : node.kind === 'window' ? [...node.partition, ...idsOf(node.order)] : [];
  return new Set([...(node.kind === 'aggregate' ? [] : needed), ...keys, ...columnsOf(expressionsOf(node))]);
}

/** Remembers a property of each node, which never changes. */
export function perNode<T>(derive: (node: Logical) => T): (node: Logical) => T {
  const known = new WeakMap<Logical, T>();
  return (node) => {
    if (!known.has(node)) known.set(node, derive(node));
    return known.get(node) as T;
  };
}

/** The inputs, or the shared plan that the node reads. */
export function sourcesOf(node: Logical): readonly Logical[] {
  return node.kind === 'shared' ? [node.source.plan] : inputsOf(node);
}

/** The columns that a plan reads but does not make: those of an outer query. */
export const freeColumns: (node: Logical) => ReadonlySet<number> = perNode((node) => {
  const free = columnsOf(expressionsOf(node));
  for (const input of inputsOf(node)) for (const { id } of outputOf(input)) free.delete(id);
  const supplied = new Set(node.kind === 'apply' ? outputOf(node.left).map(({ id }) => id) : []);
  for (const source of sourcesOf(node)) for (const id of freeColumns(source)) if (!supplied.has(id)) free.add(id);
  return free;
});

export function isCorrelated(node: Logical, outer: ReadonlySet<number>): boolean {
  return [...freeColumns(node)].some((id) => outer.has(id));
}

/** The working tables that a plan reads, of recursions around it. */
export const workingTables: (node: Logical) => ReadonlySet<number> = perNode((node) => {
  const tables = new Set(
    node.kind === 'working' ? [node.table] : sourcesOf(node).flatMap((source) => [...workingTables(source)]),
  );
  if (node.kind === 'recursive') tables.delete(node.table);
  return tables;
});

export const callsRandom: (node: Logical) => boolean = perNode(
  (node) => expressionsOf(node).some(isVolatile) || sourcesOf(node).some(callsRandom),
);

/** Whether the rows come straight from a sort, whose order those above may rely on. */
export function isSorted(node: Logical): boolean {
  if (node.kind === 'limit') return isFence(node) && isSorted(node.input);
  return node.kind === 'sort' || ((node.kind === 'project' || node.kind === 'filter') && isSorted(node.input));
}

/** Rebuilds a plan from its leaves up, and each shared plan once, which `finish` may change as a whole. */
export function transformUp(
  plan: Logical,
  change: (node: Logical, original: Logical) => Logical,
  finish = (whole: Logical) => whole,
): Logical {
  const sources = new Map<Shared, Shared>();
  const visit = (node: Logical): Logical => {
    if (node.kind !== 'shared') return change(mapInputs(node, visit), node);
    const original = node.source;
    const source = sources.get(original) ?? {
      ...original,
      plan: inOrderOf(original.plan, finish(visit(original.plan))),
    };
    sources.set(original, source);
    return change({ ...node, source }, node);
  };
  return finish(visit(plan));
}

function readsShared(node: Logical): boolean {
  return node.kind === 'shared' || inputsOf(node).some(readsShared);
}

/** Changes the plan, and before it each shared plan. */
export function transformPlans(plan: Logical, change: (whole: Logical) => Logical): Logical {
  return readsShared(plan) ? transformUp(plan, (node) => node, change) : change(plan);
}

/** Readers know a shared plan's columns by position, so a rewritten plan must return exactly the same ones. */
function inOrderOf(original: Logical, rewritten: Logical): Logical {
  const [wanted, given] = [outputOf(original), outputOf(rewritten)];
  if (wanted.length === given.length && wanted.every(({ id }, at) => id === given[at].id)) return rewritten;
  return projected(rewritten, wanted.map(unchanged));
}

/** Changes each expression that reads one of `outer`, the columns of an outer query. */
export function mapOuterReferences(
  plan: Logical,
  outer: ReadonlySet<number>,
  change: (expression: Expression) => Expression,
): Logical {
  const sources = new Map<Shared, Shared>();
  const visit = (node: Logical): Logical => {
    if (!isCorrelated(node, outer)) return node;
    if (node.kind !== 'shared') {
      return mapExpressions(mapInputs(node, visit), (expression) =>
        readsAny(expression, outer) ? change(expression) : expression,
      );
    }
    const source = sources.get(node.source) ?? { ...node.source, plan: visit(node.source.plan) };
    sources.set(node.source, source);
    return { ...node, source };
  };
  return visit(plan);
}

export function planTooLarge(): Error {
  return limitError('statement_too_complex', `a query's plan may have at most ${LIMITS.planNodes} operators`);
}

/** Many projections vanish on the way to operators. */
const MOST_LOGICAL_NODES = 2 * LIMITS.planNodes;

const depthOf: (node: Logical) => number = perNode((node) =>
  sourcesOf(node).reduce((depth, source) => Math.max(depth, depthOf(source) + 1), 1),
);

const sizeOf: (node: Logical) => number = perNode((node) =>
  inputsOf(node).reduce((size, input) => size + sizeOf(input), 1),
);

/** The nodes of a plan and of the shared plans in it. */
export function allNodes(plan: Logical): Set<Logical> {
  const nodes = new Set([plan]);
  for (const node of nodes) for (const source of sourcesOf(node)) nodes.add(source);
  return nodes;
}

export function checkTotalSize(plan: Logical): void {
  if (allNodes(plan).size > MOST_LOGICAL_NODES) throw planTooLarge();
}

/** To be called as a plan grows, so that no walk over it runs out of time or stack. */
export function withinLimits(plan: Logical): Logical {
  if (sizeOf(plan) > MOST_LOGICAL_NODES) throw planTooLarge();
  if (depthOf(plan) <= LIMITS.planDepth) return plan;
  throw limitError('statement_too_complex', `a query's plan may be at most ${LIMITS.planDepth} steps deep`);
}
