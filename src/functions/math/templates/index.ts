import {
  type Decimal,
  formatDecimal,
  isSpecial,
  leadingExponent,
  multiply,
  powerOfTen,
  round,
  special,
  whole,
} from '../../../types/decimal.js';
import { unsupported } from '../../../types/errors.js';
import { FLOAT_DIGITS, type FloatType, roundHalfEven } from '../../../types/float.js';
import type { ScalarFunction } from '../../scalar-function.js';
import { NumberReader } from './read.js';
import { type NumberTemplate, numberTemplate } from './template.js';
import { NumberWriter } from './write.js';

const ROMAN_DIGITS = ['', 'a', 'aa', 'aaa', 'ab', 'b', 'ba', 'baa', 'baaa', 'ac'];
const ROMAN_WIDTH = 15;

function roman({ tokens, keys }: NumberTemplate, value: number): string {
  const letter = (mark: string, power: number) => 'IVXLCDM'['abc'.indexOf(mark) + power * 2];
  const digit = (power: number) =>
    ROMAN_DIGITS[Math.floor(value / 10 ** power) % 10].replace(/./g, (mark) => letter(mark, power));
  const numeral = value >= 1 && value < 4000 ? [3, 2, 1, 0].map(digit).join('') : '#'.repeat(ROMAN_WIDTH);
  const filled = numeral.padStart(keys.has('FM') ? 0 : ROMAN_WIDTH);
  return tokens
    .map((token) => {
      if ('text' in token) return token.text;
      if (token.key === 'RN') return token.isLower ? filled.toLowerCase() : filled;
      if (token.key === 'FM') return '';
      throw unsupported('"RN" with other patterns than "FM"');
    })
    .join('');
}

/** The exact value of a double. */
function exactly(value: number): Decimal {
  if (!Number.isFinite(value)) return special(value);
  let [scaled, scale] = [value, 0];
  for (; !Number.isInteger(scaled); scale++) scaled *= 2;
  return { units: BigInt(scaled) * 5n ** BigInt(scale), scale };
}

/** As C's printf rounds: a tie goes to the even digit. */
function roundToEven(value: Decimal, places: number): Decimal {
  const down = round(value, places, 'truncate');
  const isTie =
    value.scale > places &&
    ((value.units - round(down, value.scale).units) * 2n) % powerOfTen(value.scale - places) === 0n;
  return isTie && down.units % 2n === 0n ? down : round(value, places);
}

function scientific({ before, after }: NumberTemplate, value: Decimal, isFloat: boolean): string {
  if (isSpecial(value)) return ` ${'#'.repeat(before)}.${'#'.repeat(after + 4)}`;
  let exponent = value.units === 0n ? 0 : leadingExponent(value);
  let digits = (isFloat ? roundToEven : round)({ units: value.units, scale: value.scale + exponent }, after);
  // Only for floats does PostgreSQL move the point when 9.99 rounds up.
  if (isFloat && leadingExponent(digits) > 0)
    [digits, exponent] = [{ ...digits, units: digits.units / 10n }, exponent + 1];
  const power = String(Math.abs(exponent)).padStart(2, '0');
  return `${value.units < 0n ? '' : ' '}${formatDecimal(digits)}e${exponent < 0 ? '-' : '+'}${power}`;
}

function writeExact(value: Decimal, source: string): string {
  const template = numberTemplate(source);
  if (template.keys.has('RN')) return roman(template, Number(formatDecimal(round(value, 0))));
  if (template.keys.has('EEEE')) return scientific(template, value, false);
  const rounded = round(multiply(value, whole(powerOfTen(template.shift))), template.after);
  return new NumberWriter(template, formatDecimal(rounded), template.after).write();
}

function writeFloat(value: number, source: string, type: FloatType): string {
  const template = numberTemplate(source);
  if (template.keys.has('RN')) return roman(template, roundHalfEven(value));
  if (template.keys.has('EEEE')) return scientific(template, exactly(value), true);
  const fit = type === 'real' ? Math.fround : Number;
  const size = exactly(Math.abs(fit(value * fit(10 ** template.shift))));
  const wholeDigits = formatDecimal(roundToEven(size, 0)).length;
  const after = Math.max(0, Math.min(template.after, FLOAT_DIGITS[type] - wholeDigits));
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return new NumberWriter(template, sign + formatDecimal(roundToEven(size, after)), after).write();
}

const TO_CHAR = {
  name: 'to_char',
  returns: 'text',
  summary: 'The number laid out by a template such as `FM9,990.00`.',
} as const;

export const NUMBER_TEMPLATES: readonly ScalarFunction[] = [
  { ...TO_CHAR, args: ['integer', 'text'], body: (value: number, source: string) => writeExact(whole(value), source) },
  ...(['bigint', 'numeric'] as const).map((type) => ({ ...TO_CHAR, args: [type, 'text'] as const, body: writeExact })),
  ...(['real', 'double precision'] as const).map((type): ScalarFunction => ({
    ...TO_CHAR,
    args: [type, 'text'],
    body: (value: number, source: string) => writeFloat(value, source, type),
  })),
  {
    name: 'to_number',
    args: ['text', 'text'],
    returns: 'numeric',
    nulls: 'result',
    body: (text: string, source: string) =>
      source === '' ? null : new NumberReader(numberTemplate(source), text).read(),
    summary: 'Reads a number that is laid out by such a template.',
  },
];
