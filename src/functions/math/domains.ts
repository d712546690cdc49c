import { sqlError } from '../../types/errors.js';

// The arguments that numeric and double precision both refuse. Only signs matter, and NaN always passes.

export function checkRoot(value: number): void {
  if (value < 0) throw sqlError('invalid_argument_for_power_function', 'cannot take square root of a negative number');
}

export function checkLogarithm(value: number): void {
  if (value <= 0) {
    throw sqlError(
      'invalid_argument_for_logarithm',
      `cannot take logarithm of ${value === 0 ? 'zero' : 'a negative number'}`,
    );
  }
}

export function checkPower(base: number, exponent: number, isWholeExponent: boolean): void {
  if (base === 0 && exponent < 0) {
    throw sqlError('invalid_argument_for_power_function', 'zero raised to a negative power is undefined');
  }
  if (base < 0 && !isWholeExponent && !Number.isNaN(exponent)) {
    throw sqlError('invalid_argument_for_power_function', 'a negative number has no real power that is not whole');
  }
}
