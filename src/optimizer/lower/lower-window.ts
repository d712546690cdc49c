import { columnRef, columnsOf, type Expression, rewrite, TRUE } from '../../expressions/expression.js';
import { idsOf, type Ordering, reference } from '../../plan/attribute.js';
import { type Logical, type LogicalOf, outputOf } from '../../plan/logical.js';
import type { KeyedCall, PlanNode } from '../../plan/physical.js';
import { expressionsOfCall, mapCall, sortKeysOf } from '../../plan/window.js';
import type { SortKey } from '../../vector/sort.js';
import { ExpressionList, type Lowered, type Lowerer } from './lowered.js';

type Window = LogicalOf<'window'>;

/** Beyond this, keeping the best rows of each partition saves little over sorting them all. */
const MOST_TOP_ROWS = 50_000;

/** Windows that one sort serves, and their calls that are needed. */
interface Stack {
  readonly bottom: Window;
  readonly calls: readonly { readonly id: number; readonly call: KeyedCall }[];
}

function columnsRead(calls: Stack['calls']): Set<number> {
  return columnsOf(calls.flatMap(({ call }) => expressionsOfCall(call)));
}

function startsWith(keys: readonly Ordering[], start: readonly Ordering[]): boolean {
  return start.every(({ id, descending, nullsFirst }, at) => {
    const key = keys.at(at);
    return key?.id === id && key.descending === descending && key.nullsFirst === nullsFirst;
  });
}

/** Ties keep their order, so a window whose keys are the start of those below it would sort to no effect. */
function stackFrom(window: Window, needed: ReadonlySet<number>, above: Stack['calls'] = []): Stack {
  const keys = { partitionKeys: window.partition.length, peerKeys: sortKeysOf(window).length };
  const own = window.calls.filter(({ id }) => needed.has(id));
  const calls = [...above, ...own.map(({ id, ...call }) => ({ id, call: { ...call, ...keys } }))];
  const { input } = window;
  const read = columnsRead(calls);
  const sharesSort =
    input.kind === 'window' &&
    (window.top ?? input.top) === undefined &&
    startsWith(sortKeysOf(input), sortKeysOf(window)) &&
    input.calls.some(({ id }) => needed.has(id)) &&
    !input.calls.some(({ id }) => read.has(id));
  return sharesSort ? stackFrom(input, needed, calls) : { bottom: window, calls };
}

/** What each column of a plan is, over `source`. Looking through a projection shows which columns are copies. */
function definitionsOf(plan: Logical): { source: Logical; definitions: Map<number, Expression> } {
  if (plan.kind !== 'project') {
    return { source: plan, definitions: new Map(outputOf(plan).map((column) => [column.id, reference(column)])) };
  }
  return { source: plan.input, definitions: new Map(plan.columns.map(({ id, expression }) => [id, expression])) };
}

/** The rows in key order, in chunks of known sizes. */
function arranged(lowerer: Lowerer, input: PlanNode, keys: readonly SortKey[], { bottom, calls }: Stack): PlanNode {
  const over = (below: PlanNode) => ({ id: lowerer.newNodeId(), types: below.types, inputs: [below] });
  const { top } = bottom;
  const groups = { keyCount: bottom.partition.length, withTies: calls.some(({ call }) => call.name === 'rank') };
  if (keys.length === 0) {
    if (top === undefined || groups.withTies) return { kind: 'Spool', ...over(input) };
    return { kind: 'Spool', ...over({ kind: 'Limit', ...over(input), offset: 0, count: top }) };
  }
  if (bottom.isPresorted) return { kind: 'Spool', ...over(input) };
  const sort = { ...over(input), keys, output: [...input.types.keys()] };
  if (top === undefined || top < 1 || top > MOST_TOP_ROWS) return { kind: 'Sort', ...sort };
  return { kind: 'TopK', ...sort, top, ...((groups.keyCount > 0 || groups.withTies) && { groups }) };
}

export function lowerWindow(lowerer: Lowerer, window: Window, needed: ReadonlySet<number>): Lowered {
  if (!window.calls.some(({ id }) => needed.has(id))) return lowerer.lower(window.input, needed);
  const stack = stackFrom(window, needed);
  const { source, definitions } = definitionsOf(stack.bottom.input);
  const columns = new ExpressionList();
  const positionOf = (id: number) => columns.positionOf(definitions.get(id) as Expression);

  const passed = [...definitions.keys()].filter((id) => needed.has(id));
  const output = passed.map(positionOf);
  const keys = sortKeysOf(stack.bottom).map(({ id, ...direction }) => ({ column: positionOf(id), ...direction }));
  const calls = stack.calls.map(({ call }) =>
    mapCall(call, (expression) =>
      rewrite(expression, (part) =>
        part.kind === 'column' ? columnRef(positionOf(part.column), part.type) : undefined,
      ),
    ),
  );
  // Chunks are cut by size, so the rows must take some room.
  if (columns.items.length === 0) columns.positionOf(TRUE);
  const input = arranged(lowerer, lowerer.computing(source, columns.items), keys, stack);
  output.push(...calls.map((_, at) => input.types.length + at));
  const available = [...input.types, ...calls.map(({ type }) => type)];
  const types = output.map((position) => available[position]);
  return {
    node: { kind: 'Window', id: lowerer.newNodeId(), types, inputs: [input], keys, calls, output },
    ids: [...passed, ...idsOf(stack.calls)],
  };
}
