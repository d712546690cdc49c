import { splitArray } from '../../types/array.js';
import { limitError } from '../../types/errors.js';
import { jsonKind, jsonMembers, jsonParts, readJson, unquoteJson } from '../../types/json-text.js';
import { scalarKey } from '../../types/jsonb.js';
import { LIMITS } from '../../types/limits.js';
import type { ScalarFunction } from '../scalar-function.js';

/** A scalar is its comparison key. The order of an array does not matter here. */
type Tree = string | Map<string, Tree> | { readonly scalars: Set<Tree>; readonly containers: readonly Tree[] };

function treeOf(jsonb: string): Tree {
  return readJson<Tree>(jsonb, {
    scalar: scalarKey,
    array: (elements) => ({
      scalars: new Set(elements.filter((element) => typeof element === 'string')),
      containers: elements.filter((element) => typeof element !== 'string'),
    }),
    object: (members) => new Map(members),
  });
}

function every<T>(items: Iterable<T>, test: (item: T) => boolean): boolean {
  for (const item of items) if (!test(item)) return false;
  return true;
}

function contains(whole: string, part: string): number {
  let steps = 0;
  const step = (): true => {
    if (++steps <= LIMITS.jsonContainmentSteps) return true;
    throw limitError('program_limit_exceeded', 'these JSON values have too many nested parts to test for containment');
  };
  const has = (outer: Tree | undefined, inner: Tree): boolean => {
    step();
    if (typeof outer !== 'object' || typeof inner !== 'object') return outer === inner;
    if (outer instanceof Map) return inner instanceof Map && every(inner, ([key, value]) => has(outer.get(key), value));
    return (
      !(inner instanceof Map) &&
      every(inner.scalars, (scalar) => step() && outer.scalars.has(scalar)) &&
      inner.containers.every((wanted) => outer.containers.some((candidate) => has(candidate, wanted)))
    );
  };
  const [outer, inner] = [treeOf(whole), treeOf(part)];
  // Only at the top level does an array contain a bare scalar.
  const isElement = typeof outer === 'object' && 'scalars' in outer && outer.scalars.has(inner);
  return Number(isElement || has(outer, inner));
}

/** An object's keys, or the strings at the top level of anything else. */
function namesIn(jsonb: string): Set<string> {
  const kind = jsonKind(jsonb);
  if (kind === 'object') return new Set(jsonMembers(jsonb).map(([key]) => key));
  const elements = kind === 'array' ? jsonParts(jsonb) : [jsonb];
  return new Set(elements.filter((element) => jsonKind(element) === 'string').map(unquoteJson));
}

function hasNames(quantifier: 'some' | 'every') {
  return (jsonb: string, array: string) => {
    const names = namesIn(jsonb);
    const wanted = splitArray(array).filter((name) => name !== null);
    return Number(wanted[quantifier]((name) => names.has(name)));
  };
}

function test(
  name: string,
  right: 'jsonb' | 'text' | 'text[]',
  summary: string,
  body: (a: string, b: string) => number,
): ScalarFunction {
  return { name, args: ['jsonb', right], returns: 'boolean', summary, body };
}

export const CONTAINMENT: readonly ScalarFunction[] = [
  test('@>', 'jsonb', 'Whether the first value has all the fields and elements of the second.', contains),
  test('<@', 'jsonb', 'Whether the second value has all the fields and elements of the first.', (a, b) =>
    contains(b, a),
  ),
  test('?', 'text', 'Whether the text is a key or an element at the top level.', (jsonb, name) =>
    Number(namesIn(jsonb).has(name)),
  ),
  test('?|', 'text[]', 'Whether any of the texts is a key or an element at the top level.', hasNames('some')),
  test('?&', 'text[]', 'Whether each of the texts is a key or an element at the top level.', hasNames('every')),
];
