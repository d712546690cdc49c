import { parseSpecial } from './decimal.js';
import { invalidInput, quoted, sqlError } from './errors.js';

export type FloatType = 'real' | 'double precision';

/** The decimal digits that each type always holds. */
export const FLOAT_DIGITS = { real: 6, 'double precision': 15 } as const;

export function parseFloating(text: string, type: FloatType): number {
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim())) {
    const word = parseSpecial(text);
    if (word === undefined) throw invalidInput(type, text);
    return word;
  }
  const value = type === 'real' ? Math.fround(Number(text)) : Number(text);
  if (!Number.isFinite(value) || (value === 0 && /^[^e]*[1-9]/i.test(text))) {
    throw sqlError('numeric_value_out_of_range', `${quoted(text)} is out of range for type ${type}`);
  }
  return value;
}

/** The double with the fewest digits that reads back as this real. */
export function shortestReal(value: number): number {
  for (let digits = value > -1e-37 && value < 1e-37 ? 1 : 6; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return value === 0 ? value : candidate;
  }
  return Number(value.toPrecision(9));
}

export function formatFloating(value: number, type: FloatType): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const shortest = type === 'real' ? shortestReal(value) : value;
  const [digits, power] = shortest.toExponential().split('e');
  const exponent = Number(power);
  if (exponent >= -4 && exponent < FLOAT_DIGITS[type]) return String(shortest);
  return `${digits}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

export function floatOverflow(): Error {
  return sqlError('numeric_value_out_of_range', 'value out of range: overflow');
}

export function floatUnderflow(): Error {
  return sqlError('numeric_value_out_of_range', 'value out of range: underflow');
}
