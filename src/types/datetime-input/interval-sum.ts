import { DAY_MICROS, HOUR_MICROS, MINUTE_MICROS } from '../calendar.js';
import { roundHalfEven } from '../float.js';
import { badFormat, fieldOverflow } from './faults.js';
import type { Unit } from './words.js';

type Field = 'years' | 'months' | 'days' | 'micros';

const SIZES: Partial<Record<Unit, readonly [Field, number]>> = {
  microsecond: ['micros', 1],
  millisecond: ['micros', 1000],
  second: ['micros', 1e6],
  minute: ['micros', MINUTE_MICROS],
  hour: ['micros', HOUR_MICROS],
  day: ['days', 1],
  week: ['days', 7],
  month: ['months', 1],
  year: ['years', 1],
  decade: ['years', 10],
  century: ['years', 100],
  millennium: ['years', 1000],
};

function checked(field: Field, value: bigint): bigint {
  if (BigInt.asIntN(field === 'micros' ? 64 : 32, value) !== value) throw fieldOverflow();
  return value;
}

/** The quantities of an interval's text, added up as they are read. */
export class IntervalSum {
  years = 0n;
  months = 0n;
  days = 0n;
  micros = 0n;

  /** A fraction of years is rounded to months. Any other spills into days and microseconds. */
  add(unit: Unit, count: bigint, fraction = 0): void {
    const size = SIZES[unit];
    if (!size) throw badFormat();
    const [field, scale] = size;
    this.increase(field, count * BigInt(scale));
    if (field === 'years') this.increase('months', roundHalfEven(fraction * scale * 12));
    else if (field === 'micros') this.spillMicros(fraction * scale);
    else this.spillDays(fraction * (field === 'months' ? 30 : scale));
  }

  negate(): void {
    for (const field of ['years', 'months', 'days', 'micros'] as const) this[field] = checked(field, -this[field]);
  }

  private increase(field: Field, amount: bigint | number): void {
    this[field] = checked(field, this[field] + checked(field, BigInt(amount)));
  }

  private spillDays(days: number): void {
    this.increase('days', Math.trunc(days));
    this.spillMicros((days % 1) * DAY_MICROS);
  }

  private spillMicros(micros: number): void {
    this.increase('micros', Math.trunc(micros) + roundHalfEven(micros % 1));
  }
}
