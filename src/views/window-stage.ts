import { call } from '../expressions/expression.js';
import { ORDERLESS } from '../functions/accumulators/accumulator.js';
import { type Attribute, reference } from '../plan/attribute.js';
import { filtered, type Logical, type LogicalOf, outputOf } from '../plan/logical.js';
import { sortKeysOf, type WindowCall } from '../plan/window.js';
import { stacked } from '../sql/aggregates/grouping.js';
import { ascendingBy, sorted } from './explicit-order.js';
import { bigint, identical, matchedValue } from './signed-rows.js';
import type { Operation, RowTest, Shortcut } from './stage.js';

function treatsPeersAlike(each: WindowCall): boolean {
  if (each.name !== 'aggregate') return ['rank', 'dense_rank', 'percent_rank', 'cume_dist'].includes(each.name);
  return ORDERLESS.includes(each.kind) && each.frame.start.kind !== 'rows' && each.frame.end.kind !== 'rows';
}

/** Ties are broken by the whole row, so that the result does not depend on how the input is stored. */
export function windowStage(node: LogicalOf<'window'>, input: Logical): Operation {
  const { partition, order, calls, top } = node;
  const columns = outputOf(input);
  const keys = [...new Set(partition)].flatMap((id) => columns.filter((column) => column.id === id));
  const earlier = node.input.kind === 'sort' ? node.input.keys : [];
  const ties = [...earlier, ...columns.map(ascendingBy)].filter(
    ({ id }, at, all) => all.findIndex((key) => key.id === id) === at && !sortKeysOf(node).some((key) => key.id === id),
  );
  const windowed = (rows: Logical): Logical => {
    if (calls.every(({ name }) => name === 'row_number')) return { ...node, input: rows, order: [...order, ...ties] };
    return { ...node, input: calls.every(treatsPeersAlike) ? rows : sorted(rows, ties) };
  };
  const position = calls.find(({ name }) => name === 'rank') ?? calls.find(({ name }) => name === 'row_number');
  if (top === undefined || !position) return { method: 'groups', input, keys, compute: windowed };

  const compute = (rows: Logical) => filtered(windowed(rows), [call('<=', reference(position), bigint(top))]);
  const first = order.at(0);
  const isBehindLast: RowTest | undefined =
    first &&
    ((stored) => {
      const own = columns.find(({ id }) => id === first.id) as Attribute;
      const isLast = call('=', reference(stored(position.id)), bigint(top));
      return [isLast, call(first.descending ? '<' : '>', matchedValue(own), matchedValue(stored(first.id)))];
    });
  // A row that is not among the first gets there only if one of those goes.
  const shortcut: Shortcut = {
    merge: (stored, _, added) => compute(stacked([stored, added], columns)),
    ignoresIf: isBehindLast,
    breaksIf: (stored) =>
      identical(
        columns,
        columns.map(({ id }) => stored(id)),
      ),
  };
  return { method: 'top', input, keys, compute, shortcut };
}
