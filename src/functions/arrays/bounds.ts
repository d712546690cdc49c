import type { Value } from '../../types/sql-type.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { itemsOf } from './items.js';

/** The length along one dimension. An empty array has no dimensions. */
export function extent(array: string, dimension = 1): number {
  return dimension === 1 ? itemsOf(array).length : 0;
}

/** A function that is NULL for a dimension that the array lacks. */
function bound(name: string, args: readonly 'integer'[], summary: string, answer: (length: number) => Value) {
  const body = (array: string, dimension?: number) => {
    const length = extent(array, dimension);
    return length > 0 ? answer(length) : null;
  };
  const rest = { returns: typeof answer(1) === 'string' ? 'text' : 'integer', nulls: 'result', body } as const;
  return polymorphic({ name, args: ['anyarray', ...args], summary }, () => rest);
}

export const BOUNDS: readonly ScalarFunction[] = [
  ...polymorphic({ name: 'cardinality', args: ['anyarray'], summary: 'The number of elements.' }, () => ({
    returns: 'integer' as const,
    body: extent,
  })),
  ...bound('array_length', ['integer'], 'The length of dimension 1; NULL if the array is empty.', (length) => length),
  ...bound('array_lower', ['integer'], 'The first subscript of dimension 1; NULL if the array is empty.', () => 1),
  ...bound(
    'array_upper',
    ['integer'],
    'The last subscript of dimension 1; NULL if the array is empty.',
    (length) => length,
  ),
  ...bound('array_ndims', [], 'The number of dimensions: 1, or NULL if the array is empty.', () => 1),
  ...bound('array_dims', [], 'The first and last subscript as text, such as `[1:3]`.', (length) => `[1:${length}]`),
];
