import {
  absolute,
  checkDivisor,
  type Decimal,
  divideToScale,
  isSpecial,
  magnitude,
  multiply,
  numericOverflow,
  round,
  special,
  standIn,
  whole,
} from '../../types/decimal.js';
import { limitError, outOfRange, sqlError } from '../../types/errors.js';
import { checkedBigint, fitsInteger } from '../../types/integer.js';
import { LIMITS } from '../../types/limits.js';
import type { ScalarFunction } from '../scalar-function.js';
import { onNumerics } from './overloads.js';

/** The factorial of any greater number is too long for a numeric. */
const LARGEST_FACTORIAL = 32_177n;
const TOO_LONG_FOR_EUCLID = 10n ** BigInt(LIMITS.divisorDigits);

function wholeQuotient(a: Decimal, b: Decimal): Decimal {
  checkDivisor(a, b);
  return isSpecial(a) || isSpecial(b) ? special(standIn(a) / standIn(b)) : divideToScale(a, b, 0, 'truncate');
}

function gcd(a: Decimal, b: Decimal): Decimal {
  if (isSpecial(a) || isSpecial(b)) return special(NaN);
  const scale = Math.max(a.scale, b.scale);
  let [units, rest] = [a, b].map((value) => magnitude(round(value, scale).units));
  if (units >= TOO_LONG_FOR_EUCLID && rest >= TOO_LONG_FOR_EUCLID) {
    throw limitError(
      'program_limit_exceeded',
      `gcd and lcm need one argument of at most ${LIMITS.divisorDigits} digits`,
    );
  }
  while (rest !== 0n) [units, rest] = [rest, units % rest];
  return { units, scale };
}

function lcm(a: Decimal, b: Decimal): Decimal {
  const divisor = gcd(a, b);
  return divisor.units === 0n ? divisor : round(absolute(multiply(wholeQuotient(a, divisor), b)), divisor.scale);
}

function onExactTypes(name: string, body: (a: Decimal, b: Decimal) => Decimal, summary: string): ScalarFunction[] {
  const onIntegers = (a: number, b: number) => {
    const { units } = body(whole(a), whole(b));
    if (!fitsInteger(units, 'integer')) throw outOfRange('integer');
    return Number(units);
  };
  const onBigints = (a: Decimal, b: Decimal) => checkedBigint(body(a, b).units);
  return [
    { name, args: ['integer', 'integer'], returns: 'integer', body: onIntegers },
    { name, args: ['bigint', 'bigint'], returns: 'bigint', body: onBigints },
    onNumerics(name, body, summary),
  ];
}

/** Multiplying halves keeps the factors of like size, which is far faster than one at a time. */
function rangeProduct(first: bigint, last: bigint): bigint {
  const middle = (first + last) / 2n;
  return first >= last ? first : rangeProduct(first, middle) * rangeProduct(middle + 1n, last);
}

function factorial({ units }: Decimal): Decimal {
  if (units < 0n) throw sqlError('numeric_value_out_of_range', 'factorial of a negative number is undefined');
  if (units > LARGEST_FACTORIAL) throw numericOverflow();
  return whole(rangeProduct(1n, units));
}

export const DIVISORS: readonly ScalarFunction[] = [
  onNumerics('div', wholeQuotient, 'The quotient, without its fraction.'),
  ...onExactTypes('gcd', gcd, 'The greatest common divisor.'),
  ...onExactTypes('lcm', lcm, 'The least common multiple.'),
  {
    name: 'factorial',
    args: ['bigint'],
    returns: 'numeric',
    body: factorial,
    summary: 'The product of 1 up to the number.',
  },
];
