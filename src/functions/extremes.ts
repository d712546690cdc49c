import { arrayOf, orderedText, type TypeName, TYPES } from '../types/sql-type.js';
import type { AggregateFunction } from './aggregate-function.js';
import { COMPARABLE_ELEMENTS } from './arrays/items.js';
import { polymorphic } from './polymorphic.js';
import type { ScalarFunction } from './scalar-function.js';

// `min` and `max` beyond numbers, text and dates. A type that compares by a key is aggregated as text that has the key
// in front, the value next, and the key's length at the end.

const KEYED: readonly TypeName[] = ['interval', 'bpchar', ...COMPARABLE_ELEMENTS.map(arrayOf)];
const WITH_KEY = 'with key';

function withoutKeyName(type: TypeName): string {
  return `${type} without key`;
}

function withKey(value: string, type: TypeName): string {
  const key = orderedText(value, type);
  return `${key}${value} ${key.length}`;
}

function withoutKey(text: string): string {
  const end = text.lastIndexOf(' ');
  return text.slice(Number(text.slice(end)), end);
}

export const EXTREME_FUNCTIONS: readonly ScalarFunction[] = KEYED.flatMap((type) => [
  { name: WITH_KEY, args: [type], returns: 'text', body: (value: string) => withKey(value, type) },
  { name: withoutKeyName(type), args: ['text'], returns: type, body: withoutKey },
]);

function extreme(kind: 'min' | 'max', type: TypeName): Pick<AggregateFunction, 'define'> {
  if (!TYPES[type].key) return { define: (terms, value) => terms.part(kind, value) };
  return { define: (terms, value) => terms.call(withoutKeyName(type), terms.part(kind, terms.call(WITH_KEY, value))) };
}

export const EXTREMES: readonly AggregateFunction[] = (['min', 'max'] as const).flatMap((name) => [
  ...(['time', 'interval', 'bpchar', 'bytea'] as const).map((type) => ({ name, args: [type], ...extreme(name, type) })),
  ...polymorphic({ name, args: ['anyarray'] }, (element) => extreme(name, arrayOf(element)), COMPARABLE_ELEMENTS),
]);
