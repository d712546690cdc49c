/** A day of the proleptic Gregorian calendar. Year 0 is 1 BC. */
export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export const MINUTE_MICROS = 60_000_000;
export const HOUR_MICROS = 3_600_000_000;
export const DAY_MICROS = 86_400_000_000;

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const YEAR_ONE = -719_162;

function daysBeforeMonth(year: number, month: number): number {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return DAYS_BEFORE_MONTH[month - 1] + (leap && month > 2 ? 1 : 0);
}

export function daysInMonth(year: number, month: number): number {
  return daysBeforeMonth(year, month + 1) - daysBeforeMonth(year, month);
}

/** Days since 1970-01-01. */
export function toDays(year: number, month: number, day: number): number {
  const past = year - 1;
  const leapDays = Math.floor(past / 4) - Math.floor(past / 100) + Math.floor(past / 400);
  return YEAR_ONE + past * 365 + leapDays + daysBeforeMonth(year, month) + day - 1;
}

export function toCivil(days: number): CivilDate {
  // The mean year puts the estimate at the right year or the one after.
  let year = Math.floor((days - YEAR_ONE + 2) / 365.2425) + 1;
  if (toDays(year, 1, 1) > days) year--;
  const dayOfYear = days - toDays(year, 1, 1);
  let month = (dayOfYear >> 5) + 1;
  if (dayOfYear >= daysBeforeMonth(year, month + 1)) month++;
  return { year, month, day: dayOfYear - daysBeforeMonth(year, month) + 1 };
}
