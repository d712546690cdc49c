import { moreDimensions, quoteItem, splitArray } from '../../types/array.js';
import { arrayOf, ELEMENT_TYPES, type ElementType, type Value } from '../../types/sql-type.js';
import { columnOf } from '../../vector/column.js';
import type { AggregateFunction, Term, Terms } from '../aggregate-function.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { listedRows, type RowSet, type SetFunction } from '../set-function.js';
import { extent } from './bounds.js';
import { fromItem, toItem } from './items.js';

// Between arrays and rows.

function unnest(array: string, type: ElementType): RowSet {
  const items = splitArray(array);
  return {
    length: items.length,
    slice: (_, start, end) =>
      columnOf(
        type,
        items.slice(start, end).map((item) => fromItem(item, type)),
      ),
  };
}

function subscripts(array: string, dimension: number, reverse = 0): RowSet {
  const length = extent(array, dimension);
  return listedRows(['integer'], [Array.from({ length }, (_, at) => (reverse ? length - at : at + 1))]);
}

const SUBSCRIPTS = { columns: [{ type: 'integer' }], body: subscripts } as const;

export const ARRAY_SETS: readonly SetFunction[] = [
  ...polymorphic({ name: 'unnest', args: ['anyarray'], summary: 'A row for each element.' }, (type) => ({
    columns: [{ type }],
    body: (array: string) => unnest(array, type),
  })),
  ...polymorphic(
    {
      name: 'generate_subscripts',
      args: ['anyarray', 'integer'],
      summary: 'A row for each subscript of dimension 1; last to first if a third argument is true.',
    },
    () => SUBSCRIPTS,
  ),
  ...polymorphic({ name: 'generate_subscripts', args: ['anyarray', 'integer', 'boolean'] }, () => SUBSCRIPTS),
];

const PIECE = 'array piece';

function fromPiecesName(type: ElementType): string {
  return `${type}[] from pieces`;
}

/** `array_agg` concatenates a comma and an element for each row. */
export const ARRAY_PIECES: readonly ScalarFunction[] = ELEMENT_TYPES.flatMap((type) => [
  {
    name: PIECE,
    args: [type],
    returns: 'text',
    nulls: 'both',
    body: (value: Value | null) => `,${quoteItem(toItem(value, type))}`,
  },
  {
    name: fromPiecesName(type),
    args: ['text'],
    returns: arrayOf(type),
    body: (pieces: string) => `{${pieces.slice(1)}}`,
  },
]);

export const ARRAY_AGG: readonly AggregateFunction[] = [
  ...polymorphic(
    { name: 'array_agg', args: ['anyelement'], summary: 'The values, NULLs too, as an array.' },
    (type) => ({
      define: (terms: Terms, value: Term) =>
        terms.call(fromPiecesName(type), terms.part('concatenation', terms.call(PIECE, value))),
    }),
  ),
  ...polymorphic({ name: 'array_agg', args: ['anyarray'] }, () => ({
    define(): never {
      throw moreDimensions();
    },
  })),
];
