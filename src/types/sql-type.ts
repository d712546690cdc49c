import { type Item, joinArray, splitArray } from './array.js';
import { parseBytea } from './bytea.js';
import { fitCharacter, withoutPadding } from './character.js';
import { formatDate, formatTimestamp, isInfiniteTimestamp, parseDate, parseTimestamp } from './datetime.js';
import {
  compareDecimals,
  compareNumbers,
  type Decimal,
  fitDecimal,
  formatDecimal,
  parseDecimal,
  round,
  whole,
} from './decimal.js';
import { invalidInput } from './errors.js';
import { type FloatType, formatFloating, parseFloating } from './float.js';
import { parseInteger } from './integer.js';
import { fitInterval, intervalSpan, parseInterval } from './interval.js';
import { checkedJson } from './json-text.js';
import { jsonbKey, parseJsonb } from './jsonb.js';
import { orderedValue } from './ordered-text.js';
import { checkedText, compareText, fitText, trimSpace } from './text.js';
import { fitTime, formatTime, parseTime } from './time.js';
import { parseUuid } from './uuid.js';

/** The types that an array can hold. `bpchar` is char(n). */
export type ElementType =
  | 'boolean'
  | 'smallint'
  | 'integer'
  | 'bigint'
  | 'numeric'
  | 'real'
  | 'double precision'
  | 'text'
  | 'varchar'
  | 'date'
  | 'timestamp'
  | 'timestamptz'
  | 'time'
  | 'interval'
  | 'bpchar'
  | 'uuid'
  | 'bytea'
  | 'json'
  | 'jsonb';

export type ArrayType = `${ElementType}[]`;

/** `unknown` is a quoted literal, parameter or NULL whose use has not yet given it a type. */
export type TypeName = ElementType | ArrayType | 'unknown';

/** A type as declared, with the numbers in its brackets: numeric(10,2), varchar(5), timestamp(3). */
export interface SqlType {
  readonly name: TypeName;
  readonly modifiers?: readonly number[];
}

/** One value outside a column. Booleans are 0 and 1. */
export type Value = number | Decimal | string;

/**
 * How values are held: as 32-bit integers, doubles, exact numbers (narrow or wide) or UTF-8. A value held as UTF-8 is
 * the text that PostgreSQL prints for it.
 */
export type Storage = 'int' | 'float' | 'exact' | 'text';

interface TypeRecord {
  readonly storage: Storage;
  /** PostgreSQL converts implicitly within a category only, and leans toward its preferred type. */
  readonly category: 'boolean' | 'number' | 'string' | 'datetime' | 'timespan' | 'array' | 'other' | 'unknown';
  readonly preferred?: true;
  /** From and to PostgreSQL's text form. */
  parse(text: string, modifiers?: readonly number[]): Value;
  format(value: Value): string;
  /** Applies the type's modifiers. */
  fit?(value: Value, modifiers: readonly number[], explicit: boolean): Value;
  /** Where the held values do not compare as SQL's do: a value of a plain type that does. */
  readonly key?: { readonly type: 'text' | 'numeric'; of(value: Value): Value };
  /** The type has no equality and no order. */
  readonly incomparable?: true;
  /** Of an array. */
  readonly element?: ElementType;
}

function parseBoolean(text: string): number {
  const word = trimSpace(text).toLowerCase();
  if (/^(t|tr|tru|true|y|ye|yes|on|1)$/.test(word)) return 1;
  if (/^(f|fa|fal|fals|false|n|no|of|off|0)$/.test(word)) return 0;
  throw invalidInput('boolean', text);
}

function smallInteger(name: 'smallint' | 'integer'): TypeRecord {
  return { storage: 'int', category: 'number', parse: (text) => Number(parseInteger(text, name)), format: String };
}

function floating(name: FloatType): TypeRecord {
  return {
    storage: 'float',
    category: 'number',
    parse: (text) => parseFloating(text, name),
    format: (value: number) => formatFloating(value, name),
  };
}

/** PostgreSQL rounds halves away from its own epoch. */
const YEAR_2000 = 946_684_800_000_000n;

function timestamp(name: 'timestamp' | 'timestamptz'): TypeRecord {
  return {
    storage: 'exact',
    category: 'datetime',
    parse: (text) => parseTimestamp(text, name),
    format: (value: Decimal) => formatTimestamp(value, ' ', name === 'timestamptz' ? '+00' : ''),
    fit: (value: Decimal, [digits]) =>
      isInfiniteTimestamp(value) ? value : whole(round(whole(value.units - YEAR_2000), digits - 6).units + YEAR_2000),
  };
}

const STRING: TypeRecord = { storage: 'text', category: 'string', parse: checkedText, format: String };

function heldAsText(parse: (text: string, modifiers?: readonly number[]) => string): TypeRecord {
  return { storage: 'text', category: 'other', parse, format: String };
}

