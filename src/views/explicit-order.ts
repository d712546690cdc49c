import { call } from '../expressions/expression.js';
import { type Attribute, computed, type Ordering, reference } from '../plan/attribute.js';
import { filtered, isFence, type Logical, type LogicalOf, outputOf } from '../plan/logical.js';
import { mapInputs } from '../plan/traverse.js';
import { numbering, sortKeysOf } from '../plan/window.js';
import { bigint } from './signed-rows.js';

/** A plan that has lost the order of its rows, and the columns that would restore it. */
interface Unordered {
  readonly plan: Logical;
  readonly order: readonly Ordering[];
}

export function ascendingBy({ id }: Pick<Attribute, 'id'>): Ordering {
  return { id, descending: false, nullsFirst: false };
}

export function sorted(input: Logical, keys: readonly Ordering[]): Logical {
  return keys.length > 0 ? { kind: 'sort', input, keys } : input;
}

export function followsOrder({ aggregates }: LogicalOf<'aggregate'>): boolean {
  return aggregates.some(({ kind }) => kind === 'first' || kind === 'concatenation');
}

function numbered({ offset, count }: LogicalOf<'limit'>, { plan, order }: Unordered): Logical {
  const position = numbering('row_number');
  const test = (name: string, rows: number) => call(name, reference(position), bigint(rows));
  const wanted = [...(offset > 0 ? [test('>', offset)] : []), ...(count === null ? [] : [test('<=', offset + count)])];
  return filtered({ kind: 'window', input: plan, partition: [], order, calls: [position] }, wanted);
}

function unordered(node: Logical): Unordered {
  if (!('input' in node)) return { plan: mapInputs(node, withExplicitOrder), order: [] };
  const below = unordered(node.input);
  const { plan: input, order } = below;
  switch (node.kind) {
    case 'sort':
      return { plan: input, order: [...node.keys, ...order] };
    case 'filter':
      return { plan: { ...node, input }, order };
    case 'expand':
      return { plan: { ...node, input }, order: [...order, ascendingBy({ id: node.ordinality })] };
    case 'project': {
      const copies = order.map(({ id }) =>
        computed(reference(outputOf(input).find((each) => each.id === id) as Attribute)),
      );
      const plan = { ...node, input, columns: [...node.columns, ...copies] };
      return { plan, order: order.map((key, at) => ({ ...key, id: copies[at].id })) };
    }
    case 'limit':
      return { plan: isFence(node) ? { ...node, input } : numbered(node, below), order };
    case 'window':
      return {
        plan: { ...node, input: sorted(input, order), mustSort: undefined },
        order: [...sortKeysOf(node), ...order],
      };
    case 'aggregate':
      return { plan: { ...node, input: followsOrder(node) ? sorted(input, order) : input }, order: [] };
  }
}

/**
 * Stored rows have no order, so a sort is left only right below a window or aggregate that relies on it, and a LIMIT
 * becomes a filter on row numbers. The plan may gain columns.
 */
export function withExplicitOrder(plan: Logical): Logical {
  return unordered(plan).plan;
}
