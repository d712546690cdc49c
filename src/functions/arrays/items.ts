import { LRUCache } from 'lru-cache';
import { type Item, splitArray } from '../../types/array.js';
import {
  ELEMENT_TYPES,
  type ElementType,
  itemValue,
  orderedText,
  outputText,
  TYPES,
  type Value,
} from '../../types/sql-type.js';

export const COMPARABLE_ELEMENTS = ELEMENT_TYPES.filter((type) => !TYPES[type].incomparable);

export function toItem(value: Value | null, type: ElementType): Item {
  return value === null ? null : outputText(value, type);
}

export function fromItem(item: Item | undefined, type: ElementType): Value | null {
  return item === null || item === undefined ? null : itemValue(item, type);
}

/** Text that compares as the value does. */
export type Key = string | null;

export function keyOf(value: Value | null, type: ElementType): Key {
  return value === null ? null : orderedText(value, type);
}

interface Split {
  readonly items: readonly Item[];
  readonly keys: Partial<Record<ElementType, readonly Key[]>>;
}

/** A long array is often the same for many rows, each of which would otherwise take it apart again. */
const LONG_ARRAY = 200;
const recent = new LRUCache<string, Split>({ max: 4, maxSize: 2 ** 22, sizeCalculation: (_, array) => array.length });

function split(array: string): Split {
  if (array.length < LONG_ARRAY) return { items: splitArray(array), keys: {} };
  let known = recent.get(array);
  if (!known) recent.set(array, (known = { items: splitArray(array), keys: {} }));
  return known;
}

export function itemsOf(array: string): readonly Item[] {
  return split(array).items;
}

export function keysOf(array: string, type: ElementType): readonly Key[] {
  const { items, keys } = split(array);
  return (keys[type] ??= items.map((item) => keyOf(fromItem(item, type), type)));
}
