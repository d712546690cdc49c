/** A day of the proleptic Gregorian calendar. Year 0 is 1 BC. */
export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export const MINUTE_MICROS = 60_000_000;
export const HOUR_MICROS = 3_600_000_000;
export const DAY_MICROS = 86_400_000_000;

/** The Julian day number of 1970-01-01, from which days are counted here. */
export const JULIAN_EPOCH = 2_440_588;

/** The calendar, with its weekdays, repeats every 400 years. */
export const CYCLE_DAYS = 146_097;

// The arithmetic starts each year in March, so that a leap day comes last. A month index counts from January of year 0.
const MARCH_OF_YEAR_ZERO = -719_468;

export function monthIndexOf(days: number): number {
  const cycle = Math.floor((days - MARCH_OF_YEAR_ZERO) / CYCLE_DAYS);
  const inCycle = (days - MARCH_OF_YEAR_ZERO - cycle * CYCLE_DAYS) | 0;
  const year = ((inCycle - ((inCycle / 1460) | 0) + ((inCycle / 36_524) | 0) - ((inCycle / 146_096) | 0)) / 365) | 0;
  const inYear = inCycle - (year * 365 + (year >> 2) - ((year / 100) | 0));
  return ((cycle * 400 + year) * 12 + (((5 * inYear + 2) / 153) | 0) + 2) | 0;
}

export function monthStart(monthIndex: number): number {
  const year = Math.floor((monthIndex - 2) / 12);
  const leapDays = Math.floor(year / 4) - Math.floor(year / 100) + Math.floor(year / 400);
  return MARCH_OF_YEAR_ZERO + year * 365 + leapDays + (((153 * (monthIndex - 2 - year * 12) + 2) / 5) | 0);
}

export function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

export function yearOf(days: number): number {
  return Math.floor(monthIndexOf(days) / 12);
}

/** Days since 1970-01-01. */
export function toDays(year: number, month: number, day: number): number {
  return monthStart(year * 12 + month - 1) + day - 1;
}

export function toCivil(days: number): CivilDate {
  const index = monthIndexOf(days);
  return { year: Math.floor(index / 12), month: modulo(index, 12) + 1, day: days - monthStart(index) + 1 };
}

export function daysInMonth(year: number, month: number): number {
  return toDays(year, month + 1, 1) - toDays(year, month, 1);
}

export function isValidDay(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

/** The same day of another month, or that month's last if it is too short. */
export function addMonths(days: number, months: number): number {
  if (months === 0) return days;
  const index = monthIndexOf(days);
  return Math.min(monthStart(index + months) + days - monthStart(index), monthStart(index + months + 1) - 1);
}

export function dayOfYear(days: number): number {
  return days - toDays(yearOf(days), 1, 1) + 1;
}

/** Sunday is 0. */
export function weekdayOf(days: number): number {
  return modulo(days + 4, 7);
}

export function mondayOf(days: number): number {
  return days - modulo(days + 3, 7);
}

/** An ISO 8601 week belongs to the year of its Thursday. */
export function isoYearOf(days: number): number {
  return yearOf(mondayOf(days) + 3);
}

export function isoYearStart(year: number): number {
  return mondayOf(toDays(year, 1, 4));
}

export function isoWeekOf(days: number): number {
  return Math.floor((days - isoYearStart(isoYearOf(days))) / 7) + 1;
}

/** A year, century or millennium as people count them: 1 BC is -1, and there is no 0. */
export function ordinalPeriod(year: number, length = 1): number {
  const period = Math.ceil(year / length);
  return period > 0 ? period : period - 1;
}
