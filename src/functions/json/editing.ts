import { type Item, splitArray } from '../../types/array.js';
import { quoted, sqlError } from '../../types/errors.js';
import { checkJsonDepth, jsonKind, jsonMembers, jsonParts, readJson, unquoteJson } from '../../types/json-text.js';
import { jsonbArray, jsonbObject, parseJsonb } from '../../types/jsonb.js';
import type { TypeName } from '../../types/sql-type.js';
import { checkTextLength } from '../../types/text.js';
import type { ScalarFunction } from '../scalar-function.js';
import { isContainer, wrongKind } from './flavors.js';
import { indexOfStep } from './reading.js';

function concatenate(a: string, b: string): string {
  if (jsonKind(a) === 'object' && jsonKind(b) === 'object') return jsonbObject([a, b].flatMap(jsonMembers));
  return jsonbArray([a, b].flatMap((jsonb) => (jsonKind(jsonb) === 'array' ? jsonParts(jsonb) : [jsonb])));
}

function withoutNames(jsonb: string, names: readonly Item[]): string {
  if (!isContainer(jsonb)) throw wrongKind('delete from', jsonb);
  const unwanted = new Set(names);
  if (jsonKind(jsonb) === 'object') return jsonbObject(jsonMembers(jsonb).filter(([key]) => !unwanted.has(key)));
  return jsonbArray(jsonParts(jsonb).filter((part) => jsonKind(part) !== 'string' || !unwanted.has(unquoteJson(part))));
}

function withoutElement(jsonb: string, index: number): string {
  if (jsonKind(jsonb) !== 'array') throw wrongKind('delete by index from', jsonb);
  return jsonbArray(jsonParts(jsonb).filter((_, at, { length }) => at !== (index < 0 ? length + index : index)));
}

/** What happens at the end of a path. */
interface Edit {
  /** The values that take the place of the one that is there. */
  readonly replace: (old: string) => string[];
  /** What is added if there is none. */
  readonly add?: string;
}

function edited(jsonb: string, path: readonly Item[], depth: number, edit: Edit): string {
  const step = path[depth];
  if (step === null) throw sqlError('null_value_not_allowed', `path element at position ${depth + 1} is null`);
  if (!isContainer(jsonb)) return jsonb;
  checkJsonDepth(depth, jsonb);
  const isLast = depth === path.length - 1;
  const added = isLast && edit.add !== undefined ? [edit.add] : [];
  const replace = isLast ? edit.replace : (old: string) => [edited(old, path, depth + 1, edit)];
  if (jsonKind(jsonb) === 'object') {
    const members = new Map(jsonMembers(jsonb));
    const old = members.get(step);
    const values = old === undefined ? added : replace(old);
    if (values.length > 1) throw sqlError('invalid_parameter_value', `cannot replace existing key ${quoted(step)}`);
    if (values.length === 0) members.delete(step);
    else members.set(step, values[0]);
    return jsonbObject([...members]);
  }
  const index = indexOfStep(step);
  if (index === undefined) {
    throw sqlError(
      'invalid_text_representation',
      `path element at position ${depth + 1} is not an integer: ${quoted(step)}`,
    );
  }
  const elements = jsonParts(jsonb);
  const old = elements.at(index);
  if (old !== undefined) return jsonbArray(elements.toSpliced(index, 1, ...replace(old)));
  return jsonbArray(index < 0 ? [...added, ...elements] : [...elements, ...added]);
}

function editPath(jsonb: string, array: string, edit: Edit): string {
  if (!isContainer(jsonb)) throw wrongKind('change a path in', jsonb);
  const path = splitArray(array);
  const nothingToChange = path.length === 0 || (jsonb.length === 2 && edit.add === undefined);
  return nothingToChange ? jsonb : edited(jsonb, path, 0, edit);
}

function set(jsonb: string, path: string, value: string, create = 1): string {
  return editPath(jsonb, path, { replace: () => [value], add: create ? value : undefined });
}

function insert(jsonb: string, path: string, value: string, after = 0): string {
  return editPath(jsonb, path, { replace: (old) => (after ? [old, value] : [value, old]), add: value });
}

/** Writes the document again, with no spaces. */
function stripNulls(json: string, inArrays = 0): string {
  const scalar = (written: string) => (jsonKind(written) === 'string' ? JSON.stringify(unquoteJson(written)) : written);
  return readJson<string>(json, {
    scalar,
    array: (elements) => `[${elements.filter((element) => !inArrays || element !== 'null').join(',')}]`,
    object: (members) =>
      `{${members.flatMap(([key, value]) => (value === 'null' ? [] : `${scalar(key)}:${value}`)).join(',')}}`,
  });
}

function pretty(jsonb: string): string {
  let length = 0;
  const write = (value: string, depth: number): string => {
    checkTextLength((length += depth * 8));
    if (!isContainer(value)) return value;
    checkJsonDepth(depth, value);
    const entries =
      jsonKind(value) === 'array'
        ? jsonParts(value).map((element) => write(element, depth + 1))
        : jsonMembers(value).map(([key, member]) => `${JSON.stringify(key)}: ${write(member, depth + 1)}`);
    const indent = `\n${'    '.repeat(depth)}`;
    return `${value[0]}${entries.map((entry) => `${indent}    ${entry}`).join(',')}${indent}${value.slice(-1)}`;
  };
  return write(jsonb, 0);
}

type Body = (json: string, ...rest: never[]) => string;

function editor(name: string, args: readonly TypeName[], body: Body, summary?: string): ScalarFunction {
  return { name, args, returns: args[0], body, summary };
}

/** Also with a last argument that turns an option on or off. */
function withFlag(name: string, args: readonly TypeName[], body: Body, summary: string): ScalarFunction[] {
  return [editor(name, args, body, summary), editor(name, [...args, 'boolean'], body)];
}

const STRIPS = 'The value without the fields that are `null`, and if a flag is true without such elements either.';

export const EDITING: readonly ScalarFunction[] = [
  editor('||', ['jsonb', 'jsonb'], concatenate, 'Merges two objects, or joins anything else into one array.'),
  editor(
    '-',
    ['jsonb', 'text'],
    (jsonb, name: string) => withoutNames(jsonb, [name]),
    'Deletes by key, string element, several of those, or index.',
  ),
  editor('-', ['jsonb', 'text[]'], (jsonb, names: string) => withoutNames(jsonb, splitArray(names))),
  editor('-', ['jsonb', 'integer'], withoutElement),
  editor(
    '#-',
    ['jsonb', 'text[]'],
    (jsonb, path: string) => editPath(jsonb, path, { replace: () => [] }),
    'Deletes the value at a path.',
  ),
  ...withFlag(
    'jsonb_set',
    ['jsonb', 'text[]', 'jsonb'],
    set,
    'Replaces the value at a path, or adds it unless a flag is false.',
  ),
  ...withFlag(
    'jsonb_insert',
    ['jsonb', 'text[]', 'jsonb'],
    insert,
    'Adds a value before the one at a path, or after it if a flag is true.',
  ),
  ...withFlag('json_strip_nulls', ['json'], stripNulls, STRIPS),
  ...withFlag(
    'jsonb_strip_nulls',
    ['jsonb'],
    (jsonb, inArrays: number) => parseJsonb(stripNulls(jsonb, inArrays)),
    STRIPS,
  ),
  { name: 'jsonb_pretty', args: ['jsonb'], returns: 'text', summary: 'The value as indented text.', body: pretty },
];
