import { DAY_NAMES, MONTH_NAMES } from '../../../types/datetime-input/words.js';
import { quoted, sqlError } from '../../../types/errors.js';
import { isAbbreviation, zoneNamed } from '../../../types/zones/zone-names.js';
import type { Zone } from '../../../types/zones/zone.js';
import { type Pattern, type PatternName, ROMAN_MONTHS, SEPARATOR, type Template } from './template.js';

// prettier-ignore
const SLOTS = [
  'beforeChrist', 'century', 'year', 'month', 'week', 'weekOfMonth', 'julian', 'dayOfYear', 'day', 'weekday', 'afternoon',
  'hour', 'minute', 'second', 'daySeconds', 'millis', 'micros', 'zoneHour', 'zoneMinute',
] as const;
type Slot = (typeof SLOTS)[number];

/** What a text says, by its template. As in PostgreSQL, 0 is the same as absent. Sunday is weekday 1. */
export interface Scanned extends Record<Slot, number> {
  calendar?: 'gregorian' | 'iso';
  hasShortYear?: boolean;
  hasTwelveHours?: boolean;
  /** The places to which seconds are rounded. */
  places?: number;
  zoneSign?: number;
  zone?: Zone;
}

/** The patterns that are just a number, with its width where no separator follows. */
const NUMBERS: Partial<Record<PatternName, readonly [Slot, number]>> = {
  CC: ['century', 2],
  MM: ['month', 2],
  WW: ['week', 2],
  IW: ['week', 2],
  W: ['weekOfMonth', 1],
  J: ['julian', 1],
  DDD: ['dayOfYear', 3],
  IDDD: ['dayOfYear', 3],
  DD: ['day', 2],
  D: ['weekday', 1],
  HH: ['hour', 2],
  HH12: ['hour', 2],
  HH24: ['hour', 2],
  MI: ['minute', 2],
  SS: ['second', 2],
  SSSS: ['daySeconds', 4],
  SSSSS: ['daySeconds', 5],
  TZM: ['zoneMinute', 2],
};

const short = (names: readonly string[]) => names.map((name) => name.slice(0, 3));

/** The patterns that are one of some words, with the value of the first. */
const WORDS: Partial<Record<PatternName, readonly [Slot, readonly string[], number]>> = {
  AD: ['beforeChrist', ['AD', 'BC'], 0],
  BC: ['beforeChrist', ['AD', 'BC'], 0],
  'A.D.': ['beforeChrist', ['A.D.', 'B.C.'], 0],
  'B.C.': ['beforeChrist', ['A.D.', 'B.C.'], 0],
  AM: ['afternoon', ['AM', 'PM'], 0],
  PM: ['afternoon', ['AM', 'PM'], 0],
  'A.M.': ['afternoon', ['A.M.', 'P.M.'], 0],
  'P.M.': ['afternoon', ['A.M.', 'P.M.'], 0],
  MONTH: ['month', MONTH_NAMES, 1],
  MON: ['month', short(MONTH_NAMES), 1],
  RM: ['month', ROMAN_MONTHS, 1],
  DAY: ['weekday', DAY_NAMES, 0],
  DY: ['weekday', short(DAY_NAMES), 0],
};

const GREGORIAN = /^(D+|MM|MON|MONTH|RM|W+|Y.*)$/;
const SPACES = /[\t-\r ]*/y;
const INTEGER = /[\t-\r ]*[+-]?\d+/y;

export function badTemplateInput(message: string): Error {
  return sqlError('invalid_datetime_format', message);
}

function startsWithDigit(item: Template[number] | undefined): boolean {
  if (item?.kind !== 'pattern') return /\d/.test(item?.text ?? '');
  return !WORDS[item.name] && !['FX', 'OF', 'TZ', 'TZH'].includes(item.name);
}

/** A year of up to three digits is the one nearest to 2020. */
function completeYear(year: number): number {
  return year + (year < 70 ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : year < 1000 ? 1000 : 0);
}

class Scanner {
  private readonly found = Object.fromEntries(SLOTS.map((slot) => [slot, 0])) as Record<Slot, number> as Scanned;
  private at = 0;
  /** After `FX`, each character of the template stands for exactly one of the text. */
  private isExact = false;
  /** How many more characters than the template has were skipped since the last pattern. */
  private surplus = 0;
  /** Whether the current number may have any length. */
  private isDelimited = false;

  constructor(private readonly text: string) {}

  scan(template: Template): Scanned {
    for (const [index, item] of template.entries()) {
      if (this.at >= this.text.length) break;
      if (item.kind === 'pattern' ? item.name !== 'FX' : index === 0) this.skipSpaces();
      if (item.kind !== 'pattern') this.skipFiller(item.kind);
      else {
        this.isDelimited =
          item.prefix === 'FM' || item.ordinal !== undefined || !startsWithDigit(template.at(index + 1));
        this.read(item);
        this.surplus = 0;
        this.skipSpaces();
      }
    }
    return this.found;
  }

  private take(shape: RegExp): string {
    shape.lastIndex = this.at;
    const taken = shape.exec(this.text)?.[0] ?? '';
    this.at += taken.length;
    return taken;
  }

  private skipSpaces(): void {
    if (!this.isExact) this.surplus += this.take(SPACES).length;
  }

