import { isValidDay } from '../../types/calendar.js';
import type { TypeName } from '../../types/sql-type.js';
import type { DateOrder } from '../incoming-file.js';

// People's spellings of numbers and dates, rewritten as PostgreSQL's.

export type DecimalMark = '.' | ',';

/** What databases write for NULL. Among text they could as well be text. */
export const NULL_WORDS: readonly string[] = ['NULL', 'null', '\\N'];

const NUMBER_CHARACTERS = /^[-+\u2212(]?[\d.,\s'\u2019]+(?:[-)]|[eE][+-]?\d+)?$/;
/** The commonest case: one mark, which cannot be parting thousands. */
const UNGROUPED = /^-?\d+[.,](?:\d\d?|\d{4,})$/;
const SIGN = /^([-+\u2212]?)(.*)$/s;
/** As accountants write negative amounts. */
const SIGN_AFTER = /^(?=.*[.,])(?:\((.*)\)|(.*)-)$/s;

function numberPattern(mark: string, thousands: string): RegExp {
  const grouped = `[1-9]\\d{0,2}(?<gap>[${thousands} '\u2019\u00a0\u202f])(?:\\d{2,3}\\k<gap>)*\\d{3}`;
  return new RegExp(`^(?<whole>\\d*|${grouped})(?:[${mark}](?<fraction>\\d+))?(?<power>[eE][+-]?\\d+)?$`);
}

const NUMBERS = { '.': numberPattern('.', ','), ',': numberPattern(',', '.') };

/** `(1.234,50)` gives `-1234.50`. Undefined if the text is not a number with this decimal mark. */
export function plainNumber(text: string, mark: DecimalMark): string | undefined {
  if (!NUMBER_CHARACTERS.test(text)) return undefined;
  if (UNGROUPED.test(text)) return text.includes(mark) ? text.replace(',', '.') : undefined;
  const after = SIGN_AFTER.exec(text);
  const [, sign, unsigned] = after ? ['', '-', after[1] || after[2]] : (SIGN.exec(text) as string[]);
  const {
    whole,
    gap,
    fraction,
    power = '',
  } = (NUMBERS[mark].exec(unsigned)?.groups ?? {}) as Partial<Record<string, string>>;
  if (whole === undefined || !(whole || fraction)) return undefined;
  // Only India's lakhs have groups of two.
  if (gap && !/^\d+(\D\d{3})+$|^\d\d?(,\d\d)+,\d{3}$/.test(whole)) return undefined;
  const digits = gap ? whole.replaceAll(gap, '') : whole;
  return `${sign === '\u2212' ? '-' : sign}${digits}${fraction ? `.${fraction}` : ''}${power}`;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const END = '(?<rest>(?:[T, ].*)?)$';
const WEEKDAY = '^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const YEAR = '(?<year>\\d{4}|\\d\\d)';

/** Spellings that can be read in one way only. */
const CLEAR_DATES = [
  `^(?<year>\\d{4})(?<gap>[-/.])(?<month>\\d\\d?)\\k<gap>(?<day>\\d\\d?)${END}`,
  `${WEEKDAY}${DAY}\\.?[-/ ](?<month>[a-z]{3,9})[.,]?[-/ ]${YEAR}${END}`,
  `${WEEKDAY}(?<month>[a-z]{3,9})\\.?[-/ ]${DAY},?[-/ ]${YEAR}${END}`,
].map((pattern) => new RegExp(pattern, 'i'));

const NUMBERED_DATE = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)((?:[T, ].*)?)$/;

const TIME = /^(?:T|,? +)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?([ap]m)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/i;

/** What is not a usual time of day is left for the type's own parser. */
function isoTime(rest: string): string {
  if (/^ \d\d:[\d:.]+$/.test(rest)) return rest;
  const match = TIME.exec(rest) as (string | undefined)[] | null;
  if (!match) return rest;
  const [, written, minutes = '', half, zone = ''] = match;
  if (half && Number(written) > 12) return rest;
  const hour = half ? (Number(written) % 12) + (/p/i.test(half) ? 12 : 0) : Number(written);
  return ` ${String(hour).padStart(2, '0')}${minutes.replace(',', '.')}${/^[a-z]/i.test(zone) ? 'Z' : zone}`;
}

function isoOf(yearText: string, monthText: string, dayText: string, rest: string): string | undefined {
  // As in PostgreSQL, a year of two digits is from 1970 to 2069.
  const year = Number(yearText) + (yearText.length > 2 ? 0 : Number(yearText) < 70 ? 2000 : 1900);
  const month = Number(monthText) || MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
  if (!isValidDay(year, month, Number(dayText))) return undefined;
  const padded = (part: number | string, length: number) => String(part).padStart(length, '0');
  return `${padded(year, 4)}-${padded(month, 2)}-${padded(dayText, 2)}${rest && isoTime(rest)}`;
}

export function hasDate(type: TypeName): boolean {
  return type === 'date' || type.startsWith('timestamp');
}

/** Whether the text starts with a date like 1/2/2024, whose meaning depends on the order of its parts. */
export function needsOrder(text: string): boolean {
  return NUMBERED_DATE.test(text);
}

/** `31/1/2024 1:05 PM` gives `2024-01-31 13:05`. Undefined if the text does not start with a date in this order. */
export function isoDate(text: string, order: DateOrder): string | undefined {
  const numbered = NUMBERED_DATE.exec(text);
  if (numbered) {
    const [, first, , second, third, rest] = numbered;
    if (order === 'ymd') return third.length > 2 ? undefined : isoOf(first, second, third, rest);
    return order === 'dmy' ? isoOf(third, second, first, rest) : isoOf(third, first, second, rest);
  }
  for (const pattern of CLEAR_DATES) {
    const parts = pattern.exec(text)?.groups;
    if (parts) return isoOf(parts.year, parts.month, parts.day, parts.rest);
  }
  return undefined;
}

/** Whether a cell is a number, a date or a truth value in any spelling, and so hardly a name. */
export function isValue(text: string): boolean {
  const spelled = plainNumber(text, '.') ?? plainNumber(text, ',') ?? isoDate(text, 'dmy') ?? isoDate(text, 'mdy');
  return spelled !== undefined || /^(true|false)$/i.test(text);
}
