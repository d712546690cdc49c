import { DAY_MICROS, HOUR_MICROS } from '../calendar.js';
import { quoted, unsupported } from '../errors.js';
import { findZone, isAbbreviation, zoneNamed } from '../zones/zone-names.js';
import { FixedZone, UTC, type Zone } from '../zones/zone.js';
import { DateFields } from './date-fields.js';
import { badFormat, fieldOverflow, offsetOverflow } from './faults.js';
import { fractionMicros, readClock, type Token, tokenize } from './tokens.js';
import { KEYWORDS } from './words.js';

/** A date and time as written. `days` may be infinite. */
export interface Moment {
  readonly days: number;
  readonly micros: number;
  readonly zone: Zone;
}

const ROOM = { date: 129, time: 129, timestamp: 153, timestamptz: 153 };

/** A zone such as `+05:30` or `-0800`, in which a positive offset lies east of Greenwich. */
export function readOffset(text: string): Zone {
  const parts: (string | undefined)[] = /^([+-])(\d*)(?::(-?\d+|)(?::(-?\d+|))?)?(.*)$/s.exec(text) ?? [];
  const [, sign, first = '', second, third = '', rest] = parts;
  if (!sign) throw badFormat();
  const isPacked = second === undefined && rest === '' && first.length > 2;
  const [hours, minutes, seconds] = (
    isPacked ? [first.slice(0, -2), first.slice(-2), 0] : [first, second ?? 0, third]
  ).map(Number);
  if (hours > 15 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59) throw offsetOverflow();
  if (rest !== '') throw badFormat();
  return new FixedZone((sign === '-' ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds));
}

/** Gives each token its meaning, which depends on those before it. */
class MomentReader {
  private readonly date = new DateFields();
  private readonly seen = new Set<string>();
  private hours = 0;
  private pastHour = 0;
  /** PostgreSQL lets this pass in a timestamp. */
  private hasLargeField = false;
  private meridiem?: string;
  private zone = UTC;
  private zoneNeedsDate = false;
  private constant?: string;
  /** A keyword that says what the next number is. */
  private label?: 'time' | 'julian' | 'label';

  constructor(
    private readonly tokens: readonly Token[],
    private readonly type: keyof typeof ROOM,
  ) {}

  private get timeOnly(): boolean {
    return this.type === 'time';
  }

  read(): Moment {
    this.tokens.forEach(({ kind, text }, at) => {
      if (kind === 'word') this.word(text);
      else if (kind === 'signed') this.setZone(readOffset(text));
      else if (kind === 'clock') this.clock(text);
      else if (kind === 'compound') this.compound(text, at);
      else this.number(text, at);
    });
    if (this.label) throw badFormat();
    if (this.constant) {
      if (!this.date.isEmpty) throw badFormat();
      const days = this.constant === 'epoch' ? 0 : this.constant[0] === '-' ? -Infinity : Infinity;
      return { days, micros: 0, zone: UTC };
    }
    const days = this.date.resolve();
    if (this.meridiem && this.hours > 12) throw fieldOverflow();
    const hours = this.meridiem ? (this.hours % 12) + (this.meridiem === 'pm' ? 12 : 0) : this.hours;
    const micros = hours * HOUR_MICROS + this.pastHour;
    if (this.timeOnly && (this.hasLargeField || micros > DAY_MICROS)) throw fieldOverflow();
    if (this.timeOnly && !this.seen.has('time')) throw badFormat();
    if (days === undefined && (!this.timeOnly || this.zoneNeedsDate)) throw badFormat();
    return { days: days ?? 0, micros, zone: this.zone };
  }

  private once(part: string): void {
    if (this.seen.has(part)) throw badFormat();
    this.seen.add(part);
  }

  private setZone(zone: Zone): void {
    this.once('zone');
    this.zone = zone;
  }

  private setNamedZone(zone: Zone | undefined): void {
    if (!zone) throw badFormat();
    this.setZone(zone);
    this.zoneNeedsDate = !zone.isFixed;
  }

  private setTime(hours: number, pastHour: number): void {
    if (this.label && this.label !== 'time') throw badFormat();
    this.once('time');
    [this.hours, this.pastHour, this.label] = [hours, pastHour, undefined];
  }

  private clock(text: string): void {
    const { hours, micros } = readClock(text);
    if (Number(hours) * HOUR_MICROS + micros > DAY_MICROS) throw fieldOverflow();
    this.setTime(Number(hours), micros);
  }

