import { type Decimal, whole } from '../../types/decimal.js';
import { alias, type ScalarFunction } from '../scalar-function.js';
import { checkLogarithm, checkPower, checkRoot } from './domains.js';
import { nearestExp, nearestLn, nearestPower } from './nearest.js';
import { numericExp, numericLn, numericLog, numericPower, numericSqrt } from './numeric-powers.js';
import { inFloatRange, onDoubles, onNumerics } from './overloads.js';

function sqrt(value: number): number {
  checkRoot(value);
  return Math.sqrt(value);
}

function ln(value: number): number {
  checkLogarithm(value);
  return nearestLn(value);
}

function log10(value: number): number {
  checkLogarithm(value);
  return Math.log10(value);
}

function power(base: number, exponent: number): number {
  checkPower(base, exponent, Math.floor(exponent) === exponent);
  // JavaScript gives NaN for these, and C gives 1.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  return inFloatRange(nearestPower(base, exponent), base, exponent);
}

const SQRT = onDoubles('sqrt', sqrt, 'The square root.');
const CBRT = onDoubles('cbrt', Math.cbrt, 'The cube root.');
const POWER = [onDoubles('power', power, 'The first number raised to the second.'), onNumerics('power', numericPower)];
const LOG10 = [
  onDoubles('log10', log10, 'The logarithm to base 10.'),
  onNumerics('log10', (value: Decimal) => numericLog(whole(10), value)),
];

export const POWERS: readonly ScalarFunction[] = [
  SQRT,
  onNumerics('sqrt', numericSqrt),
  ...alias('|/', [SQRT]),
  CBRT,
  ...alias('||/', [CBRT]),
  ...POWER,
  ...alias('pow', POWER),
  ...alias('^', POWER),
  onDoubles('exp', (value) => inFloatRange(nearestExp(value), value), 'The number e raised to a power.'),
  onNumerics('exp', numericExp),
  onDoubles('ln', ln, 'The natural logarithm.'),
  onNumerics('ln', numericLn),
  ...LOG10,
  ...alias('log', LOG10),
  onNumerics('log', numericLog, 'With two arguments, the first is the base.'),
];
