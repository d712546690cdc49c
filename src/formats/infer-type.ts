import { compareDecimals, parseDecimal } from '../types/decimal.js';
import { fitsInteger } from '../types/integer.js';
import type { TypeName } from '../types/sql-type.js';
import type { TextColumn } from '../vector/column.js';
import { scanBoolean, scannedNumber, scanNumber, scanTime } from './scan-cell.js';

/** In order of preference. Numbers are numeric unless some have an exponent and a double holds all exactly. */
const CANDIDATES = [
  'boolean',
  'bigint',
  'numeric',
  'double precision',
  'numeric',
  'date',
  'timestamp',
  'timestamptz',
] as const;
const [BOOLEAN, BIGINT, PLAIN_NUMERIC, DOUBLE, NUMERIC, DATE, TIMESTAMP, TIMESTAMPTZ] = CANDIDATES.map(
  (_, at) => 1 << at,
);

// A set of candidates has a bit for each.
export const ANY_TYPE = (1 << CANDIDATES.length) - 1;
export const TIME_TYPES = DATE | TIMESTAMP | TIMESTAMPTZ;
export const WHOLE_TYPES = BIGINT | PLAIN_NUMERIC | DOUBLE | NUMERIC;

export function allowsDouble(candidates: number): boolean {
  return (candidates & DOUBLE) !== 0;
}

/** `12e3` with no point or sign could as well be a code, so it stays text. */
const OTHER_NUMBER = /^-?(?:\.\d+|(?:0|[1-9]\d{0,99})(?:\.\d{1,99}[eE][+-]?|[eE][+-])\d{1,3})$/;

function doubleIfExact(text: string): number {
  return compareDecimals(parseDecimal(text), parseDecimal(String(Number(text)))) === 0 ? DOUBLE : 0;
}

/** The candidates that would keep this cell whole, if it is a number, a time or a truth value in the usual spelling. */
export function plainTypesOf(bytes: Buffer, start: number, end: number, possible: number): number {
  if (scanNumber(bytes, start, end)) {
    const { digits, scale } = scannedNumber;
    const whole = scale === 0 ? BIGINT : 0;
    if (digits <= 15) return whole | PLAIN_NUMERIC | DOUBLE | NUMERIC;
    if (digits > 1000) return 0;
    const text = bytes.toString('latin1', start, end);
    const bigint = whole && fitsInteger(BigInt(text), 'bigint') ? BIGINT : 0;
    return bigint | PLAIN_NUMERIC | NUMERIC | (possible & DOUBLE && doubleIfExact(text));
  }
  const time = scanTime(bytes, start, end);
  if (time) return time === 'timestamp' ? TIMESTAMP : time === 'date' ? DATE | TIMESTAMP : TIMESTAMPTZ;
  return Number.isNaN(scanBoolean(bytes, start, end)) ? 0 : BOOLEAN;
}

function otherTypesOf(text: string): number {
  if (/^(NaN|-?Infinity)$/.test(text)) return DOUBLE | NUMERIC;
  if (!OTHER_NUMBER.test(text)) return 0;
  return NUMERIC | doubleIfExact(text) | (/e/i.test(text) ? 0 : PLAIN_NUMERIC);
}

/** Has room for the longest number that is inferred. */
const spelled = Buffer.alloc(1024);

/** The candidates that would keep this text whole. */
export function typesOfText(text: string): number {
  if (text.length > spelled.length) return 0;
  for (let at = 0; at < text.length; at++) spelled[at] = Math.min(text.charCodeAt(at), 0xff);
  return plainTypesOf(spelled, 0, text.length, ANY_TYPE) || otherTypesOf(text);
}

export function preferredType(candidates: number): TypeName {
  if (candidates === ANY_TYPE) return 'text';
  return CANDIDATES.find((_, at) => candidates & (1 << at)) ?? 'text';
}

/** Finds the type of a file's column from all its cells, so that no value is changed: `00501` stays text. */
export class TypeInference {
  private possible = ANY_TYPE;

  observe({ entries: { bytes, offsets }, values }: TextColumn): void {
    for (let row = 0; row < values.length && this.possible !== 0; row++) {
      const start = offsets[values[row]];
      const end = offsets[values[row] + 1];
      if (end === start) continue;
      this.possible &=
        plainTypesOf(bytes, start, end, this.possible) || otherTypesOf(bytes.toString('utf8', start, end));
    }
  }

  get type(): TypeName {
    return preferredType(this.possible);
  }
}
