import { type Item, joinArray, moreDimensions, splitArray } from '../../types/array.js';
import { sqlError } from '../../types/errors.js';
import { arrayOf, type ElementType, type Value } from '../../types/sql-type.js';
import { checkTextLength } from '../../types/text.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { fromItem, itemsOf, toItem } from './items.js';

/** What `ARRAY[a, b]`, `array[i]` and `array[i:j]` become. */
export const ARRAY_OF = 'array of';
export const ARRAY_ELEMENT = 'array element';
export const ARRAY_SLICE = 'array slice';

function concatenate(a: string | null, b: string | null): string | null {
  if (a === null || b === null) return a ?? b;
  if (a === '{}' || b === '{}') return a === '{}' ? b : a;
  checkTextLength(a.length + b.length);
  return `${a.slice(0, -1)},${b.slice(1)}`;
}

function trim(array: string, count: number): string {
  const items = splitArray(array);
  if (count >= 0 && count <= items.length) return joinArray(items.slice(0, items.length - count));
  throw sqlError('array_subscript_error', `number of elements to trim must be between 0 and ${items.length}`);
}

function fill(item: Item, dimensions: string | null): string {
  const lengths = dimensions === null ? [null] : splitArray(dimensions);
  if (lengths.includes(null)) throw sqlError('null_value_not_allowed', 'dimensions cannot be null');
  if (lengths.length > 1) throw moreDimensions();
  const length = Number(lengths.at(0) ?? 0);
  if (length < 0) throw sqlError('program_limit_exceeded', 'an array cannot have a negative size');
  checkTextLength(length * 2);
  return joinArray(new Array<Item>(length).fill(item));
}

/** An overload that gives an array of the type that it takes. */
function giving(body: (type: ElementType) => ScalarFunction['body'], nulls?: 'both') {
  return (type: ElementType) => ({ returns: arrayOf(type), body: body(type), nulls });
}

const single = (value: Value | null, type: ElementType) => joinArray([toItem(value, type)]);
const cat = giving(() => concatenate, 'both');
const append = giving(
  (type) => (array: string | null, value: Value | null) => concatenate(array, single(value, type)),
  'both',
);
const prepend = giving(
  (type) => (value: Value | null, array: string | null) => concatenate(single(value, type), array),
  'both',
);

const TWO_ARRAYS = ['anycompatiblearray', 'anycompatiblearray'] as const;
const VALUE_LAST = ['anycompatiblearray', 'anycompatible'] as const;
const VALUE_FIRST = ['anycompatible', 'anycompatiblearray'] as const;

export const BUILDING: readonly ScalarFunction[] = [
  ...polymorphic(
    { name: ARRAY_OF, args: ['anyelement'], variadic: {} },
    giving(
      (type) =>
        (...values: (Value | null)[]) =>
          joinArray(values.map((value) => toItem(value, type))),
      'both',
    ),
  ),
  ...polymorphic({ name: ARRAY_ELEMENT, args: ['anyarray', 'integer'] }, (type) => ({
    returns: type,
    nulls: 'result' as const,
    body: (array: string, index: number) => fromItem(itemsOf(array)[index - 1], type),
  })),
  ...polymorphic(
    { name: ARRAY_SLICE, args: ['anyarray', 'integer', 'integer'] },
    giving(
      () => (array: string, first: number, last: number) =>
        joinArray(itemsOf(array).slice(Math.max(first - 1, 0), Math.max(last, 0))),
    ),
  ),
  ...polymorphic({ name: '||', args: TWO_ARRAYS, summary: 'Joins two arrays, or an array and one more element.' }, cat),
  ...polymorphic({ name: '||', args: VALUE_LAST }, append),
  ...polymorphic({ name: '||', args: VALUE_FIRST }, prepend),
  ...polymorphic({ name: 'array_cat', args: TWO_ARRAYS, summary: 'One array followed by the other.' }, cat),
  ...polymorphic({ name: 'array_append', args: VALUE_LAST, summary: 'The array with a new last element.' }, append),
  ...polymorphic({ name: 'array_prepend', args: VALUE_FIRST, summary: 'The array with a new first element.' }, prepend),
  ...polymorphic(
    { name: 'trim_array', args: ['anyarray', 'integer'], summary: 'The array without that many of its last elements.' },
    giving(() => trim),
  ),
  ...polymorphic(
    { name: 'array_reverse', args: ['anyarray'], summary: 'The elements from last to first.' },
    giving(() => (array: string) => joinArray(splitArray(array).reverse())),
  ),
  ...polymorphic(
    {
      name: 'array_fill',
      args: ['anyelement', 'integer[]'],
      summary: 'An array of one value, as long as `ARRAY[n]` says.',
    },
    giving((type) => (value: Value | null, dimensions: string | null) => fill(toItem(value, type), dimensions), 'both'),
  ),
];
