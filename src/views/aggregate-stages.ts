import { call, type Expression, isNull, logical, not } from '../expressions/expression.js';
import { split } from '../optimizer/predicates.js';
import { type Attribute, attributeOf, computed, newId, reference, unchanged } from '../plan/attribute.js';
import {
  type AggregateCall,
  extended,
  filtered,
  type Logical,
  type LogicalOf,
  outputOf,
  projected,
} from '../plan/logical.js';
import { mergingPartials, stacked } from '../sql/aggregates/grouping.js';
import { when } from '../sql/scalars/terms.js';
import { coerce } from '../sql/typing/coercion.js';
import { modifiersOf } from '../sql/typing/modifiers.js';
import { ascendingBy, followsOrder, sorted } from './explicit-order.js';
import { bigint, DIFF, equal, IS_ADDED, lookalikeMarks, matchedValue } from './signed-rows.js';
import type { Operation, Shortcut } from './stage.js';

type Aggregate = LogicalOf<'aggregate'>;

/** A call that reads a column of the stage's input, or counts its rows. */
interface Call extends AggregateCall {
  readonly column?: Attribute;
}

function isRunning({ kind }: AggregateCall): boolean {
  return kind === 'count' || kind === 'exact sum' || kind === 'min' || kind === 'max';
}

function counting(column?: Attribute): Call {
  return { id: newId(), type: 'bigint', kind: 'count', argument: column ? reference(column) : null, column };
}

/** What one row of a change adds to a call. */
function shareOf({ kind, type, column }: Call): Expression {
  if (!column) return reference(DIFF);
  const value = reference(column);
  if (kind === 'count') return when(isNull(value), bigint(0), reference(DIFF));
  if (kind === 'exact sum')
    return call('*', coerce(value, type, 'explicit'), coerce(reference(DIFF), type, 'explicit'));
  return when(IS_ADDED, value);
}

/** No subtraction takes back the least or greatest value, NaN or an infinity. */
function cannotTakeBack({ id, kind, column }: Call, stored: (id: number) => Attribute): Expression[] {
  if (!column || kind === 'count') return [];
  if (kind !== 'exact sum') return [equal(matchedValue(column), matchedValue(stored(id)), false)];
  const value = reference(column);
  return column.type === 'numeric' ? [logical('and', [not(isNull(value)), isNull(call('scale', value))])] : [];
}

function grouped(input: Logical, keys: readonly Attribute[], aggregates: readonly AggregateCall[]): Logical {
  return { kind: 'aggregate', input, keys: keys.map(unchanged), aggregates };
}

/** Counts tell when a group has lost its last row, and a sum its last value. */
function totals(input: Logical, keys: readonly Attribute[], wanted: readonly Call[]): Operation {
  const calls = [...wanted];
  const countOf = (column?: Attribute) =>
    calls.find((each) => each.kind === 'count' && each.column?.id === column?.id) ??
    calls[calls.push(counting(column)) - 1];
  const rows = countOf();
  const sums = wanted.filter(({ kind }) => kind === 'exact sum').map((sum) => ({ sum, count: countOf(sum.column) }));
  const hasAny = (count: Call) => call('>', reference(count), bigint(0));

  const merge: Shortcut['merge'] = (stored, change) => {
    const shares = projected(change, [
      ...keys.map(unchanged),
      ...calls.map((each) => ({ id: each.id, expression: shareOf(each) })),
    ]);
    const parts = stacked([stored, shares], [...keys, ...calls]);
    const merged = mergingPartials(calls, (partials) => grouped(parts, keys, partials));
    const emptied = sums.map(({ sum, count }) => ({ id: sum.id, expression: when(hasAny(count), reference(sum)) }));
    return extended(filtered(merged, keys.length > 0 ? [hasAny(rows)] : []), emptied);
  };
  const canBreak = calls.some(
    ({ kind, column }) => kind !== 'count' && (kind !== 'exact sum' || column?.type === 'numeric'),
  );
  const breaksIf: Shortcut['breaksIf'] = (stored) => [
    logical(
      'or',
      calls.flatMap((each) => cannotTakeBack(each, stored)),
    ),
  ];
  const shortcut = canBreak ? { merge, breaksIf } : { merge };
  return { method: 'totals', input, keys, compute: (all) => grouped(all, keys, calls), shortcut };
}

/** Columns that follow from a primary key become keys too, if that lets the rest be kept as totals. */
function withDependentKeys(node: Aggregate): Aggregate {
  const [dependents, aggregates] = split(node.aggregates, ({ followsKeys }) => followsKeys === true);
  if (!aggregates.every(isRunning)) return node;
  const keys = dependents.map(({ id, argument }) => ({ id, expression: argument as Expression }));
  return { ...node, keys: [...node.keys, ...keys], aggregates };
}

/**
 * Plans an aggregate as stages, which `store` turns into scans. A sum has the greatest scale among its values, and a key
 * must look as it does in some row that is left. So each scale and each look gets totals of its own, which a second stage
 * adds up.
 */
export function aggregateStages(given: Aggregate, rows: Logical, store: (operation: Operation) => Logical): Logical {
  const node = withDependentKeys(given);
  const order = node.input.kind === 'sort' ? node.input.keys : [];
  const args = node.aggregates.map(({ argument }) => (argument ? computed(argument) : undefined));
  const calls = node.aggregates.map((each, at): Call => {
    const column = args[at] && attributeOf(args[at]);
    return column ? { ...each, argument: reference(column), column } : each;
  });
  const keys = node.keys.map(attributeOf);
  const values = [...node.keys, ...args.filter((arg) => arg !== undefined)];

  if (!calls.every(isRunning)) {
    const sortColumns = order.map(({ id }) =>
      computed(reference(outputOf(rows).find((each) => each.id === id) as Attribute)),
    );
    const input = projected(rows, [...values, ...sortColumns]);
    const ties = followsOrder(node) ? values.slice(keys.length).map(ascendingBy) : [];
    const sortKeys = [...order.map((key, at) => ({ ...key, id: sortColumns[at].id })), ...ties];
    return store({ method: 'groups', input, keys, compute: (all) => grouped(sorted(all, sortKeys), keys, calls) });
  }
  const scales = node.aggregates.flatMap(({ kind, argument }) =>
    kind === 'exact sum' && argument?.type === 'numeric' ? computed(call('scale', argument)) : [],
  );
  const looks = lookalikeMarks(keys.filter((_, at) => !modifiersOf(node.keys[at].expression))).map(computed);
  const input = extended(projected(rows, [...values, ...scales]), looks);
  const finerKeys = [...scales, ...looks].map(attributeOf);
  const stored = store(totals(input, [...keys, ...finerKeys], calls));
  if (finerKeys.length === 0) return stored;
  const compute = (all: Logical) =>
    projected(
      mergingPartials(calls, (partials) => grouped(all, keys, partials)),
      [...keys, ...calls].map(unchanged),
    );
  return store({ method: 'sums', input: stored, keys, compute });
}
