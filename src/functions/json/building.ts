import { type Item, splitArray } from '../../types/array.js';
import { type Condition, sqlError } from '../../types/errors.js';
import { jsonKind, unquoteJson } from '../../types/json-text.js';
import { jsonbArray, jsonbObject, parseJsonb } from '../../types/jsonb.js';
import type { AggregateFunction, Term, Terms } from '../aggregate-function.js';
import { polymorphic } from '../polymorphic.js';
import type { ScalarFunction } from '../scalar-function.js';
import { joinJson } from './conversion.js';
import { type Flavor, FLAVORS, isContainer } from './flavors.js';

// Arrays and objects from values that are already JSON. The type json shows the spacing that PostgreSQL writes.

/** A row as json. It takes each column's quoted name and its value in turn, after what goes between columns. */
export const ROW_JSON = 'row json';
/** `json_agg` of the result of that. */
export const JSON_AGG_OF_ROWS = 'json_agg of rows';

const NULL_KEY: Record<Flavor, Condition> = { json: 'null_value_not_allowed', jsonb: 'invalid_parameter_value' };

function keyText(key: string | null, flavor: Flavor): string {
  if (key === null) throw sqlError(NULL_KEY[flavor], 'a key of a JSON object cannot be null');
  if (isContainer(key)) throw sqlError('invalid_parameter_value', 'a key of a JSON object must be a scalar');
  return jsonKind(key) === 'string' ? unquoteJson(key) : key;
}

function jsonMember(key: string, value: string | null): string {
  return `${JSON.stringify(key)} : ${value ?? 'null'}`;
}

function pairs(items: readonly Item[], condition: Condition): [Item, Item][] {
  if (items.length % 2 === 1) throw sqlError(condition, 'each key of a JSON object needs a value');
  return Array.from({ length: items.length / 2 }, (_, at) => [items[at * 2], items[at * 2 + 1]]);
}

function buildObject(flavor: Flavor, members: readonly [string, Item][]): string {
  if (flavor === 'jsonb') return jsonbObject(members.map(([key, value]) => [key, value ?? 'null']));
  return joinJson(
    '{',
    members.map(([key, value]) => jsonMember(key, value)),
    ', ',
    '}',
  );
}

function objectOfTexts(flavor: Flavor, first: string, second?: string): string {
  const [keys, values] = [splitArray(first), second === undefined ? undefined : splitArray(second)];
  if (values && values.length !== keys.length) throw sqlError('array_subscript_error', 'mismatched array dimensions');
  const members = values ? keys.map((key, at) => [key, values[at]]) : pairs(keys, 'array_subscript_error');
  const quote = (text: Item) => (text === null ? null : JSON.stringify(text));
  return buildObject(
    flavor,
    members.map(([key, value]) => [keyText(quote(key), 'json'), quote(value)]),
  );
}

function builders(flavor: Flavor): ScalarFunction[] {
  const variadic = { args: [flavor], variadic: { through: `to_${flavor}` }, returns: flavor, nulls: 'both' } as const;
  const ofTexts = { name: `${flavor}_object`, returns: flavor, body: objectOfTexts.bind(null, flavor) };
  return [
    {
      ...variadic,
      name: `${flavor}_build_array`,
      summary: 'An array of the arguments, which may be of any types.',
      body(...values: Item[]) {
        const elements = values.map((value) => value ?? 'null');
        return flavor === 'json' ? joinJson('[', elements, ', ', ']') : jsonbArray(elements);
      },
    },
    {
      ...variadic,
      name: `${flavor}_build_object`,
      summary: 'An object from keys and values in turn, which may be of any types.',
      body: (...items: Item[]) =>
        buildObject(
          flavor,
          pairs(items, 'invalid_parameter_value').map(([key, value]) => [keyText(key, flavor), value]),
        ),
    },
    {
      ...ofTexts,
      args: ['text[]'],
      summary: 'An object of strings from keys and values in turn, or from an array of each.',
    },
    { ...ofTexts, args: ['text[]', 'text[]'] },
  ];
}

