import type * as pg from 'libpg-query';
import { columnsOf, type Expression, expressionKey, isVolatile, literal } from '../../expressions/expression.js';
import { aggregateOverloads, scalarOverloads, setOverloads } from '../../functions/registry.js';
import { WINDOW_FUNCTIONS } from '../../functions/windows.js';
import { type Computed, computed, newId, type Ordering, reference } from '../../plan/attribute.js';
import type { Logical } from '../../plan/logical.js';
import { freeColumns } from '../../plan/traverse.js';
import { sortKeysOf, type WindowCall, type WindowComputation } from '../../plan/window.js';
import { quoted, sqlError, unsupported } from '../../types/errors.js';
import { expandAggregate, when } from '../scalars/terms.js';
import { directionOf, keyValues, sortClauses } from '../select/ordering.js';
import { coerceArgument, settled } from '../typing/coercion.js';
import { comparable } from '../typing/comparable.js';
import { resolveCall } from '../typing/overloads.js';
import { bindFrame, type FramePlan, hasFrameClause, type OrderKey } from './window-frames.js';

/** What OVER or the WINDOW clause says. */
interface Definition {
  readonly partition: readonly Expression[];
  readonly order: readonly OrderKey[];
  readonly frame: FramePlan;
  readonly hasFrame: boolean;
}

/** The calls that have the same keys. */
interface Window {
  readonly partition: readonly number[];
  readonly order: readonly Ordering[];
  readonly calls: Map<string, WindowCall>;
}

export function isWindowFunction(name: string): boolean {
  return WINDOW_FUNCTIONS.some((overload) => overload.name === name);
}

/**
 * As in PostgreSQL, keys that were named later are sorted by first. A window also comes just before those whose keys
 * are the start of its own, and so need no sort.
 */
function compareWindows(a: Window, b: Window): number {
  const [ours, theirs] = [sortKeysOf(a), sortKeysOf(b)];
  for (const [at, x] of ours.slice(0, theirs.length).entries()) {
    const y = theirs[at];
    const order = y.id - x.id || +y.descending - +x.descending || +y.nullsFirst - +x.nullsFirst;
    if (order !== 0) return order;
  }
  return theirs.length - ours.length;
}

/** Collects the window functions of one SELECT while its expressions are bound, then plans them. */
export class Windowing {
  private readonly named = new Map<string, Definition>();
  private readonly windows = new Map<string, Window>();
  private readonly columns = new Map<string, Computed>();
  private readonly ids = new Set<number>();
  /** The columns that frames' offsets name. They must belong to an outer query. */
  private readonly offsetColumns = new Set<number>();

  constructor(
    definitions: readonly pg.Node[],
    private readonly bind: (node: pg.Node, clause: string) => Expression,
  ) {
    for (const { WindowDef: written } of definitions as { WindowDef: pg.WindowDef }[]) {
      const { name = '' } = written;
      if (this.named.has(name)) throw sqlError('windowing_error', `window ${quoted(name)} is already defined`);
      this.named.set(name, this.define(written));
    }
  }

  /** What the windows read, to be computed below them. */
  get inputs(): readonly Computed[] {
    return [...this.columns.values()];
  }

  has(id: number): boolean {
    return this.ids.has(id);
  }

  /** An expression for the value of a call that has OVER. */
  add(name: string, node: pg.FuncCall): Expression {
    const given = (node.args ?? []).map((arg) => this.bindInner(arg, 'window function arguments'));
    const filter = node.agg_filter && coerceArgument(this.bindInner(node.agg_filter, 'FILTER'), 'boolean', 'FILTER');
    const overloads = WINDOW_FUNCTIONS.filter((overload) => overload.name === name);
    const others = [...scalarOverloads(name), ...setOverloads(name)];
    if (node.agg_within_group) throw unsupported('OVER with WITHIN GROUP');
    if (overloads.length === 0 && aggregateOverloads(name).length === 0) {
      resolveCall(others, name, given);
      throw sqlError('wrong_object_type', `${name} has OVER, but is neither a window function nor an aggregate`);
    }
    if (node.agg_distinct) throw unsupported('DISTINCT in a window function');
    if (node.agg_order) throw unsupported("ORDER BY among a window function's arguments");

    const over = node.over as pg.WindowDef;
    const definition = over.name ? this.find(over.name) : this.define(over);
    const window = this.windowOf(definition);
    const input = (value: Expression) => (value.kind === 'literal' ? value : reference(this.column(value)));
    if (overloads.length > 0) {
      const { overload, args } = resolveCall(overloads, name, given);
      if (filter) throw unsupported('FILTER on a window function that is not an aggregate');
      const framed = name.endsWith('_value') && { frame: definition.frame(input) };
      return this.collect(window, {
        name,
        type: overload.returns,
        args: args.map(input),
        ...framed,
      } as WindowComputation);
    }

    const countsRows = name === 'count' && given.length === 0;
    if (countsRows && !node.agg_star) throw sqlError('wrong_object_type', 'count() must be written count(*)');
    const frame = definition.frame(input);
    return expandAggregate(name, countsRows ? [literal(1, 'boolean')] : given, (kind, value, type) => {
      const args = countsRows && !filter ? [] : [input(filter ? when(filter, value) : value)];
      return this.collect(window, { name: 'aggregate', kind, type, args, frame });
    });
  }

