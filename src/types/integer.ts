import { type Decimal, whole } from './decimal.js';
import { invalidInput, outOfRange, quoted, sqlError } from './errors.js';
import { trimSpace } from './text.js';

export type IntegerType = 'smallint' | 'integer' | 'bigint';

export const INTEGER_BITS = { smallint: 16, integer: 32, bigint: 64 } as const;

export function fitsInteger(value: bigint, type: IntegerType): boolean {
  return BigInt.asIntN(INTEGER_BITS[type], value) === value;
}

export function checkedBigint(value: bigint): Decimal {
  if (!fitsInteger(value, 'bigint')) throw outOfRange('bigint');
  return whole(value);
}

/** Reads decimal, hexadecimal, octal and binary digits, which single underscores may separate. */
export function readInteger(text: string): bigint | undefined {
  const match = /^([+-]?)(\d[\d_]{0,200}|0[xob][\da-f_]{1,200})$/i.exec(trimSpace(text));
  if (!match || /__|_$|^0o.*[89a-f]|^0b.*[2-9a-f]/i.test(match[2])) return undefined;
  const size = BigInt(match[2].replaceAll('_', ''));
  return match[1] === '-' ? -size : size;
}

export function parseInteger(text: string, type: IntegerType): bigint {
  const value = readInteger(text);
  if (value === undefined) throw invalidInput(type, text);
  if (fitsInteger(value, type)) return value;
  throw sqlError('numeric_value_out_of_range', `value ${quoted(text)} is out of range for type ${type}`);
}
