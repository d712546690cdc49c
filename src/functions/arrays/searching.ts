import { joinArray, splitArray } from '../../types/array.js';
import { sqlError } from '../../types/errors.js';
import { arrayOf, type ElementType, type Value } from '../../types/sql-type.js';
import { compareText } from '../../types/text.js';
import { type Comparison, holdsForOrder } from '../comparison.js';
import { type Declaration, polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { COMPARABLE_ELEMENTS, type Key, keyOf, keysOf, toItem } from './items.js';

/** `value op ANY (array)`. After those two, it takes the operator, and whether ALL stands in place of ANY. */
export const COMPARE_WITH_ELEMENTS = 'compare with elements';

function quantified(key: Key, keys: readonly Key[], operator: Comparison, all: number): number | null {
  if (keys.length === 0) return all;
  if (key === null) return null;
  const settles = (other: Key) => other !== null && Number(holdsForOrder(operator, compareText(key, other))) !== all;
  if (keys.some(settles)) return 1 - all;
  return keys.includes(null) ? null : all;
}

type Instance = Pick<ScalarFunction, 'returns' | 'body' | 'nulls'>;

function comparing(declaration: Declaration, instance: (type: ElementType) => Instance): ScalarFunction[] {
  return polymorphic(declaration, instance, COMPARABLE_ELEMENTS);
}

/** A NULL element is never among another array's. */
function setTest(name: string, quantifier: 'every' | 'some', subject: 0 | 1, summary: string): ScalarFunction[] {
  return comparing({ name, args: ['anyarray', 'anyarray'], summary }, (type) => ({
    returns: 'boolean',
    body(...arrays: string[]) {
      const others = new Set(keysOf(arrays[1 - subject], type));
      return Number(keysOf(arrays[subject], type)[quantifier]((key) => key !== null && others.has(key)));
    },
  }));
}

/** A function that looks for a value, which may be NULL, in an array. `found` tells which elements equal it. */
function search(
  declaration: Declaration,
  returns: 'integer' | 'integer[]' | 'anyarray',
  answer: (found: boolean[], array: string, extra: Value | null | undefined, type: ElementType) => Value | null,
): ScalarFunction[] {
  return comparing(declaration, (type) => ({
    returns: returns === 'anyarray' ? arrayOf(type) : returns,
    nulls: 'both',
    body(array: string | null, value: Value | null, extra?: Value | null) {
      if (array === null) return null;
      const wanted = keyOf(value, type);
      return answer(
        keysOf(array, type).map((key) => key === wanted),
        array,
        extra,
        type,
      );
    },
  }));
}

function position(found: boolean[], _array: string, start: Value | null = 1): number | null {
  if (found.length === 0) return null;
  if (start === null) throw sqlError('null_value_not_allowed', 'initial position must not be null');
  return found.indexOf(true, Math.max((start as number) - 1, 0)) + 1 || null;
}

function sorted(type: ElementType): Instance {
  return {
    returns: arrayOf(type),
    body(array: string, descending = 0, nullsFirst: number = descending) {
      const keys = keysOf(array, type);
      const items = splitArray(array);
      const present = items.flatMap((item, at) => (keys[at] === null ? [] : [{ item, key: keys[at] }]));
      present.sort((a, b) => compareText(a.key, b.key) * (descending ? -1 : 1));
      const parts = [present.map(({ item }) => item), items.filter((item) => item === null)];
      return joinArray((nullsFirst ? parts.reverse() : parts).flat());
    },
  };
}

const SOUGHT = ['anycompatiblearray', 'anycompatible'] as const;

export const SEARCHING: readonly ScalarFunction[] = [
  ...comparing(
    { name: COMPARE_WITH_ELEMENTS, args: ['anycompatible', 'anycompatiblearray', 'text', 'boolean'] },
    (type) => ({
      returns: 'boolean',
      nulls: 'both',
      body: (value: Value | null, array: string | null, operator: Comparison, all: number) =>
        array === null ? null : quantified(keyOf(value, type), keysOf(array, type), operator, all),
    }),
  ),
  ...setTest('@>', 'every', 1, 'Whether the first array has every element of the second.'),
  ...setTest('<@', 'every', 0, 'Whether the second array has every element of the first.'),
  ...setTest('&&', 'some', 0, 'Whether the arrays share an element.'),
  ...search(
    { name: 'array_position', args: SOUGHT, summary: 'Where the value first occurs, from an optional start; or NULL.' },
    'integer',
    position,
  ),
  ...search({ name: 'array_position', args: [...SOUGHT, 'integer'] }, 'integer', position),
  ...search(
    { name: 'array_positions', args: SOUGHT, summary: 'Every place where the value occurs.' },
    'integer[]',
    (found) => joinArray(found.flatMap((isEqual, at) => (isEqual ? [String(at + 1)] : []))),
  ),
  ...search(
    { name: 'array_remove', args: SOUGHT, summary: 'The array without the elements that equal the value.' },
    'anyarray',
    (found, array) => joinArray(splitArray(array).filter((_, at) => !found[at])),
  ),
  ...search(
    {
      name: 'array_replace',
      args: [...SOUGHT, 'anycompatible'],
      summary: 'The array with the last value in place of each element that equals the first.',
    },
    'anyarray',
    (found, array, replacement, type) =>
      joinArray(splitArray(array).map((item, at) => (found[at] ? toItem(replacement ?? null, type) : item))),
  ),
  ...comparing(
    {
      name: 'array_sort',
      args: ['anyarray'],
      summary: 'The elements in order. Optional flags ask for descending order, and for NULLs first.',
    },
    sorted,
  ),
  ...comparing({ name: 'array_sort', args: ['anyarray', 'boolean'] }, sorted),
  ...comparing({ name: 'array_sort', args: ['anyarray', 'boolean', 'boolean'] }, sorted),
];
