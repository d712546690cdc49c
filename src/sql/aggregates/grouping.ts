import type * as pg from 'libpg-query';
import { literal, TRUE } from '../../expressions/expression.js';
import { mergeKind } from '../../functions/accumulators/accumulator.js';
import {
  type Attribute,
  attributeOf,
  type Computed,
  computed,
  idsOf,
  reference,
  renumbered,
  unchanged,
} from '../../plan/attribute.js';
import { type AggregateCall, extended, type Logical, outputIds, outputOf } from '../../plan/logical.js';
import { ZERO } from '../../types/decimal.js';
import { limitError } from '../../types/errors.js';
import { LIMITS } from '../../types/limits.js';
import { coalesce } from '../scalars/terms.js';
import { groupable } from '../typing/comparable.js';

/** Groups by SQL's equality. Where that is not the equality of stored values, a group shows the first of its values. */
export function groupedBy(input: Logical, keys: readonly Computed[], calls: readonly AggregateCall[] = []): Logical {
  const shown: AggregateCall[] = [];
  const plain = keys.map((key) => {
    const compared = groupable(key.expression);
    if (compared === key.expression) return key;
    shown.push({ ...attributeOf(key), kind: 'first', argument: key.expression });
    return computed(compared);
  });
  return { kind: 'aggregate', input, keys: plain, aggregates: [...shown, ...calls] };
}

/** Merges partial results of the calls, which are in the calls' own columns. `group` runs the aggregates that do so. */
export function mergingPartials(calls: readonly AggregateCall[], group: (totals: AggregateCall[]) => Logical): Logical {
  const totals = calls.map((call) => renumbered({ ...call, kind: mergeKind(call.kind), argument: reference(call) }));
  // A sum of no counts is NULL.
  const results = calls.map(({ id, kind }, at) => ({
    id,
    expression: kind === 'count' ? coalesce(reference(totals[at]), literal(ZERO, 'bigint')) : reference(totals[at]),
  }));
  return extended(group(totals), results);
}

/** The rows without repeats. */
export function distinctRows(input: Logical, columns: readonly (Attribute | Computed)[] = outputOf(input)): Logical {
  return groupedBy(input, columns.length > 0 ? columns.map(unchanged) : [computed(TRUE)]);
}

/** The rows of several plans that use the same ids. A column that a plan lacks is NULL in its rows. */
export function stacked(plans: readonly Logical[], columns: readonly Attribute[]): Logical {
  const branches = plans.map((plan) => {
    const present = outputIds(plan);
    const nulls = columns
      .filter(({ id }) => !present.has(id))
      .map(({ id, type }) => ({ id, expression: literal(null, type) }));
    return { plan: extended(plan, nulls), ids: idsOf(columns) };
  });
  return { kind: 'append', columns, branches };
}

function checkedSets<T>(count: number, list: () => T): T {
  if (count <= LIMITS.groupingSets) return list();
  throw limitError('statement_too_complex', `a query may have at most ${LIMITS.groupingSets} grouping sets`);
}

function product(factors: readonly Computed[][][]): Computed[][] {
  return factors.reduce(
    (sets, choices) =>
      checkedSets(sets.length * choices.length, () => sets.flatMap((set) => choices.map((more) => [...set, ...more]))),
    [[]],
  );
}

/** The sets of keys that a GROUP BY stands for. `keyOf` gives one object for keys that are alike. */
export function groupingSets(
  { groupClause = [], groupDistinct }: pg.SelectStmt,
  keyOf: (node: pg.Node) => Computed,
): Computed[][] {
  const keysOf = (node: pg.Node): Computed[] =>
    'RowExpr' in node && node.RowExpr.row_format === 'COERCE_IMPLICIT_CAST'
      ? (node.RowExpr.args ?? []).flatMap(keysOf)
      : [keyOf(node)];
  const setsOf = (node: pg.Node): Computed[][] => {
    if (!('GroupingSet' in node)) return [keysOf(node)];
    const { kind, content = [] } = node.GroupingSet;
    if (kind === 'GROUPING_SET_SETS') return content.flatMap(setsOf);
    const units = content.map(keysOf);
    if (kind === 'GROUPING_SET_CUBE') return product(units.map((unit) => [unit, []]));
    return [...units.map((_, dropped) => units.slice(0, units.length - dropped).flat()), []];
  };
  const sets = product(groupClause.map(setsOf)).map((set) => [...new Set(set)]);
  return groupDistinct ? [...new Map(sets.map((set) => [idsOf(set).sort().join(), set])).values()] : sets;
}