  /** `input` has the columns of `inputs`. */
  plan(input: Logical): Logical {
    if (this.windows.size > 0 && [...this.offsetColumns].some((id) => !freeColumns(input).has(id))) {
      throw sqlError('invalid_column_reference', "a frame's offset must not read the query's columns");
    }
    return [...this.windows.values()].sort(compareWindows).reduce<Logical>(
      (below, { partition, order, calls }) => ({
        kind: 'window',
        input: below,
        partition,
        order,
        calls: [...calls.values()],
      }),
      input,
    );
  }

  private bindInner(node: pg.Node, clause: string): Expression {
    const expression = this.bind(node, clause);
    if ([...columnsOf([expression])].some((id) => this.has(id))) {
      throw sqlError('windowing_error', `window functions are not allowed in ${clause}`);
    }
    return expression;
  }

  private bindOffset(node: pg.Node, clause: string): Expression {
    const offset = this.bindInner(node, clause);
    if (isVolatile(offset)) throw unsupported("random() in a frame's offset");
    if (offset.kind === 'literal' || JSON.stringify(node).includes('"SubLink":')) return offset;
    for (const id of columnsOf([this.column(offset).expression])) this.offsetColumns.add(id);
    return offset;
  }

  private find(name: string): Definition {
    const definition = this.named.get(name);
    if (!definition) throw sqlError('undefined_object', `window ${quoted(name)} does not exist`);
    return definition;
  }

  private define(written: pg.WindowDef): Definition {
    const { refname = '', partitionClause, orderClause } = written;
    const base = refname ? this.find(refname) : undefined;
    const bindKey = (node: pg.Node) => settled(this.bindInner(node, 'window definitions'));
    const ownOrder =
      orderClause &&
      sortClauses(orderClause).map((key) => ({
        value: bindKey(key.node as pg.Node),
        ...directionOf(key),
      }));
    const partition = partitionClause?.flatMap(keyValues).map(bindKey) ?? base?.partition ?? [];
    const refuse = (what: string) => sqlError('windowing_error', `cannot ${what} of window ${quoted(refname)}`);
    if (base && partitionClause) throw refuse('override the PARTITION BY');
    if (base?.order.length && ownOrder) throw refuse('override the ORDER BY');
    if (base?.hasFrame) throw refuse('copy the frame');
    const order = ownOrder ?? base?.order ?? [];
    const frame = bindFrame(written, order, (node, clause) => this.bindOffset(node, clause));
    return { partition, order, frame, hasFrame: hasFrameClause(written) };
  }

  private column(expression: Expression): Computed {
    const key = expressionKey(expression);
    const column = this.columns.get(key) ?? computed(expression);
    this.columns.set(key, column);
    return column;
  }

  private windowOf(definition: Definition): Window {
    const keyId = (value: Expression) => this.column(comparable(value)).id;
    const order = definition.order.map(({ value, ...direction }) => ({ id: keyId(value), ...direction }));
    const partition = [...new Set(definition.partition.map(keyId))];
    const key = JSON.stringify([partition, order]);
    const window = this.windows.get(key) ?? { partition, order, calls: new Map<string, WindowCall>() };
    this.windows.set(key, window);
    return window;
  }

  private collect({ calls }: Window, computation: WindowComputation): Expression {
    const key = JSON.stringify(computation);
    const call = calls.get(key) ?? { ...computation, id: newId() };
    calls.set(key, call);
    this.ids.add(call.id);
    return reference(call);
  }
}