const ELEMENTS: Readonly<Record<ElementType, TypeRecord>> = {
  boolean: { storage: 'int', category: 'boolean', parse: parseBoolean, format: (value) => String(value === 1) },
  smallint: smallInteger('smallint'),
  integer: smallInteger('integer'),
  bigint: {
    storage: 'exact',
    category: 'number',
    parse: (text) => whole(parseInteger(text, 'bigint')),
    format: formatDecimal,
  },
  numeric: {
    storage: 'exact',
    category: 'number',
    parse: parseDecimal,
    format: formatDecimal,
    fit: (value: Decimal, [precision, scale]) => fitDecimal(value, precision, scale),
  },
  real: floating('real'),
  'double precision': { ...floating('double precision'), preferred: true },
  text: { ...STRING, preferred: true },
  varchar: { ...STRING, fit: (value: string, [length], explicit) => fitText(value, length, explicit) },
  date: { storage: 'int', category: 'datetime', parse: parseDate, format: (days: number) => formatDate(days) },
  timestamp: timestamp('timestamp'),
  timestamptz: { ...timestamp('timestamptz'), preferred: true },
  time: { storage: 'exact', category: 'datetime', parse: parseTime, format: formatTime, fit: fitTime },
  interval: {
    ...heldAsText(parseInterval),
    category: 'timespan',
    preferred: true,
    fit: fitInterval,
    key: { type: 'numeric', of: intervalSpan },
  },
  bpchar: {
    ...STRING,
    fit: (value: string, [length], explicit) => fitCharacter(value, length, explicit),
    key: { type: 'text', of: withoutPadding },
  },
  uuid: heldAsText(parseUuid),
  bytea: heldAsText(parseBytea),
  json: { ...heldAsText((text) => checkedJson(checkedText(text))), incomparable: true },
  jsonb: { ...heldAsText((text) => parseJsonb(checkedText(text))), key: { type: 'text', of: jsonbKey } },
};

export const ELEMENT_TYPES = Object.keys(ELEMENTS) as readonly ElementType[];

export function arrayOf(element: ElementType): ArrayType {
  return `${element}[]`;
}

/** What PostgreSQL prints for a value. Only for a boolean does that differ from a cast to text. */
export function outputText(value: Value, type: TypeName): string {
  return type === 'boolean' ? 'ft'[value as number] : TYPES[type].format(value);
}

/** The value of an element of an array that is already in its held form. */
export function itemValue(item: string, type: ElementType): Value {
  return ELEMENTS[type].storage === 'text' ? item : ELEMENTS[type].parse(item);
}

/** Text that compares as the value does in SQL, and is not the start of any other value's. */
export function orderedText(value: Value, type: TypeName): string {
  const { key } = TYPES[type];
  return orderedValue(key ? key.of(value) : value);
}

/** Rewrites each element of an array that is not NULL. */
export function mapArray(array: string, convert: (item: string) => Item): string {
  return joinArray(splitArray(array).map((item) => (item === null ? null : convert(item))));
}

function array(element: ElementType): TypeRecord {
  const type = ELEMENTS[element];
  // NULL sorts after every value, and an array after those that it starts with.
  const itemKey = (item: Item) => (item === null ? 'n' : `e${orderedText(itemValue(item, element), element)}`);
  const fit = (value: string, modifiers: readonly number[], explicit: boolean) =>
    mapArray(value, (item) => outputText(type.fit?.(itemValue(item, element), modifiers, explicit) ?? item, element));
  return {
    ...heldAsText((text, modifiers) => mapArray(text, (item) => outputText(type.parse(item, modifiers), element))),
    category: 'array',
    element,
    ...(type.fit && { fit }),
    ...(type.incomparable
      ? { incomparable: true }
      : { key: { type: 'text', of: (value: string) => splitArray(value).map(itemKey).join('') } }),
  };
}

export const TYPES: Readonly<Record<TypeName, TypeRecord>> = {
  ...ELEMENTS,
  ...(Object.fromEntries(ELEMENT_TYPES.map((type) => [arrayOf(type), array(type)])) as Record<ArrayType, TypeRecord>),
  unknown: { ...STRING, category: 'unknown' },
};

/** Every type that a column can have. */
export const COLUMN_TYPES: readonly TypeName[] = [...ELEMENT_TYPES, ...ELEMENT_TYPES.map(arrayOf)];

/** The bits by which PostgreSQL's parser names the fields of an interval, as in `interval day to second`. */
const INTERVAL_FIELDS = Object.entries({ year: 2, month: 1, day: 3, hour: 10, minute: 11, second: 12 });

function describeInterval([mask, digits]: readonly number[]): string {
  const fields = INTERVAL_FIELDS.filter(([, bit]) => mask & (1 << bit)).map(([field]) => ` ${field}`);
  const range = fields.length === INTERVAL_FIELDS.length ? [] : new Set([fields[0], fields.at(-1)]);
  return `interval${[...range].join(' to')}${digits < 6 ? `(${digits})` : ''}`;
}

export function describeType({ name, modifiers }: SqlType): string {
  if (!modifiers) return name;
  const { element } = TYPES[name];
  if (element) return `${describeType({ name: element, modifiers })}[]`;
  if (name === 'interval') return describeInterval(modifiers);
  return `${name === 'bpchar' ? 'char' : name}(${modifiers.join(',')})`;
}

/** Reads text as it is assigned to a column of this type. */
export function parseAs(text: string, { name, modifiers }: SqlType): Value {
  const type = TYPES[name];
  const value = type.parse(text, modifiers);
  return modifiers && type.fit ? type.fit(value, modifiers, false) : value;
}

/** The nearest double, for a finite value that is a number inside. */
export function asNumber(value: Value | null): number | undefined {
  if (value === null || typeof value === 'string') return undefined;
  const number = typeof value === 'number' ? value : Number(formatDecimal(value));
  return Number.isFinite(number) ? number : undefined;
}

/** Whether the values are whole numbers inside. */
export function isWhole(type: TypeName): boolean {
  return TYPES[type].storage === 'int' || type === 'bigint';
}

/** Orders two values of one type that has no `key`. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'number') return compareNumbers(a, b as number);
  return typeof a === 'string' ? compareText(a, b as string) : compareDecimals(a, b as Decimal);
}
