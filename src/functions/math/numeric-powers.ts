import {
  absolute,
  compareDecimals,
  type Decimal,
  divideToScale,
  formatDecimal,
  isSpecial,
  leadingExponent,
  leadingGroup,
  MAX_WHOLE_DIGITS,
  multiply,
  negate,
  normalize,
  numericOverflow,
  resultScale,
  round,
  special,
  standIn,
  subtract,
  whole,
  ZERO,
} from '../../types/decimal.js';
import { divisionByZero } from '../../types/errors.js';
import { checkLogarithm, checkPower, checkRoot } from './domains.js';
import { exponential, naturalLogarithm, roughLog10, squareRoot, wholePower } from './fixed-point.js';

// PostgreSQL takes the scale of each result from an estimate of its size. These estimates must equal its own.

const ONE = whole(1);
const TENTH: Decimal = { units: 1n, scale: 1 };
const LOG10_E = 0.434294481903252;
/** `exp` of this overflows, and of its negative gives zero. */
const LARGEST_EXPONENT = 6000;
const UNDERFLOW: Decimal = { units: 0n, scale: 1000 };

function toDouble(value: Decimal): number {
  return Number(formatDecimal(value));
}

export function numericSqrt(value: Decimal): Decimal {
  checkRoot(standIn(value));
  return isSpecial(value) ? value : squareRoot(value, resultScale(leadingGroup(value).weight * 2 + 1, value));
}

function boundedExponential(value: Decimal, scale: number): Decimal {
  const size = toDouble(value);
  if (size >= LARGEST_EXPONENT) throw numericOverflow();
  return size <= -LARGEST_EXPONENT ? { units: 0n, scale } : exponential(value, scale);
}

export function numericExp(value: Decimal): Decimal {
  if (isSpecial(value)) return special(Math.exp(standIn(value)));
  return boundedExponential(value, resultScale(Math.trunc(toDouble(value) * LOG10_E), value));
}

/** About where the first digit of the value's natural logarithm stands. */
function logarithmWeight(value: Decimal): number {
  const excess = subtract(value, ONE);
  if (compareDecimals(absolute(excess), TENTH) <= 0) return excess.units === 0n ? 0 : leadingExponent(excess);
  return Math.trunc(Math.log10(Math.abs(roughLog10(value) * Math.LN10)));
}

export function numericLn(value: Decimal): Decimal {
  checkLogarithm(standIn(value));
  return isSpecial(value) ? value : naturalLogarithm(value, resultScale(logarithmWeight(value), value));
}

export function numericLog(base: Decimal, value: Decimal): Decimal {
  if (Number.isNaN(standIn(base)) || Number.isNaN(standIn(value))) return special(NaN);
  checkLogarithm(standIn(base));
  checkLogarithm(standIn(value));
  if (isSpecial(base) || isSpecial(value)) return special(standIn(value) / standIn(base));
  const weight = logarithmWeight(value) - logarithmWeight(base);
  const scale = resultScale(weight, base, value);
  const logarithm = (of: Decimal) => naturalLogarithm(of, Math.max(0, scale + weight - logarithmWeight(of) + 8));
  const divisor = logarithm(base);
  if (divisor.units === 0n) throw divisionByZero();
  return divideToScale(logarithm(value), divisor, scale);
}

/** 0 if the number is even, 1 if it is odd, and undefined if it has a fraction. The infinities count as even. */
function parity(value: Decimal): number | undefined {
  if (isSpecial(value)) return 0;
  const { units, scale } = normalize(value);
  return scale === 0 ? Number(units & 1n) : undefined;
}

/** Doubles follow the same rules, so each finite argument is replaced by a small one of the same kind. */
function specialPower(base: Decimal, exponent: Decimal): Decimal {
  const size = isSpecial(base) ? 1 : 2 ** compareDecimals(absolute(base), ONE);
  const [x, y] = [standIn(base) * size, standIn(exponent) * (parity(exponent) === 1 ? 1 : 2)];
  const result = x === 1 || (x === -1 && !Number.isNaN(y)) ? 1 : x ** y;
  return result === 1 ? ONE : special(result);
}

function integerPower(base: Decimal, exponent: Decimal, count: number): Decimal {
  if (base.units === 0n) return round(count === 0 ? ONE : ZERO, resultScale(0, base, exponent));
  const weight = count * roughLog10(base);
  if (weight > MAX_WHOLE_DIGITS) throw numericOverflow();
  if (weight + 1 < -UNDERFLOW.scale) return UNDERFLOW;
  const scale = resultScale(Math.trunc(weight), base, exponent);
  const power = wholePower(base, Math.abs(count), Math.max(0, scale + Math.ceil(weight)));
  return count < 0 ? divideToScale(ONE, power, scale) : divideToScale(power, ONE, scale);
}

function positivePower(base: Decimal, exponent: Decimal): Decimal {
  const baseWeight = logarithmWeight(base);
  const scaledLogarithm = (scale: number) => round(multiply(naturalLogarithm(base, scale), exponent), scale);
  const estimate = toDouble(scaledLogarithm(Math.max(0, 8 - baseWeight)));
  if (estimate > LARGEST_EXPONENT + 20) throw numericOverflow();
  if (estimate < -LARGEST_EXPONENT - 20) return UNDERFLOW;
  const weight = Math.trunc(estimate * LOG10_E);
  const scale = resultScale(weight, base, exponent);
  return boundedExponential(scaledLogarithm(Math.max(0, Math.max(0, scale + weight) - baseWeight + 8)), scale);
}

export function numericPower(base: Decimal, exponent: Decimal): Decimal {
  const oddness = parity(exponent);
  checkPower(standIn(base), standIn(exponent), oddness !== undefined);
  if (isSpecial(base) || isSpecial(exponent)) return specialPower(base, exponent);
  const count = toDouble(exponent);
  if (oddness !== undefined && (count | 0) === count) return integerPower(base, exponent, count);
  if (base.units === 0n) return round(ZERO, 16);
  const size = positivePower(absolute(base), exponent);
  return base.units < 0n && oddness === 1 ? negate(size) : size;
}
