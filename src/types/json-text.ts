import { type DogearError, limitError, quoted, sqlError } from './errors.js';
import { LIMITS } from './limits.js';

// JSON as text. Parts of a document are slices of it, so numbers keep every digit and no key is special.

export type JsonKind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const NUMBER_OR_WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const ESCAPE = /["\\/bfnrt]|u[\da-fA-F]{4}/y;

/** What `readJson` makes of each kind of value. Strings and keys come as written, with their quotes. */
export interface JsonBuilder<T> {
  scalar(written: string): T;
  array(elements: T[]): T;
  object(members: [key: string, value: T][]): T;
}

function invalidJson(text: string, at: number): DogearError {
  const found = at < text.length ? `unexpected ${quoted(text.slice(at, at + 20).toWellFormed())}` : 'it ends too soon';
  return sqlError('invalid_text_representation', `invalid input syntax for type json: ${found}`);
}

function skipSpace(text: string, from: number): number {
  for (let at = from; ; at++) {
    const code = text.charCodeAt(at);
    if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) return at;
  }
}

function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  if (!pattern.test(text)) throw invalidJson(text, at);
  return pattern.lastIndex;
}

function scalarEnd(text: string, start: number): number {
  if (text[start] !== '"') return matchEnd(NUMBER_OR_WORD, text, start);
  for (let at = start + 1; ;) {
    const code = text.charCodeAt(at);
    if (code === 0x22) return at + 1;
    if (!(code >= 0x20)) throw invalidJson(text, at);
    at = code === 0x5c ? matchEnd(ESCAPE, text, at + 1) : at + 1;
  }
}

/** Refuses to go below `depth` levels. Each level may cost a pass over the text, so a long one gets fewer. */
export function checkJsonDepth(depth: number, text: string): void {
  const most = Math.min(LIMITS.jsonDepth, Math.floor(LIMITS.jsonDepthBytes / text.length));
  if (depth >= most) throw limitError('statement_too_complex', `this JSON is nested more than ${most} levels deep`);
}

/** Checks a document and builds a value from it, from the leaves up. */
export function readJson<T>(text: string, builder: JsonBuilder<T>): T {
  let at = skipSpace(text, 0);
  const takes = (char: string): boolean => {
    if (text[at] !== char) return false;
    at = skipSpace(text, at + 1);
    return true;
  };
  const scalar = (): string => {
    const written = text.slice(at, scalarEnd(text, at));
    at = skipSpace(text, at + written.length);
    return written;
  };
  const list = <Entry>(close: string, entry: (depth: number) => Entry, depth: number): Entry[] => {
    checkJsonDepth(depth, text);
    const entries: Entry[] = [];
    if (takes(close)) return entries;
    do entries.push(entry(depth + 1));
    while (takes(','));
    if (!takes(close)) throw invalidJson(text, at);
    return entries;
  };
  const member = (depth: number): [string, T] => {
    const key = text[at] === '"' ? scalar() : undefined;
    if (key === undefined || !takes(':')) throw invalidJson(text, at);
    return [key, value(depth)];
  };
  const value = (depth: number): T => {
    if (takes('[')) return builder.array(list(']', value, depth));
    return takes('{') ? builder.object(list('}', member, depth)) : builder.scalar(scalar());
  };
  const result = value(0);
  if (at < text.length) throw invalidJson(text, at);
  return result;
}

const NOTHING: JsonBuilder<null> = { scalar: () => null, array: () => null, object: () => null };

/** The type json keeps its text as written. */
export function checkedJson(text: string): string {
  readJson(text, NOTHING);
  return text;
}

// What follows takes only valid JSON.

const KINDS: Readonly<Record<string, JsonKind | undefined>> = {
  '{': 'object',
  '[': 'array',
  '"': 'string',
  t: 'boolean',
  f: 'boolean',
  n: 'null',
};

export function jsonKind(json: string): JsonKind {
  return KINDS[json[skipSpace(json, 0)]] ?? 'number';
}

function valueEnd(json: string, start: number): number {
  if (json[start] !== '{' && json[start] !== '[') return scalarEnd(json, start);
  for (let at = start, depth = 0; ;) {
    const char = json[at];
    at = char === '"' ? scalarEnd(json, at) : at + 1;
    if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return at;
  }
}

/** The elements of an array, or the keys and values of an object in turn. */
export function jsonParts(json: string): string[] {
  const parts: string[] = [];
  let at = skipSpace(json, skipSpace(json, 0) + 1);
  while (at < json.length && json[at] !== ']' && json[at] !== '}') {
    const end = valueEnd(json, at);
    parts.push(json.slice(at, end));
    at = skipSpace(json, skipSpace(json, end) + 1);
  }
  return parts;
}

/** The text that a JSON string stands for. */
export function unquoteJson(written: string): string {
  if (!written.includes('\\')) return written.slice(1, -1);
  const text = JSON.parse(written) as string;
  if (text.includes('\0')) throw sqlError('untranslatable_character', '\\u0000 cannot be converted to text');
  if (text.isWellFormed()) return text;
  throw sqlError('invalid_text_representation', 'invalid input syntax for type json: half of a surrogate pair');
}

/** An object's members in their order, with any repeated keys. */
export function jsonMembers(json: string): [key: string, value: string][] {
  const parts = jsonParts(json);
  return Array.from({ length: parts.length / 2 }, (_, at) => [unquoteJson(parts[at * 2]), parts[at * 2 + 1]]);
}
