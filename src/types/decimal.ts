import { divisionByZero, invalidInput, sqlError } from './errors.js';
import { trimSpace } from './text.js';

/**
 * An exact number, `units / 10^scale`: the wide form of numeric, and with scale 0 of bigint and timestamps.
 * A scale of -1 marks numeric's special values, with units 0 for NaN and ±1 for the infinities.
 */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

export type Rounding = 'nearest' | 'truncate' | 'floor' | 'ceiling';

export const ZERO: Decimal = { units: 0n, scale: 0 };

export const MAX_WHOLE_DIGITS = 131_072;
const MAX_SCALE = 16_383;
const SMALL_POWERS = Array.from({ length: 80 }, (_, exponent) => 10n ** BigInt(exponent));
const SAFE_POWERS = SMALL_POWERS.slice(0, 17).map(Number);
const CERTAINLY_IN_RANGE = 10n ** 1000n;

export function powerOfTen(exponent: number): bigint {
  return exponent < SMALL_POWERS.length ? SMALL_POWERS[exponent] : 10n ** BigInt(exponent);
}

export function whole(units: bigint | number): Decimal {
  return { units: BigInt(units), scale: 0 };
}

export function isSpecial(value: Decimal): boolean {
  return value.scale < 0;
}

/** NaN or an infinity as a numeric; any finite number gives zero. */
export function special(value: number): Decimal {
  return Number.isFinite(value) ? ZERO : { units: BigInt(Math.sign(value) || 0), scale: -1 };
}

/** A double that behaves like `value` in arithmetic with special values: its sign, or the special value itself. */
export function standIn(value: Decimal): number {
  const sign = Number(value.units > 0n) - Number(value.units < 0n);
  return isSpecial(value) ? sign / 0 : sign;
}

export function magnitude(units: bigint): bigint {
  return units < 0n ? -units : units;
}

export function numericOverflow(): Error {
  return sqlError('numeric_value_out_of_range', 'value overflows numeric format');
}

function inRange(units: bigint, scale: number): Decimal {
  const size = magnitude(units);
  if (size > CERTAINLY_IN_RANGE && size >= powerOfTen(MAX_WHOLE_DIGITS + scale)) throw numericOverflow();
  return { units, scale };
}

function unitsAt(value: Decimal, scale: number): bigint {
  return scale === value.scale ? value.units : value.units * powerOfTen(scale - value.scale);
}

/** The values that numeric and the float types spell out in words. */
export function parseSpecial(text: string): number | undefined {
  const match = /^(?:nan|([+-]?)inf(inity)?)$/i.exec(trimSpace(text));
  if (!match) return undefined;
  const sign = match.at(1);
  return sign === undefined ? NaN : Number(`${sign}Infinity`);
}

export function parseDecimal(text: string): Decimal {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(trimSpace(text));
  if (!match) {
    const word = parseSpecial(text);
    if (word === undefined) throw invalidInput('numeric', text);
    return special(word);
  }
  const [, sign, before, after = '', exponent = '0'] = match;
  const scale = after.length - Number(exponent);
  if (scale > MAX_SCALE || before.length + Number(exponent) > MAX_WHOLE_DIGITS) throw numericOverflow();
  const units = BigInt(sign + before + after);
  return scale < 0 ? whole(units * powerOfTen(-scale)) : { units, scale };
}

