import { type Decimal, fitDecimal, parseDecimal } from '../../../types/decimal.js';
import { unsupported } from '../../../types/errors.js';
import { advance } from '../../../types/text.js';
import type { NumberTemplate } from './template.js';

const SIGNS_OF_KEY: Readonly<Record<string, string | undefined>> = { MI: '-', PL: '+', SG: '+-' };

/** Picks the digits and sign out of a text, as leniently as PostgreSQL does. */
export class NumberReader {
  private at = 0;
  private sign = '';
  private whole = '';
  private fraction: string | undefined;

  constructor(
    private readonly template: NumberTemplate,
    private readonly text: string,
  ) {}

  read(): Decimal {
    const { tokens, keys, before } = this.template;
    const missing = ['RN', 'V', 'EEEE'].find((key) => keys.has(key));
    if (missing) throw unsupported(`"${missing}" in to_number`);
    for (const token of tokens) {
      if (this.at >= this.text.length) break;
      const { key } = token;
      const signs = SIGNS_OF_KEY[key];
      if ('text' in token) this.at = advance(this.text, this.at, Array.from(token.text).length);
      else if (key === '9' || key === '0' || key === '.') this.readPlace(key !== '.');
      else if (key === ',' && !keys.has('FM') && this.isAt(',')) this.at++;
      else if (signs && this.isAt(signs)) this.sign = this.text[this.at++];
      else if (signs ?? key === 'L') this.skipWords(1);
      else if (key === 'TH' && !keys.has('.')) this.skipWords(2);
    }
    const { sign, whole, fraction = '' } = this;
    return fitDecimal(parseDecimal(`${sign}${whole}.${fraction}`), before + fraction.length, fraction.length);
  }

  private isAt(characters: string, offset = 0): boolean {
    return characters.includes(this.text.at(this.at + offset) ?? '\0');
  }

  private skipWords(count: number): void {
    for (let left = count; left > 0 && !this.isAt('0123456789.,+-'); left--) this.at = advance(this.text, this.at, 1);
  }

  private readPlace(isDigit: boolean): void {
    const { keys, after } = this.template;
    const hasDigits = () => this.whole !== '' || Boolean(this.fraction);
    if (this.isAt(' ')) this.at++;
    if (!this.sign && isDigit && !hasDigits() && this.isAt(keys.has('PR') ? '+-<' : '+-')) {
      this.sign = this.text[this.at++] === '+' ? '+' : '-';
    }
    let took = true;
    if (this.isAt('0123456789')) {
      if (this.fraction === undefined) this.whole += this.text[this.at];
      else if (this.fraction.length < after) this.fraction += this.text[this.at];
      else return void this.at++;
    } else if (keys.has('.') && this.fraction === undefined && this.isAt('.')) {
      this.fraction = '';
    } else {
      took = false;
    }
    if (!this.sign && hasDigits()) {
      const hasSignKey = Object.keys(SIGNS_OF_KEY).some((key) => keys.has(key));
      if (took && keys.has('S') && this.isAt('+-', 1)) this.sign = this.text[++this.at];
      else if (!took && hasSignKey && this.isAt('+-')) this.sign = this.text[this.at];
    }
    // PostgreSQL steps by bytes here, so what it makes of the rest of a longer character is an accident.
    if (this.text.charCodeAt(this.at++) > 0x7f) throw unsupported('a character beyond ASCII in the place of a digit');
  }
}
