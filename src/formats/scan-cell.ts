import { daysInMonth, toDays } from '../types/calendar.js';

// Readers of the usual spellings of numbers and times, straight from a cell's bytes. Each leaves its findings in a
// shared record, so that reading a column allocates nothing. Other spellings go to the types' own parsers.

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;

/** `units` is exact only if it is a safe integer. */
export const scannedNumber = { units: 0, scale: 0, digits: 0 };

/** Reads `-12.50` and the like: digits on both sides of any point, and no needless zero in front. */
export function scanNumber(bytes: Buffer, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let units = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) units = units * 10 + digit;
    else if (bytes[at] === POINT && point < 0) point = at;
    else return false;
  }
  const whole = (point < 0 ? end : point) - first;
  if (whole <= 0 || point === end - 1 || (whole > 1 && bytes[first] === ZERO)) return false;
  scannedNumber.units = first > start ? 0 - units : units;
  scannedNumber.scale = point < 0 ? 0 : end - point - 1;
  scannedNumber.digits = whole + scannedNumber.scale;
  return true;
}

/** Reads `true` as 1 and `false` as 0, whatever their case, and anything else as NaN. */
export function scanBoolean(bytes: Buffer, start: number, end: number): number {
  const word = end - start === 4 ? 'true' : 'false';
  if (end - start !== word.length) return NaN;
  for (let at = 0; at < word.length; at++) if ((bytes[start + at] | 0x20) !== word.charCodeAt(at)) return NaN;
  return 5 - word.length;
}

/** `micros` counts from the day's midnight, and `offset` is in microseconds east of UTC. */
export const scannedTime = { days: 0, micros: 0, offset: 0 };

const DIGIT_MICROS = Int32Array.of(1e5, 1e4, 1e3, 100, 10, 1);

/** Two digits below `limit`, or NaN. */
function pair(bytes: Buffer, at: number, end: number, limit: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  const value = tens * 10 + ones;
  return at + 2 <= end && tens >= 0 && ones >= 0 && ones <= 9 && value < limit ? value : NaN;
}

function scanZone(bytes: Buffer, at: number, end: number): number {
  if (bytes[at] === 0x5a && at + 1 === end) return 0;
  const sign = bytes[at] === 0x2b ? 1 : bytes[at] === MINUS ? -1 : NaN;
  const hasMinutes = end - at === 5 || (end - at === 6 && bytes[at + 3] === COLON);
  const minutes = hasMinutes ? pair(bytes, end - 2, end, 60) : end - at === 3 ? 0 : NaN;
  return sign * (pair(bytes, at + 1, end, 16) * 60 + minutes) * 6e7;
}

/** Neighbouring cells are often of one month. */
let [lastMonth, lastMonthStart] = [0, 0];

/** Reads ISO 8601 with a four-digit year and at most six digits of fraction, and says which type it spells. */
export function scanTime(bytes: Buffer, start: number, end: number): 'date' | 'timestamp' | 'timestamptz' | undefined {
  if (end - start < 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return undefined;
  const year = pair(bytes, start, end, 100) * 100 + pair(bytes, start + 2, end, 100);
  const month = pair(bytes, start + 5, end, 13);
  const day = pair(bytes, start + 8, end, 32);
  if (!(year >= 1 && month >= 1 && day >= 1 && (day <= 28 || day <= daysInMonth(year, month)))) return undefined;
  if (year * 12 + month !== lastMonth) [lastMonth, lastMonthStart] = [year * 12 + month, toDays(year, month, 1)];
  scannedTime.days = lastMonthStart + day - 1;
  scannedTime.micros = scannedTime.offset = 0;
  if (end - start === 10) return 'date';

  if ((bytes[start + 10] !== 0x54 && bytes[start + 10] !== 0x20) || bytes[start + 13] !== COLON) return undefined;
  let micros = (pair(bytes, start + 11, end, 24) * 60 + pair(bytes, start + 14, end, 60)) * 6e7;
  let at = start + 16;
  if (at < end && bytes[at] === COLON) {
    micros += pair(bytes, at + 1, end, 60) * 1e6;
    at += 3;
    if (at + 1 < end && bytes[at] === POINT) {
      const point = at++;
      for (; at < end && at - point <= 6 && bytes[at] >= ZERO && bytes[at] < COLON; at++)
        micros += (bytes[at] - ZERO) * DIGIT_MICROS[at - point - 1];
      if (at === point + 1) return undefined;
    }
  }
  scannedTime.micros = micros;
  scannedTime.offset = at < end ? scanZone(bytes, at, end) : 0;
  if (Number.isNaN(micros + scannedTime.offset)) return undefined;
  return at < end ? 'timestamptz' : 'timestamp';
}
