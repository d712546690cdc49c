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

/** A long array is often a constant, which each row would otherwise take apart again. */
const LONG_ARRAY = 100;
const recent = new LRUCache<string, { type: ElementType; keys: readonly Key[] }>({
  max: 4,
  maxSize: 2 ** 22,
  sizeCalculation: (_, array) => array.length,
});

export function keysOf(array: string, type: ElementType): readonly Key[] {
  const isLong = array.length > LONG_ARRAY;
  const known = isLong ? recent.get(array) : undefined;
  if (known?.type === type) return known.keys;
  const keys = splitArray(array).map((item) => keyOf(fromItem(item, type), type));
  if (isLong) recent.set(array, { type, keys });
  return keys;
}