  /** `040506` or `0405`, with any fraction of a second. */
  private packedTime(text: string): void {
    const parts: (string | undefined)[] | null = /^(\d\d)(\d\d)(\d\d)?(\.\d*)?$/.exec(text);
    if (!parts) throw badFormat();
    const [hours, minutes, seconds] = parts.slice(1, 4).map((part) => Number(part ?? 0));
    this.hasLargeField = minutes > 59 || seconds > 60;
    this.setTime(hours, (minutes * 60 + seconds) * 1e6 + fractionMicros(parts[4]));
  }

  private separatedDate(text: string): void {
    this.date.addSeparated(text);
    if ([...this.seen].some((part) => part !== 'zone')) throw badFormat();
  }

  private julian(text: string): void {
    const [digits] = text.split(/\D/, 1);
    const rest = text.slice(digits.length);
    this.date.addJulian(digits);
    this.label = undefined;
    if (rest === '') return;
    const isFraction = /^\.\d*$/.test(rest);
    if (!isFraction) this.setZone(readOffset(rest));
    const micros = isFraction ? Math.trunc(Number(`0${rest}`) * DAY_MICROS) : 0;
    this.setTime(Math.floor(micros / HOUR_MICROS), micros % HOUR_MICROS);
  }

  private startsWithDate(at: number, beforeClock: boolean): boolean {
    const { tokens } = this;
    if (at > 0 || tokens.length < 2) return false;
    return tokens[tokens.length - 1].kind === 'compound' || (beforeClock && tokens[1].kind === 'clock');
  }

  private compound(text: string, at: number): void {
    if (this.label === 'julian') this.julian(text);
    else if (this.timeOnly ? this.startsWithDate(at, true) : !this.label && !this.date.hasMonthAndDay) {
      this.separatedDate(text);
    } else if (text >= 'a' && !this.label) this.setNamedZone(zoneNamed(text));
    else {
      const sign = text.indexOf('-');
      if (sign < 0 || this.seen.has('time')) throw badFormat();
      this.setZone(readOffset(text.slice(sign)));
      this.packedTime(text.slice(0, sign));
    }
  }

  private number(text: string, at: number): void {
    const { date } = this;
    const [digits] = text.split('.', 1);
    const hasPoint = digits !== text;
    if (this.label === 'julian') this.julian(text);
    else if (hasPoint && !this.label && (this.timeOnly ? this.startsWithDate(at, false) : date.isEmpty)) {
      this.separatedDate(text);
    } else if (this.label ?? (this.timeOnly || date.isComplete || (hasPoint && digits.length > 2))) {
      this.packedTime(text);
    } else if (hasPoint) throw badFormat();
    else if (text.length >= 6 && (date.isEmpty || !this.seen.has('time'))) date.addPacked(text);
    else date.addNumber(text);
  }

  private word(word: string): void {
    if (isAbbreviation(word)) {
      this.setZone(zoneNamed(word));
      return;
    }
    const meaning = KEYWORDS.get(word);
    if (this.timeOnly && (meaning === 'month' || meaning === 'weekday' || meaning === 'constant')) throw badFormat();
    switch (meaning) {
      case undefined:
        this.setNamedZone(findZone(word));
        break;
      case 'filler':
        break;
      case 'relative':
        if (this.timeOnly && word !== 'now') throw badFormat();
        throw unsupported(`${quoted(word)} as a ${this.type}`, { hint: 'Use now() or current_date.' });
      case 'daylight':
        throw unsupported('DST after a time zone');
      case 'month':
        this.date.addMonthName(word);
        break;
      case 'weekday':
        this.once(meaning);
        break;
      case 'era':
        this.once(meaning);
        this.date.beforeChrist = word === 'bc';
        break;
      case 'meridiem':
        this.once(meaning);
        this.meridiem = word;
        break;
      case 'constant':
      case 'midnight':
        this.setTime(0, 0);
        this.setZone(UTC);
        if (meaning === 'constant') this.constant = word;
        break;
      default:
        if (this.label ?? (meaning === 'time' && !this.timeOnly && !this.date.isComplete)) throw badFormat();
        this.label = meaning;
    }
  }
}

/** Reads any of PostgreSQL's notations for dates and times. */
export function readMoment(text: string, type: keyof typeof ROOM): Moment {
  return new MomentReader(tokenize(text, ROOM[type]), type).read();
}
