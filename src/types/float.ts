import { compareDecimals, parseDecimal, parseSpecial } from './decimal.js';
import { invalidInput, quoted, sqlError } from './errors.js';
import { trimSpace } from './text.js';

export type FloatType = 'real' | 'double precision';

/** The decimal digits that each type always holds. */
export const FLOAT_DIGITS = { real: 6, 'double precision': 15 } as const;

/** If the double lies just half-way between two reals: the one that `Math.fround` does not choose. */
function otherReal(value: number): number | undefined {
  const real = Math.fround(value);
  const other = 2 * value - real;
  return other !== real && Number.isFinite(other) && Math.fround(other) === other ? other : undefined;
}

/** Orders decimal text against a double that is a whole multiple of 2^-150, as all reals and their midpoints are. */
function compareExactly(text: string, value: number): number {
  return compareDecimals(parseDecimal(text), { units: BigInt(value * 2 ** 150) * 5n ** 150n, scale: 150 });
}

/** Rounding by way of a double goes wrong only if that lands on a midpoint, and there the text decides. */
function nearestReal(text: string): number {
  const value = Number(text);
  const other = otherReal(value);
  return other !== undefined && compareExactly(text, value) === Math.sign(other - value) ? other : Math.fround(value);
}

export function parseFloating(text: string, type: FloatType): number {
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(trimSpace(text))) {
    const word = parseSpecial(text);
    if (word === undefined) throw invalidInput(type, text);
    return word;
  }
  const value = type === 'real' ? nearestReal(text) : Number(text);
  if (!Number.isFinite(value) || (value === 0 && /^[^e]*[1-9]/i.test(text))) {
    throw sqlError('numeric_value_out_of_range', `${quoted(text)} is out of range for type ${type}`);
  }
  return value;
}

/** Significant digits as C's printf gives them: a tie goes to the even digit, where `toPrecision` rounds it up. */
export function toDigits(value: number, digits: number): string {
  const tie = /^(.*[02468])(\.?5)(e.*)$/.exec(value.toExponential(digits));
  const isExact = tie && value.toExponential(100).replace(/0*e/, 'e') === tie[0];
  return isExact ? tie[1] + tie[3] : value.toExponential(digits - 1);
}

// PostgreSQL prints the fewest digits that are nearer to the value than to any other float. It never prints a midpoint,
// even one that would read back right: 1e23 shows as 9.999999999999999e+22.

function identifiesReal(text: string, value: number): boolean {
  const double = Number(text);
  if (otherReal(double) === undefined) return Math.fround(double) === value;
  return nearestReal(text) === value && compareExactly(text, double) !== 0;
}

/** The double with the fewest digits that reads back as this real. */
export function shortestReal(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  for (let digits = Math.abs(value) < 1e-37 ? 1 : 6; digits < 9; digits++) {
    // Two texts of six digits are too far apart to tie.
    const text = digits > 6 ? toDigits(value, digits) : value.toPrecision(digits);
    if (identifiesReal(text, value)) return Number(text);
  }
  // A power of two has more room above it than below, so digits that are not the nearest may still do.
  const above = (value * (1 + 2 ** -26)).toPrecision(8);
  return Number(identifiesReal(above, value) ? above : toDigits(value, 9));
}

/** In exponential form. Only beyond 2^53 can JavaScript's own choice be a midpoint. */
function shortestDouble(value: number): string {
  const text = value.toExponential();
  if (Math.abs(value) < 2 ** 53) return text;
  const isInside = (digits: string) => {
    const { units } = parseDecimal(digits);
    const across = units * 2n - BigInt(value);
    return (
      Number(digits) === value &&
      (across === units || !Number.isFinite(Number(across)) || BigInt(Number(across)) !== across)
    );
  };
  return [text, toDigits(value, 16)].find(isInside) ?? toDigits(value, 17);
}

export function formatFloating(value: number, type: FloatType): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const shortest = type === 'real' ? shortestReal(value).toExponential() : shortestDouble(value);
  const [digits, power] = shortest.split('e');
  const exponent = Number(power);
  if (exponent >= -4 && exponent < FLOAT_DIGITS[type]) return String(Number(shortest));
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
