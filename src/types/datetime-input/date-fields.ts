import { isValidDay, JULIAN_EPOCH, toDays } from '../calendar.js';
import { badFormat, fieldOverflow } from './faults.js';
import { KEYWORDS, monthNumber } from './words.js';

function readInt(digits: string): number {
  if (digits === '') throw badFormat();
  if (Number(digits) >= 2 ** 31) throw fieldOverflow();
  return Number(digits);
}

/** The parts of a date, as they are met. Where the order is in doubt it is month, day, year. */
export class DateFields {
  beforeChrist = false;
  private year?: number;
  private month?: number;
  private day?: number;
  private hasMonthName = false;
  private hasShortYear = false;
  private dayOfYear?: number;
  private julianDay?: number;

  get isEmpty(): boolean {
    return (this.year ?? this.month ?? this.day) === undefined;
  }

  get hasMonthAndDay(): boolean {
    return this.month !== undefined && this.day !== undefined;
  }

  get isComplete(): boolean {
    return this.year !== undefined && this.hasMonthAndDay;
  }

  addNumber(digits: string, besideMonthName = this.hasMonthName): void {
    const value = readInt(digits);
    const isLong = digits.length >= 3;
    if (this.isComplete) throw badFormat();
    if (this.month === undefined) {
      if (this.year !== undefined && digits.length === 3 && value >= 1 && value <= 366) {
        [this.dayOfYear, this.month, this.day] = [value, 1, 1];
      } else if (this.isEmpty && isLong) this.setYear(digits);
      else this.month = value;
    } else if (this.day !== undefined || (this.year === undefined && besideMonthName && isLong)) this.setYear(digits);
    else this.day = value;
  }

  /** A number that was taken for the month turns out to be the day. */
  addMonthName(word: string): void {
    if (this.month !== undefined) {
      if (this.hasMonthName || this.day !== undefined || this.month < 1 || this.month > 31) throw badFormat();
      this.day = this.month;
    }
    this.hasMonthName = true;
    this.month = monthNumber(word);
  }

  /** A date with separators: `1999-01-08`, `1/8/99`, `08-jan-1999`. */
  addSeparated(text: string): void {
    if (/[^a-z\d]{2}$/.test(text)) throw badFormat();
    // Whatever follows a run of digits or letters counts as its separator.
    const parts = Array.from(text.matchAll(/(\d+|[a-z]+).?/g), (match) => match[1]);
    const names = parts.filter((part) => part >= 'a');
    for (const name of names) {
      if (KEYWORDS.get(name) !== 'month' || this.month !== undefined) throw badFormat();
      this.month = monthNumber(name);
    }
    for (const part of parts) if (part < 'a') this.addNumber(part, names.length > 0);
    if (!this.isComplete) throw badFormat();
  }

  /** A date without separators: `19990108`, `990108`. */
  addPacked(digits: string): void {
    if (!this.isEmpty) throw badFormat();
    this.setYear(digits.slice(0, -4));
    [this.month, this.day] = [Number(digits.slice(-4, -2)), Number(digits.slice(-2))];
  }

  addJulian(digits: string): void {
    const julianDay = readInt(digits);
    if (!this.isEmpty) throw badFormat();
    [this.julianDay, this.year, this.month, this.day] = [julianDay, 1, 1, 1];
  }

  /** Days since 1970, or undefined if a part is missing. Checks the parts that are present. */
  resolve(): number | undefined {
    if (this.julianDay !== undefined) return this.julianDay - JULIAN_EPOCH;
    const { year: written = 1, month = 1, day = 1, dayOfYear = day } = this;
    const isShort = this.hasShortYear && !this.beforeChrist;
    if ((written === 0 && !isShort) || month < 1 || month > 12 || day < 1 || day > 31) throw fieldOverflow();
    if (!this.isComplete) return undefined;
    const year = this.beforeChrist ? 1 - written : isShort ? written + (written < 70 ? 2000 : 1900) : written;
    if (!isValidDay(year, month, day)) throw fieldOverflow();
    return toDays(year, month, dayOfYear);
  }

  private setYear(digits: string): void {
    this.year = readInt(digits);
    this.hasShortYear = digits.length <= 2;
  }
}
