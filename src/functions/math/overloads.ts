import type { Decimal } from '../../types/decimal.js';
import { floatOverflow, floatUnderflow } from '../../types/float.js';
import type { ScalarFunction } from '../scalar-function.js';

type Body<T> = (...args: T[]) => T;

/** An overload on doubles. It has as many arguments as `body` declares. */
export function onDoubles(name: string, body: Body<number>, summary?: string): ScalarFunction {
  const type = 'double precision';
  return { name, args: Array.from({ length: body.length }, () => type), returns: type, body, summary };
}

/** An overload on numerics. It has as many arguments as `body` declares. */
export function onNumerics(name: string, body: Body<Decimal>, summary?: string): ScalarFunction {
  return { name, args: Array.from({ length: body.length }, () => 'numeric'), returns: 'numeric', body, summary };
}

/** Refuses an infinity or a zero that came of arguments that are neither. */
export function inFloatRange(result: number, first: number, second = 1): number {
  if (!Number.isFinite(first) || !Number.isFinite(second) || first === 0) return result;
  if (Math.abs(result) === Infinity) throw floatOverflow();
  if (result === 0) throw floatUnderflow();
  return result;
}
