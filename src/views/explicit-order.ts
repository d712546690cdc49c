import { type Attribute, computed, type Ordering, reference } from '../plan/attribute.js';
import { isFence, type Logical, type LogicalOf, outputOf } from '../plan/logical.js';
import { numberedLimit } from '../plan/numbered-limit.js';
import { mapInputs } from '../plan/traverse.js';
import { sortKeysOf } from '../plan/window.js';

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

function unordered(node: Logical): Unordered {
  if (!('input' in node)) return { plan: mapInputs(node, withExplicitOrder), order: [] };
  const { plan: input, order } = unordered(node.input);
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
      return { plan: isFence(node) ? { ...node, input } : numberedLimit(node, { input, partition: [], order }), order };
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
