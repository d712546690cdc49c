import { type Decimal, isSpecial } from './decimal.js';

// Values as text whose bytes compare as the values do. No such text is the start of another, so they can be strung
// together to order lists.

export function orderedCount(count: number): string {
  const digits = String(count);
  return String.fromCharCode(0x60 + digits.length) + digits;
}

export function orderedString(text: string): string {
  return `${text.replaceAll('\x01', '\x01\x02')}\x01\x01`;
}

/** Makes every exponent of a numeric a positive number of six digits. */
const EXPONENT_BIAS = 500_000;

/** A letter for the kind of number, then the exponent and digits, which count down for negative numbers. */
export function orderedDecimal(value: Decimal): string {
  const { units, scale } = value;
  if (isSpecial(value)) return units < 0n ? 'A' : units > 0n ? 'E' : 'F';
  if (units === 0n) return 'C';
  const digits = String(units < 0n ? -units : units);
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  const magnitude = String(EXPONENT_BIAS + digits.length - scale) + digits.slice(0, end);
  return units > 0n ? `D${magnitude}.` : `B${magnitude.replace(/\d/g, (digit) => String(9 - Number(digit)))}~`;
}

const bits = Buffer.alloc(8);

/** NaN is greatest, and the two zeros are equal. */
export function orderedNumber(value: number): string {
  if (Number.isNaN(value)) return 'z';
  bits.writeDoubleBE(value + 0);
  if (value < 0) for (let at = 0; at < bits.length; at++) bits[at] ^= 0xff;
  else bits[0] ^= 0x80;
  return bits.toString('hex');
}

export function orderedValue(value: number | Decimal | string): string {
  if (typeof value === 'number') return orderedNumber(value);
  return typeof value === 'string' ? orderedString(value) : orderedDecimal(value);
}
