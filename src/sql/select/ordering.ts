import type * as pg from 'libpg-query';
import type { Expression } from '../../expressions/expression.js';
import { type Computed, computed, idsOf, type Ordering } from '../../plan/attribute.js';
import { extended, type Logical, outputIds } from '../../plan/logical.js';
import type { WindowCall } from '../../plan/window.js';
import { unsupported } from '../../types/errors.js';
import { builtInName, required } from '../parse.js';
import { comparable } from '../typing/comparable.js';

export type Direction = Omit<Ordering, 'id'>;

export interface SortItem extends Direction {
  readonly expression: Expression;
}

export const ASCENDING: Direction = { descending: false, nullsFirst: false };

export function directionOf({ sortby_dir: direction, sortby_nulls: nulls, useOp }: pg.SortBy): Direction {
  const operator = direction === 'SORTBY_USING' ? builtInName(useOp) : direction === 'SORTBY_DESC' ? '>' : '<';
  if (operator !== '<' && operator !== '>') throw unsupported(`ORDER BY ... USING ${operator}`);
  const descending = operator === '>';
  return { descending, nullsFirst: nulls === 'SORTBY_NULLS_DEFAULT' ? descending : nulls === 'SORTBY_NULLS_FIRST' };
}

/** A row sorts and groups as its values do in turn. COALESCE keeps those from naming or numbering a target. */
export function keyValues(node: pg.Node): pg.Node[] {
  const values = 'RowExpr' in node ? node.RowExpr.args : undefined;
  return (
    values?.flatMap((value) => ('RowExpr' in value ? keyValues(value) : { CoalesceExpr: { args: [value] } })) ?? [node]
  );
}

/** NULLS FIRST and NULLS LAST do not reach inside a row. */
export function sortClauses(nodes: readonly pg.Node[] = [], spreadsRows = true): pg.SortBy[] {
  return nodes.flatMap((node) => {
    if (!('SortBy' in node)) return [];
    const key = required(node.SortBy.node);
    if (!spreadsRows || !('RowExpr' in key)) return node.SortBy;
    return keyValues(key).map((value): pg.SortBy => ({
      ...node.SortBy,
      node: value,
      sortby_nulls: 'SORTBY_NULLS_DEFAULT',
    }));
  });
}

/** The input with a column for each item's key, and the order of those columns. */
export function withKeys(input: Logical, items: readonly SortItem[]): { plan: Logical; keys: Ordering[] } {
  const own = outputIds(input);
  const added: Computed[] = [];
  const keys = items.map(({ expression, descending, nullsFirst }) => {
    const key = comparable(expression);
    const id = key.kind === 'column' && own.has(key.column) ? key.column : added[added.push(computed(key)) - 1].id;
    return { id, descending, nullsFirst };
  });
  return { plan: extended(input, added), keys };
}

export function sortedBy(input: Logical, items: readonly SortItem[]): Logical {
  if (items.length === 0) return input;
  const { plan, keys } = withKeys(input, items);
  return { kind: 'sort', input: plan, keys };
}

export function windowOver(
  input: Logical,
  partition: readonly Expression[],
  order: readonly SortItem[],
  calls: readonly WindowCall[],
): Logical {
  const { plan, keys } = withKeys(input, [...partition.map((expression) => ({ expression, ...ASCENDING })), ...order]);
  return {
    kind: 'window',
    input: plan,
    partition: idsOf(keys.slice(0, partition.length)),
    order: keys.slice(partition.length),
    calls,
  };
}
