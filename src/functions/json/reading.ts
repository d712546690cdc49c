import { type Item, splitArray } from '../../types/array.js';
import { checkJsonDepth, jsonKind, jsonMembers, jsonParts, unquoteJson } from '../../types/json-text.js';
import type { TypeName } from '../../types/sql-type.js';
import { trimSpace } from '../../types/text.js';
import type { ScalarFunction } from '../scalar-function.js';
import { listedRows, type SetFunction } from '../set-function.js';
import { type Flavor, FLAVORS, isContainer, wrongKind } from './flavors.js';

type Extract = (json: string, ...selectors: never[]) => string | null;

/** A string without its quotes, and NULL for `null`. */
function asText(json: string | null): string | null {
  if (json === null || json === 'null') return null;
  return json.startsWith('"') ? unquoteJson(json) : json;
}

function field(json: string, key: string): string | null {
  return jsonKind(json) === 'object' ? (jsonMembers(json).findLast(([name]) => name === key)?.[1] ?? null) : null;
}

function element(json: string, index: number): string | null {
  return jsonKind(json) === 'array' ? (jsonParts(json).at(index) ?? null) : null;
}

/** To a jsonb, a lone scalar is an array of itself. */
function jsonbElement(jsonb: string, index: number): string | null {
  return element(isContainer(jsonb) ? jsonb : `[${jsonb}]`, index);
}

/** A step of a path as an array index, if it is one. */
export function indexOfStep(step: string): number | undefined {
  const index = /^[ \t-\r]*[+-]?\d+$/.test(step) ? Number(step) : NaN;
  return index === (index | 0) ? index : undefined;
}

function follow(json: string, path: readonly Item[]): string | null {
  let found: string | null = trimSpace(json);
  for (const [depth, step] of path.entries()) {
    if (step === null || found === null) return null;
    checkJsonDepth(depth, found);
    const index: number | undefined = jsonKind(found) === 'array' ? indexOfStep(step) : undefined;
    found = index === undefined ? field(found, step) : element(found, index);
  }
  return found;
}

function elementsOf(json: string): string[] {
  if (jsonKind(json) !== 'array') throw wrongKind('take the elements of', json);
  return jsonParts(json);
}

function membersOf(json: string): [string, string][] {
  if (jsonKind(json) !== 'object') throw wrongKind('take the keys of', json);
  return jsonMembers(json);
}

function readers(flavor: Flavor): ScalarFunction[] {
  const pair = (names: [string, string], selector: TypeName, extract: Extract, what?: string): ScalarFunction[] => {
    const shared = { args: [flavor, selector], nulls: 'result' } as const;
    const text: Extract = (json, ...selectors) => asText(extract(json, ...selectors));
    return [
      { ...shared, name: names[0], returns: flavor, body: extract, summary: what && `${what}.` },
      { ...shared, name: names[1], returns: 'text', body: text, summary: what && `${what}, as text.` },
    ];
  };
  const once = (summary: string) => (flavor === 'json' ? summary : undefined);
  return [
    ...pair(
      ['->', '->>'],
      'text',
      field,
      once("An object's field, or an array's element from 0 or from -1 at the end"),
    ),
    ...pair(['->', '->>'], 'integer', flavor === 'json' ? element : jsonbElement),
    ...pair(
      ['#>', '#>>'],
      'text[]',
      (json, path: string) => follow(json, splitArray(path)),
      once('The value at a path of keys and indexes'),
    ),
    ...pair(
      [`${flavor}_extract_path`, `${flavor}_extract_path_text`],
      'text',
      (json, ...path: string[]) => follow(json, path),
      'The value at a path of keys and indexes',
    ).map((overload) => ({ ...overload, args: [...overload.args, 'text' as const], variadic: {} })),
    {
      name: `${flavor}_typeof`,
      args: [flavor],
      returns: 'text',
      summary: 'One of `object`, `array`, `string`, `number`, `boolean` and `null`.',
      body: jsonKind,
    },
    {
      name: `${flavor}_array_length`,
      args: [flavor],
      returns: 'integer',
      summary: 'The number of elements of an array.',
      body: (json: string) => elementsOf(json).length,
    },
  ];
}

export const READING: readonly ScalarFunction[] = FLAVORS.flatMap(readers);

function sets(flavor: Flavor): SetFunction[] {
  const listing = (
    name: string,
    summary: string,
    columns: SetFunction['columns'],
    values: (json: string) => Item[][],
  ): SetFunction => ({
    name: `${flavor}_${name}`,
    args: [flavor],
    summary,
    columns,
    body: (json: string) =>
      listedRows(
        columns.map(({ type }) => type),
        values(json),
      ),
  });
  const withValues = (suffix: string, type: TypeName, convert: (json: string) => Item, how: string) => [
    listing(
      `array_elements${suffix}`,
      `A row for each element of an array${how}.`,
      [{ name: 'value', type }],
      (json) => [elementsOf(json).map(convert)],
    ),
    listing(
      `each${suffix}`,
      `A row for each key of an object, with its value${how}.`,
      [
        { name: 'key', type: 'text' },
        { name: 'value', type },
      ],
      (json) => {
        const members = membersOf(json);
        return [members.map(([key]) => key), members.map(([, value]) => convert(value))];
      },
    ),
  ];
  return [
    ...withValues('', flavor, (json) => json, ''),
    ...withValues('_text', 'text', asText, ' as text'),
    listing('object_keys', 'A row for each key of an object.', [{ type: 'text' }], (json) => [
      membersOf(json).map(([key]) => key),
    ]),
  ];
}

export const JSON_SETS: readonly SetFunction[] = FLAVORS.flatMap(sets);
