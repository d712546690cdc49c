import { formatDecimal, parseDecimal } from './decimal.js';
import { jsonKind, readJson, unquoteJson } from './json-text.js';
import { orderedCount, orderedDecimal, orderedString } from './ordered-text.js';
import { checkTextLength, compareText } from './text.js';

// A jsonb is held as the text that PostgreSQL prints for it. Every part of that text is in the same form.

/** Numbers that numeric prints as they are written. */
const PLAIN_NUMBER = /^(?:\d{1,99}(?:\.\d{1,99})?|-[1-9]\d{0,99}(?:\.\d{1,99})?)$/;

function joined(open: string, entries: readonly string[], close: string): string {
  checkTextLength(entries.reduce((length, entry) => length + entry.length + 2, 0));
  return open + entries.join(', ') + close;
}

export function jsonbArray(elements: readonly string[]): string {
  return joined('[', elements, ']');
}

/** Shorter keys come first, and of equal keys the last counts. */
export function jsonbObject(members: readonly (readonly [key: string, value: string])[]): string {
  const entries = Array.from(new Map(members), ([key, value]) => ({ key, value, bytes: Buffer.byteLength(key) }))
    .sort((a, b) => a.bytes - b.bytes || compareText(a.key, b.key))
    .map(({ key, value }) => `${JSON.stringify(key)}: ${value}`);
  return joined('{', entries, '}');
}

export function parseJsonb(text: string): string {
  let numberLength = 0;
  return readJson<string>(text, {
    scalar(written) {
      const kind = jsonKind(written);
      if (kind === 'string' && written.includes('\\')) return JSON.stringify(unquoteJson(written));
      if (kind !== 'number' || PLAIN_NUMBER.test(written)) return written;
      // A short exponent can stand for many digits.
      const number = formatDecimal(parseDecimal(written));
      checkTextLength((numberLength += number.length));
      return number;
    },
    array: jsonbArray,
    object: (members) => jsonbObject(members.map(([key, value]) => [unquoteJson(key), value])),
  });
}

/** Kinds rank in this order. Containers then compare by size, and at last part by part. */
const RANKS = { null: 1, string: 2, number: 3, boolean: 4, array: 5, object: 6 } as const;

export function scalarKey(written: string): string {
  const kind = jsonKind(written);
  if (kind === 'string') return `${RANKS.string}${orderedString(unquoteJson(written))}`;
  return `${RANKS[kind]}${kind === 'number' ? orderedDecimal(parseDecimal(written)) : written[0]}`;
}

/** Text that compares as the jsonb does. */
export function jsonbKey(jsonb: string): string {
  // At the top level only, PostgreSQL puts an empty array before everything else.
  if (jsonb === '[]') return '0';
  return readJson<string>(jsonb, {
    scalar: scalarKey,
    array: (elements) => `${RANKS.array}${orderedCount(elements.length)}${elements.join('')}`,
    object: (members) =>
      `${RANKS.object}${orderedCount(members.length)}${members.map(([key, value]) => scalarKey(key) + value).join('')}`,
  });
}
