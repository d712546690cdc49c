import { type CivilDate, daysInMonth, isoYearStart, JULIAN_EPOCH, toCivil, toDays } from '../../../types/calendar.js';
import { fieldOverflow, offsetOverflow, reading } from '../../../types/datetime-input/faults.js';
import type { Moment } from '../../../types/datetime-input/read-moment.js';
import { checkedDate, fitTimestamp, instantOf } from '../../../types/datetime.js';
import type { Decimal } from '../../../types/decimal.js';
import { FixedZone, UTC, type Zone } from '../../../types/zones/zone.js';
import { badTemplateInput, scanByTemplate, type Scanned } from './scan.js';
import { templateOf } from './template.js';

function microsOf(found: Scanned): number {
  const { daySeconds, afternoon, hasTwelveHours } = found;
  let hour = found.hour || Math.trunc(daySeconds / 3600);
  const minute = found.minute || Math.trunc(daySeconds / 60) % 60;
  const second = found.second || daySeconds % 60;
  const fraction = found.millis * 1000 + found.micros;
  if (hasTwelveHours) {
    if (hour < 1 || hour > 12) throw badTemplateInput(`hour "${hour}" is invalid for the 12-hour clock`);
    hour = (hour % 12) + afternoon * 12;
  }
  if (Math.min(hour, minute, second, fraction) < 0 || hour > 23 || minute > 59 || second > 59 || fraction >= 1e6) {
    return NaN;
  }
  return ((hour * 60 + minute) * 60 + second) * 1e6 + fraction;
}

/** Without a year or century it is 1 BC. */
function yearOf({ year, century, beforeChrist, hasShortYear }: Scanned): number {
  const sign = beforeChrist ? -1 : 1;
  if (century === 0 || (year !== 0 && !hasShortYear)) return sign * year + Number(sign * year < 0);
  const within = year === 0 ? undefined : year % 100 || 100;
  if (sign * century > 0) return (sign * century - 1) * 100 + (within ?? 1);
  return (sign * century + 1) * 100 - (within ?? 100) + 1;
}

/** The day of the year gives the month and the day where those are still 1. */
function withDayOfYear({ year, month, day }: CivilDate, dayOfYear: number): CivilDate {
  const before = (each: number) => toDays(year, each, 1) - toDays(year, 1, 1);
  let found = 1;
  while (found <= 12 && dayOfYear > before(found + 1)) found++;
  return { year, month: month <= 1 ? found : month, day: day <= 1 ? dayOfYear - before(found) : day };
}

function daysOf(found: Scanned): number {
  const { julian, week, weekday, weekOfMonth } = found;
  const isIso = found.calendar === 'iso';
  let date = julian === 0 ? { year: yearOf(found), month: 1, day: 1 } : toCivil(julian - JULIAN_EPOCH);
  if (isIso && week !== 0) {
    date = toCivil(isoYearStart(date.year) + (week - 1) * 7 + (weekday === 0 ? 0 : weekday > 1 ? weekday - 2 : 6));
  }
  const day = weekOfMonth === 0 ? found.day : (weekOfMonth - 1) * 7 + 1;
  date = { year: date.year, month: found.month || date.month, day: day || date.day };
  const dayOfYear = isIso || week === 0 ? found.dayOfYear : (week - 1) * 7 + 1;
  if (dayOfYear !== 0 && (date.month <= 1 || date.day <= 1)) {
    if (date.year === 0 && !found.beforeChrist) throw badTemplateInput('cannot calculate day of year without a year');
    date = isIso ? toCivil(isoYearStart(date.year) + dayOfYear - 1) : withDayOfYear(date, dayOfYear);
  }
  // PostgreSQL checks the length of the month only if it was given a year.
  const hasYear = found.year !== 0 || found.century !== 0 || julian !== 0;
  const lastDay = hasYear ? daysInMonth(date.year, date.month) : 31;
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > lastDay) throw fieldOverflow();
  return toDays(date.year, date.month, date.day);
}

function zoneOf({ zone = UTC, zoneSign, zoneHour, zoneMinute }: Scanned): Zone {
  if (zoneSign === undefined) return zone;
  if (zoneHour < 0 || zoneHour > 15 || zoneMinute < 0 || zoneMinute > 59) throw offsetOverflow();
  return new FixedZone(zoneSign * (zoneHour * 60 + zoneMinute) * 60);
}

function readByTemplate(text: string, format: string): Moment & Pick<Scanned, 'places'> {
  const found = scanByTemplate(text, templateOf(format));
  return reading('timestamp', text, () => {
    const [micros, days] = [microsOf(found), daysOf(found)];
    if (Number.isNaN(micros)) throw fieldOverflow();
    return { days, micros, zone: zoneOf(found), places: found.places };
  });
}

export function dateByTemplate(text: string, format: string): number {
  return checkedDate(readByTemplate(text, format).days);
}

export function timestampByTemplate(text: string, format: string): Decimal {
  const moment = readByTemplate(text, format);
  return fitTimestamp(instantOf(moment), [moment.places ?? 6]);
}