// An aggregate concatenates a piece for each row, which starts with a separator.

const ELEMENT_PIECE = 'json element piece';
const MEMBER_PIECE = 'json member piece';
const SEPARATOR = ', ';
/** Comes before an array or a row. */
const LINE_BREAK = '\n ';

function pieces(flavor: Flavor): ScalarFunction[] {
  const final = flavor === 'json' ? (json: string) => json : parseJsonb;
  return [
    {
      name: ELEMENT_PIECE,
      args: [flavor, 'text'],
      returns: 'text',
      nulls: 'both',
      body: (value: Item, before: string) => SEPARATOR + (value === null ? 'null' : before + value),
    },
    {
      name: MEMBER_PIECE,
      args: [flavor, flavor],
      returns: 'text',
      nulls: 'both',
      body: (key: Item, value: Item) => SEPARATOR + jsonMember(keyText(key, flavor), value),
    },
    {
      name: `${flavor} array from pieces`,
      args: ['text', 'text'],
      returns: flavor,
      body: (text: string, before: string) =>
        final(`[${text.slice(SEPARATOR.length + (text.startsWith(SEPARATOR + before) ? before.length : 0))}]`),
    },
    {
      name: `${flavor} object from pieces`,
      args: ['text'],
      returns: flavor,
      body: (text: string) => final(`{ ${text.slice(SEPARATOR.length)} }`),
    },
  ];
}

function rowJson(separator: string, ...items: Item[]): string {
  const members = pairs(items, 'invalid_parameter_value').map((member) =>
    member.map((part) => part ?? 'null').join(':'),
  );
  return joinJson('{', members, separator, '}');
}

/** The binder has already made the row into json. */
const ROW_TO_JSON = {
  name: 'row_to_json',
  returns: 'json',
  body: (row: string) => row,
} as const;

export const JSON_BUILDING: readonly ScalarFunction[] = [
  ...FLAVORS.flatMap(builders),
  ...FLAVORS.flatMap(pieces),
  {
    name: ROW_JSON,
    args: ['text', 'json'],
    variadic: {},
    returns: 'json',
    nulls: 'both',
    body: rowJson,
  },
  {
    ...ROW_TO_JSON,
    args: ['json'],
    summary: "A table's row or `ROW(...)` as an object, with a line for each column if a flag is true.",
  },
  { ...ROW_TO_JSON, args: ['json', 'boolean'] },
];

function arrayAggregate(flavor: Flavor, breaksLines: boolean): Pick<AggregateFunction, 'define'> {
  return {
    define(terms: Terms, value: Term) {
      const before = terms.constant(breaksLines ? LINE_BREAK : '', 'text');
      const piece = terms.call(ELEMENT_PIECE, terms.call(`to_${flavor}`, value), before);
      return terms.call(`${flavor} array from pieces`, terms.part('concatenation', piece), before);
    },
  };
}

function aggregates(flavor: Flavor): AggregateFunction[] {
  const name = `${flavor}_agg`;
  return [
    ...polymorphic({ name, args: ['anyelement'], summary: 'The values or rows, NULLs too, as an array.' }, () =>
      arrayAggregate(flavor, false),
    ),
    ...polymorphic({ name, args: ['anyarray'] }, () => arrayAggregate(flavor, true)),
    {
      name: `${flavor}_object_agg`,
      args: [flavor],
      variadic: { through: `to_${flavor}` },
      summary: 'An object with a key and a value from each row.',
      define(terms, ...args) {
        if (args.length !== 2) throw sqlError('undefined_function', `${flavor}_object_agg takes a key and a value`);
        return terms.call(
          `${flavor} object from pieces`,
          terms.part('concatenation', terms.call(MEMBER_PIECE, ...args)),
        );
      },
    },
  ];
}

export const JSON_AGGREGATES: readonly AggregateFunction[] = [
  ...FLAVORS.flatMap(aggregates),
  { name: JSON_AGG_OF_ROWS, args: ['json'], ...arrayAggregate('json', true) },
];