  private skipFiller(kind: 'separator' | 'character'): void {
    if (this.isExact || (kind === 'character' && this.surplus <= 0)) this.take(/./suy);
    else if (kind === 'separator' && SEPARATOR.test(this.text.charAt(this.at))) this.at++;
    else this.surplus--;
  }

  private invalid({ text }: Pattern): Error {
    return badTemplateInput(`invalid value ${quoted(this.text.slice(this.at))} for "${text}"`);
  }

  private set(slot: Slot, value: number, { text }: Pattern): void {
    if (this.found[slot] !== 0 && this.found[slot] !== value) {
      throw badTemplateInput(`conflicting values for "${text}" field in formatting string`);
    }
    this.found[slot] = value;
  }

  /** Returns the number of characters read. */
  private number(slot: Slot | undefined, width: number, pattern: Pattern): number {
    const start = this.at;
    if (!this.isDelimited) this.take(SPACES);
    const digits = this.take(this.isDelimited ? INTEGER : new RegExp(`\\d{${width}}|[+-]\\d{${width - 1}}`, 'y'));
    if (!/\d/.test(digits)) throw this.invalid(pattern);
    const value = Number(digits);
    if ((value | 0) !== value) throw sqlError('datetime_field_overflow', `value for "${pattern.text}" is out of range`);
    if (slot) this.set(slot, value | 0, pattern);
    return this.at - start;
  }

  private word([slot, words, first]: readonly [Slot, readonly string[], number], pattern: Pattern): void {
    const ahead = this.text.slice(this.at, this.at + 9).toLowerCase();
    // From the end, so that a Roman numeral is not taken for its own start.
    const index = words.findLastIndex((word) => ahead.startsWith(word.toLowerCase()));
    if (index < 0) throw this.invalid(pattern);
    this.at += words[index].length;
    this.set(slot, first + index, pattern);
    // PostgreSQL counts from 1 only after it has looked for a conflict.
    if (slot === 'weekday') this.found.weekday++;
  }

  private zone(pattern: Pattern): void {
    const letters = /^[a-z]*/i.exec(this.text.slice(this.at, this.at + 10))?.[0].toLowerCase() ?? '';
    if (pattern.name === 'TZ' && letters) {
      let name = letters;
      while (name && !isAbbreviation(name)) name = name.slice(0, -1);
      if (!name) throw this.invalid(pattern);
      this.at += name.length;
      [this.found.zone, this.found.zoneSign] = [zoneNamed(name), undefined];
      return;
    }
    // A separator of the template may have taken the minus sign.
    const sign = this.take(/[+ -]/y) || (this.surplus > 0 ? this.text[this.at - 1] : '+');
    this.found.zoneSign = sign === '-' ? -1 : 1;
    this.number('zoneHour', 2, pattern);
    if (pattern.name !== 'TZH' && this.take(/:/y)) this.number('zoneMinute', 2, pattern);
  }

  private fraction(slot: 'millis' | 'micros', width: number, pattern: Pattern): void {
    const length = this.number(slot, width, pattern);
    this.found[slot] *= 10 ** Math.max(0, (slot === 'millis' ? 3 : 6) - length);
  }

  private year(pattern: Pattern): void {
    const { found } = this;
    const width = pattern.name.length;
    found.hasShortYear = width <= 2;
    if (pattern.name === 'Y,YYY') {
      const [thousands, rest] = this.take(/[\t-\r ]*[+-]?\d+,[\t-\r ]*(?:\d{1,3}|[+-]\d\d?)/y).split(',');
      if (!thousands) throw this.invalid(pattern);
      this.set('year', Math.min(Number(thousands) * 1000 + Number(rest), 2 ** 31), pattern);
    } else if (this.number('year', width, pattern) < 4 && width < 4) found.year = completeYear(found.year);
  }

  private read(pattern: Pattern): void {
    const { found } = this;
    const { name } = pattern;
    const calendar = name[0] === 'I' ? 'iso' : GREGORIAN.test(name) ? 'gregorian' : found.calendar;
    if (calendar !== (found.calendar ??= calendar)) throw badTemplateInput('invalid combination of date conventions');
    if (/^(HH|HH12|[AP]\.?M\.?)$/.test(name)) found.hasTwelveHours = true;
    if (name === 'TZM') found.zoneSign ??= 1;
    const [words, number] = [WORDS[name], NUMBERS[name]];
    if (words) this.word(words, pattern);
    else if (number) this.number(...number, pattern);
    else if (name === 'FX') this.isExact = true;
    else if (name === 'Q') this.number(undefined, 1, pattern);
    else if (name === 'MS') this.fraction('millis', 3, pattern);
    else if (name === 'US') this.fraction('micros', 6, pattern);
    else if (name.startsWith('FF')) this.fraction('micros', (found.places = Number(name[2])), pattern);
    else if (name === 'OF' || name.startsWith('TZ')) this.zone(pattern);
    else if (name === 'ID') {
      this.number('weekday', 1, pattern);
      found.weekday = found.weekday >= 7 ? 1 : found.weekday + 1;
    } else this.year(pattern);
    if (pattern.ordinal && startsWithDigit(pattern) && name !== 'TZM') this.take(/.{0,2}/suy);
  }
}

export function scanByTemplate(text: string, template: Template): Scanned {
  return new Scanner(text).scan(template);
}
