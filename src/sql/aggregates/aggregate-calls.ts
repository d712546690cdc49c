import { type Expression, expressionKey, TRUE } from '../../expressions/expression.js';
import { computed, reference } from '../../plan/attribute.js';
import { sqlError } from '../../types/errors.js';
import { expandAggregate, when } from '../scalars/terms.js';
import { ASCENDING, type SortItem } from '../select/ordering.js';
import { settled } from '../typing/coercion.js';
import { Aggregation } from './aggregation.js';

/** An aggregate call with its arguments bound. */
export interface BoundAggregate {
  readonly name: string;
  /** Null for `*`. */
  readonly args: readonly Expression[] | null;
  readonly distinct: boolean;
  readonly filter: Expression | undefined;
  readonly order: readonly SortItem[];
}

/** Repeats make no difference to these. */
const IGNORES_REPEATS = /^(min|max|bool_and|bool_or|every)$/;

/** NULL for the rows that FILTER leaves out, for which `value` is not evaluated. */
export function onlyIf(filter: Expression | undefined, value: Expression): Expression {
  return filter ? when(filter, value) : value;
}

function addDistinct(
  aggregation: Aggregation,
  { name, filter, order }: BoundAggregate,
  given: readonly Expression[],
): Expression {
  const written = given.map(expressionKey);
  const places = order.map(({ expression }) => written.indexOf(expressionKey(expression)));
  if (places.includes(-1)) {
    throw sqlError(
      'invalid_column_reference',
      'in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list',
    );
  }
  const varying = given.map((arg) => arg.kind !== 'literal');
  const { feed, collect } = aggregation.feed(['distinct', given, filter, order], () => {
    const distinct = [...given.map((arg) => onlyIf(filter, settled(arg))), filter ?? TRUE].map(computed);
    // PostgreSQL finds repeats by sorting, and so gives the values in order.
    const items = [
      ...order.map((item, at) => ({ ...item, place: places[at] })),
      ...given.map((_, place) => ({ ...ASCENDING, place })),
    ];
    return {
      values: distinct,
      distinct: distinct.filter(
        (column, at) => at === 0 || column.expression.kind !== 'literal' || (filter && at === given.length),
      ),
      order: items.flatMap(({ place, ...direction }) =>
        varying[place] ? [{ ...direction, expression: reference(distinct[place]) }] : [],
      ),
    };
  });
  const args = given.map((arg, at) => (varying[at] ? reference(feed.values[at]) : arg));
  const passes = filter && reference(feed.values[given.length]);
  return expandAggregate(name, args, (kind, value, type) => collect(kind, onlyIf(passes, value), type));
}

export function countDistinctRows(
  aggregation: Aggregation,
  values: readonly Expression[],
  filter: Expression,
): Expression {
  const columns = [filter, ...values.map((value) => onlyIf(filter, value))];
  const { feed, collect } = aggregation.feed(['rows', columns], () => ({ distinct: columns.map(computed) }));
  return collect('count', when(reference(feed.distinct[0]), TRUE), 'bigint');
}

/** An expression for the aggregate's value. */
export function addAggregate(aggregation: Aggregation, call: BoundAggregate): Expression {
  const { name, args, distinct, filter } = call;
  if (name === 'count' && args?.length === 0) throw sqlError('wrong_object_type', 'count() must be written count(*)');
  const given = args ?? (name === 'count' ? [TRUE] : []);
  if (distinct && !IGNORES_REPEATS.test(name)) return addDistinct(aggregation, call, given);
  const order = call.order.map((item) => ({ ...item, expression: onlyIf(filter, item.expression) }));
  const { collect } = aggregation.feed(order, () => ({ order }));
  return expandAggregate(name, given, (kind, value, type) =>
    collect(kind, args || filter ? onlyIf(filter, value) : null, type),
  );
}
