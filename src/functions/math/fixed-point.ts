import { type Decimal, magnitude, powerOfTen, round } from '../../types/decimal.js';

// Roots, logarithms and powers of finite decimals, rounded to a given scale. The work is done on whole numbers that
// stand for multiples of 2^-bits, with enough bits to spare that only the last rounding shows.

const SPARE_DIGITS = 12;

/** Within 3 of the true count, and far cheaper than decimal digits. */
function roughBitLength(units: bigint): number {
  return magnitude(units).toString(16).length * 4;
}

/** The decimal logarithm of a value's size, which a double can hold even where it cannot hold the value. */
export function roughLog10({ units, scale }: Decimal): number {
  const dropped = Math.max(0, Math.floor(roughBitLength(units) * Math.log10(2)) - 300);
  return Math.log10(Number(magnitude(units) / powerOfTen(dropped))) + (dropped - scale);
}

function bitsFor(digits: number): number {
  return Math.ceil((Math.max(digits, 0) + SPARE_DIGITS) * Math.log2(10));
}

function toFixed({ units, scale }: Decimal, bits: number): bigint {
  const shifted = units << BigInt(bits);
  return scale < 0 ? shifted * powerOfTen(-scale) : shifted / powerOfTen(scale);
}

function fromFixed(value: bigint, bits: number, scale: number): Decimal {
  return { units: (((value * powerOfTen(scale)) >> BigInt(bits - 1)) + 1n) >> 1n, scale };
}

function wholeRoot(value: bigint): bigint {
  if (value < 2n ** 52n) return BigInt(Math.floor(Math.sqrt(Number(value))));
  const shift = BigInt(roughBitLength(value) >> 2);
  // From the root of the upper half of the bits, Newton's steps fall toward the answer.
  let root = (wholeRoot(value >> (2n * shift)) + 1n) << shift;
  for (let next; (next = (root + value / root) >> 1n) < root;) root = next;
  return root;
}

export function squareRoot(value: Decimal, scale: number): Decimal {
  const units = wholeRoot((value.units * powerOfTen(2 * scale + 2)) / powerOfTen(value.scale));
  return round({ units, scale: scale + 1 }, scale);
}

/** Halves the argument until Taylor's series is short, then squares the sum as often. */
function fixedExp(value: bigint, bits: number): bigint {
  const halvings = Math.max(0, roughBitLength(value) - bits) + Math.ceil(Math.sqrt(bits) / 2);
  const point = BigInt(bits + halvings);
  let sum = 1n << point;
  for (let term = value, count = 2n; term !== 0n; count++) {
    sum += term;
    term = ((term * value) >> point) / count;
  }
  for (let left = halvings; left > 0; left--) sum = (sum * sum) >> point;
  return sum >> BigInt(halvings);
}

/** For values from 0.1 to 10. Each of Halley's steps triples the bits that are right. */
function fixedLn(value: bigint, bits: number): bigint {
  if (bits <= 48) return BigInt(Math.round(Math.log(Number(value) / 2 ** bits) * 2 ** bits));
  const fewer = Math.ceil(bits / 3) + 4;
  const guess = fixedLn(value >> BigInt(bits - fewer), fewer) << BigInt(bits - fewer);
  const reached = fixedExp(guess, bits);
  return guess + ((value - reached) << BigInt(bits + 1)) / (value + reached);
}

export function exponential(value: Decimal, scale: number): Decimal {
  const wholeDigits = value.units > 0n ? 10 ** roughLog10(value) * Math.LOG10E : 0;
  const bits = bitsFor(scale + wholeDigits);
  return fromFixed(fixedExp(toFixed(value, bits), bits), bits, scale);
}

export function naturalLogarithm(value: Decimal, scale: number): Decimal {
  const bits = bitsFor(scale + 6);
  const tens = Math.trunc(roughLog10(value));
  const rest = fixedLn(toFixed({ units: value.units, scale: value.scale + tens }, bits), bits);
  return fromFixed(tens === 0 ? rest : rest + BigInt(tens) * fixedLn(10n << BigInt(bits), bits), bits, scale);
}

/** `base` to a power that is not negative, right to `digits` significant digits. Its scale may be negative. */
export function wholePower(base: Decimal, exponent: number, digits: number): Decimal {
  const product = (a: Decimal, b: Decimal): Decimal => {
    const units = a.units * b.units;
    const dropped = Math.max(0, Math.floor(roughBitLength(units) * Math.log10(2)) - digits - 2 * SPARE_DIGITS);
    return { units: units / powerOfTen(dropped), scale: a.scale + b.scale - dropped };
  };
  let result: Decimal = { units: 1n, scale: 0 };
  for (const bit of exponent.toString(2)) {
    result = product(result, result);
    if (bit === '1') result = product(result, base);
  }
  return result;
}
