import { HOUR_MICROS, MINUTE_MICROS } from './calendar.js';
import { reading } from './datetime-input/faults.js';
import { readMoment } from './datetime-input/read-moment.js';
import { type Decimal, round, whole } from './decimal.js';

// A time counts microseconds since midnight, up to and including 24:00:00.

export function parseTime(text: string): Decimal {
  return whole(reading('time', text, () => readMoment(text, 'time')).micros);
}

export function pad(value: number, width: number): string {
  return String(value).padStart(width, '0');
}

/** `micros` is what lies past the hour. */
export function formatClock(hours: number, micros: number): string {
  const clock = `${pad(hours, 2)}:${pad(Math.floor(micros / MINUTE_MICROS), 2)}:${pad(Math.floor(micros / 1e6) % 60, 2)}`;
  return micros % 1e6 === 0 ? clock : `${clock}.${pad(micros % 1e6, 6).replace(/0+$/, '')}`;
}

export function formatTime({ units }: Decimal): string {
  return formatClock(Math.floor(Number(units) / HOUR_MICROS), Number(units) % HOUR_MICROS);
}

/** Coerces to time(digits). */
export function fitTime(value: Decimal, [digits]: readonly number[]): Decimal {
  return round(value, digits - 6);
}
