import { invalidInput } from '../../../types/errors.js';
import type { NumberTemplate } from './template.js';

function ordinalSuffix(digits: string): string {
  if (!/\d$/.test(digits)) throw invalidInput('numeric', digits);
  return /1\d$/.test(digits) ? 'TH' : (['TH', 'ST', 'ND', 'RD'].at(Number(digits.at(-1))) ?? 'TH');
}

/** Lays a number into a template's places, with the sign next to its first or last digit. */
export class NumberWriter {
  private result = '';
  private place = 0;
  private read = 0;
  private isInNumber = false;
  private hasSign: boolean;
  private readonly isNegative: boolean;
  private readonly digits: string;
  /** The places on the left that the number does not need. */
  private readonly spare: number;
  private readonly isTight: boolean;
  private readonly hasBrackets: boolean;
  private readonly signSide: 'left' | 'right' | undefined;
  private readonly lastPlace: number;
  /** With `FM`: the last of `digits` that is shown. */
  private readonly lastShown: number = Infinity;

  /** `number` is rounded to `after` places, which for a float may be fewer than the template has. */
  constructor(
    private readonly template: NumberTemplate,
    number: string,
    private readonly after: number,
  ) {
    const { keys, lastZero, beforeSign } = template;
    const before = template.before + template.shift;
    this.isNegative = number.startsWith('-');
    const size = number.replace('-', '');
    const wholeDigits = size.split('.')[0].length;
    this.digits = wholeDigits > before ? `${'#'.repeat(before)}.${'#'.repeat(after)}` : size;
    this.spare = Math.max(before - wholeDigits, 0);
    this.isTight = keys.has('FM');
    const isUnsigned = this.isTight && !this.isNegative && !keys.has('PL');
    this.hasBrackets = keys.has('PR') && !(isUnsigned && !keys.has('MI') && !keys.has('SG'));
    if (keys.has('S')) this.signSide = beforeSign === undefined || beforeSign === before ? 'right' : 'left';
    this.hasSign = keys.has('MI') || keys.has('SG') || (isUnsigned && !keys.has('S'));
    this.lastPlace = before + after - 2 + Number(this.spare > 0 || !this.hasSign) + Number(keys.has('.'));
    if (this.isTight && keys.has('.') && this.digits.includes('.')) {
      let last = this.digits.length - 1;
      while (this.digits[last] === '0') last--;
      this.lastShown = Math.max(last, Math.min(this.digits.length - 1, lastZero - this.spare));
    }
  }

  write(): string {
    const { isNegative, digits } = this;
    const blank = this.isTight ? '' : ' ';
    for (const token of this.template.tokens) {
      const { key } = token;
      if ('text' in token) this.result += token.text;
      else if (key === '9' || key === '0' || key === '.') this.writePlace(key === '0');
      else if (key === ',') this.result += this.isInNumber ? ',' : blank;
      else if (key === 'L') this.result += ' ';
      else if (key === 'MI') this.result += isNegative ? '-' : blank;
      else if (key === 'PL') this.result += isNegative ? blank : '+';
      else if (key === 'SG') this.result += isNegative ? '-' : '+';
      else if (key === 'TH' && !isNegative && !digits.startsWith('#') && !this.template.keys.has('.')) {
        this.result += token.isLower ? ordinalSuffix(digits).toLowerCase() : ordinalSuffix(digits);
      }
    }
    // PostgreSQL's text ends at the first place for which the number has no digit.
    return this.result.split('\0')[0];
  }

  private writePlace(isZero: boolean): void {
    const { place, spare, digits, isNegative } = this;
    const { firstZero } = this.template;
    const blank = this.isTight ? '' : ' ';
    const isLoneZero = firstZero === Infinity && this.read === 0 && digits.startsWith('0') && this.after > 0;
    const endsAtPoint = digits[this.lastShown] === '.';
    const startsHere = (place >= spare || place === firstZero) && (!isLoneZero || endsAtPoint);
    if (!this.hasSign && startsHere && this.signSide !== 'right') {
      if (this.signSide) this.result += isNegative ? '-' : '+';
      else if (this.hasBrackets) this.result += isNegative ? '<' : ' ';
      else this.result += isNegative ? '-' : blank;
      this.hasSign = true;
    }
    this.isInNumber = false;
    if (place < spare) {
      this.isInNumber = place >= firstZero;
      this.result += this.isInNumber ? '0' : blank;
    } else {
      const digit = digits.at(this.read) ?? '\0';
      if (digit === '.') this.result += digit;
      else if (isLoneZero) this.result += blank || (endsAtPoint ? '0' : '');
      else if ((this.isInNumber = this.read <= this.lastShown || isZero)) this.result += digit;
      this.read = Math.min(this.read + 1, digits.length);
    }
    if (this.read !== this.lastShown && place === this.lastPlace) this.writeClosingSign();
    this.place++;
  }

  private writeClosingSign(): void {
    if (this.hasSign && this.hasBrackets) this.result += this.isNegative ? '>' : ' ';
    else if (this.signSide === 'right') this.result += this.isNegative ? '-' : '+';
  }
}
