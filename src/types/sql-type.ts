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
import { checkedText, compareText, fitText, trimSpace } from './text.js';

/** `unknown` is a quoted literal, parameter or NULL whose use has not yet given it a type. */
export type TypeName =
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
  | 'unknown';

/** A type as declared, with the numbers in its brackets: numeric(10,2), varchar(5), timestamp(3). */
export interface SqlType {
  readonly name: TypeName;
  readonly modifiers?: readonly number[];
}

/** One value outside a column. Booleans are 0 and 1. */
export type Value = number | Decimal | string;

/** How values are held: as 32-bit integers, doubles, exact numbers (narrow or wide) or UTF-8. */
export type Storage = 'int' | 'float' | 'exact' | 'text';

interface TypeRecord {
  readonly storage: Storage;
  /** PostgreSQL converts implicitly within a category only, and leans toward its preferred type. */
  readonly category: 'boolean' | 'number' | 'string' | 'datetime' | 'unknown';
  readonly preferred?: true;
  /** From and to PostgreSQL's text form. */
  parse(text: string): Value;
  format(value: Value): string;
  /** Applies the type's modifiers. */
  fit?(value: Value, modifiers: readonly number[], explicit: boolean): Value;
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

export const TYPES: Readonly<Record<TypeName, TypeRecord>> = {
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
  unknown: { ...STRING, category: 'unknown' },
};

export function describeType({ name, modifiers }: SqlType): string {
  return modifiers ? `${name}(${modifiers.join(',')})` : name;
}

/** Reads text as it is assigned to a column of this type. */
export function parseAs(text: string, { name, modifiers }: SqlType): Value {
  const type = TYPES[name];
  const value = type.parse(text);
  return modifiers && type.fit ? type.fit(value, modifiers, false) : value;
}

/** Orders two values of one type. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'number') return compareNumbers(a, b as number);
  return typeof a === 'string' ? compareText(a, b as string) : compareDecimals(a, b as Decimal);
}