export function formatDecimal(value: Decimal): string {
  const { units, scale } = value;
  if (scale === 0) return units.toString();
  if (isSpecial(value)) return String(standIn(value));
  const digits = String(magnitude(units)).padStart(scale + 1, '0');
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** As in PostgreSQL, NaN equals itself and is greater than everything else. */
export function compareNumbers(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(a !== a) - Number(b !== b);
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  if (isSpecial(a) || isSpecial(b)) return compareNumbers(standIn(a), standIn(b));
  const scale = Math.max(a.scale, b.scale);
  const left = unitsAt(a, scale);
  const right = unitsAt(b, scale);
  return left < right ? -1 : left > right ? 1 : 0;
}

export function negate(value: Decimal): Decimal {
  return { units: -value.units, scale: value.scale };
}

export function absolute(value: Decimal): Decimal {
  return { units: magnitude(value.units), scale: value.scale };
}

export function add(a: Decimal, b: Decimal): Decimal {
  if (isSpecial(a) || isSpecial(b)) return special(standIn(a) + standIn(b));
  const scale = Math.max(a.scale, b.scale);
  return inRange(unitsAt(a, scale) + unitsAt(b, scale), scale);
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  return add(a, negate(b));
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  if (isSpecial(a) || isSpecial(b)) return special(standIn(a) * standIn(b));
  const product = inRange(a.units * b.units, a.scale + b.scale);
  return product.scale > MAX_SCALE ? round(product, MAX_SCALE) : product;
}

function roundedQuotient(dividend: bigint, divisor: bigint, rounding: Rounding): bigint {
  if (rounding === 'truncate') return dividend / divisor;
  const negative = dividend < 0n !== divisor < 0n;
  if (rounding === 'nearest') return (negative ? dividend - divisor / 2n : dividend + divisor / 2n) / divisor;
  const away = negative === (rounding === 'floor') && dividend % divisor !== 0n;
  return dividend / divisor + (away ? (negative ? -1n : 1n) : 0n);
}

/** The power of ten of the first digit of a value that is not zero. */
export function leadingExponent({ units, scale }: Decimal): number {
  return String(magnitude(units)).length - 1 - scale;
}

/** The place and value of the leading digit in base 10,000, in which PostgreSQL stores numerics. */
export function leadingGroup({ units, scale }: Decimal): { weight: number; digit: number } {
  const size = Math.abs(Number(units));
  if (size === 0) return { weight: 0, digit: 0 };
  const isSafe = size <= Number.MAX_SAFE_INTEGER;
  let length = 1;
  if (isSafe) while (size >= SAFE_POWERS[length]) length++;
  const weight = (isSafe ? length - 1 - scale : leadingExponent({ units, scale })) >> 2;
  const dropped = weight * 4 + scale;
  if (dropped < 0) return { weight, digit: size * SAFE_POWERS[-dropped] };
  return {
    weight,
    digit: isSafe ? Math.floor(size / SAFE_POWERS[dropped]) : Number(magnitude(units) / powerOfTen(dropped)),
  };
}

/**
 * The scale of an inexact result whose first digit is expected at 10^`exponent`. PostgreSQL gives it at least 16
 * significant digits, and no smaller a scale than its operands.
 */
export function resultScale(exponent: number, a: Decimal, b = a): number {
  return Math.min(Math.max(16 - exponent, a.scale, b.scale), 1000);
}

function quotientScale(a: Decimal, b: Decimal): number {
  const top = leadingGroup(a);
  const bottom = leadingGroup(b);
  return resultScale(4 * (top.weight - bottom.weight - (top.digit <= bottom.digit ? 1 : 0)), a, b);
}

export function checkDivisor(a: Decimal, b: Decimal): void {
  if (standIn(b) === 0 && !Number.isNaN(standIn(a))) throw divisionByZero();
}

export function divide(a: Decimal, b: Decimal): Decimal {
  checkDivisor(a, b);
  if (isSpecial(a) || isSpecial(b)) return special(standIn(a) / standIn(b));
  return divideToScale(a, b, quotientScale(a, b));
}

/** For finite values and a divisor that is not zero. */
export function divideToScale(a: Decimal, b: Decimal, scale: number, rounding: Rounding = 'nearest'): Decimal {
  const shift = scale + b.scale - a.scale;
  const dividend = shift > 0 ? a.units * powerOfTen(shift) : a.units;
  return inRange(roundedQuotient(dividend, shift < 0 ? b.units * powerOfTen(-shift) : b.units, rounding), scale);
}

export function remainder(a: Decimal, b: Decimal): Decimal {
  checkDivisor(a, b);
  if (isSpecial(a) || Number.isNaN(standIn(b))) return special(NaN);
  if (isSpecial(b)) return a;
  const scale = Math.max(a.scale, b.scale);
  return { units: unitsAt(a, scale) % unitsAt(b, scale), scale };
}

/** Rounds or pads to `places` after the point; negative places round to tens, hundreds and so on. */
export function round(value: Decimal, places: number, rounding: Rounding = 'nearest'): Decimal {
  if (isSpecial(value)) return value;
  const scale = Math.max(Math.min(places, MAX_SCALE), -MAX_WHOLE_DIGITS - 1);
  if (scale >= value.scale) return { units: unitsAt(value, scale), scale };
  const units = roundedQuotient(value.units, powerOfTen(value.scale - scale), rounding);
  return scale < 0 ? inRange(units * powerOfTen(-scale), 0) : { units, scale };
}

/** The same number without trailing zeros, so that equal numbers are identical. */
export function normalize(value: Decimal): Decimal {
  let { units, scale } = value;
  for (; scale > 0 && units % 10n === 0n; scale--) units /= 10n;
  return scale === value.scale ? value : { units, scale };
}

/** Coerces to numeric(precision, scale). */
export function fitDecimal(value: Decimal, precision: number, scale: number): Decimal {
  const rounded = round(value, scale);
  const limit = isSpecial(value) ? 1n : powerOfTen(precision - scale + rounded.scale);
  if (magnitude(rounded.units) < limit) return rounded;
  throw sqlError('numeric_value_out_of_range', 'numeric field overflow', {
    hint: `A numeric(${precision},${scale}) must round to an absolute value less than 10^${precision - scale}.`,
  });
}
