import { toCivil } from '../types/calendar.js';
import { formatDate } from '../types/datetime.js';
import { POWERS_OF_TEN } from '../vector/column.js';

// Each function writes ASCII at `at` and returns the new end. They write whole words, so up to three bytes past that
// end are overwritten too.

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** The four digits of each number below 10,000, as one little-endian word. */
const DIGITS = Int32Array.from({ length: 10_000 }, (_, value) =>
  Buffer.from(String(value).padStart(4, '0')).readInt32LE(),
);

export function writeAscii(view: DataView, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) view.setUint8(at + index, text.charCodeAt(index));
  return at + text.length;
}

function writeBelow1e4(view: DataView, at: number, value: number): number {
  const zeros = +(value < 10) + +(value < 100) + +(value < 1000);
  view.setInt32(at, DIGITS[value] >>> (zeros << 3), true);
  return at + 4 - zeros;
}

function writeBelow1e8(view: DataView, at: number, value: number): number {
  if (value < 1e4) return writeBelow1e4(view, at, value);
  const high = (value / 1e4) | 0;
  const end = writeBelow1e4(view, at, high);
  view.setInt32(end, DIGITS[value - high * 1e4], true);
  return end + 4;
}

/** Exactly `width` digits. */
function writePadded(view: DataView, at: number, value: number, width: number): number {
  if (width <= 4) {
    view.setInt32(at, DIGITS[value | 0] >>> ((4 - width) << 3), true);
  } else {
    const high = Math.floor(value / 1e4);
    writePadded(view, at, high, width - 4);
    view.setInt32(at + width - 4, DIGITS[(value - high * 1e4) | 0], true);
  }
  return at + width;
}

function writeUnsigned(view: DataView, at: number, value: number): number {
  if (value < 1e8) return writeBelow1e8(view, at, value | 0);
  const high = Math.floor(value / 1e8);
  return writePadded(view, writeBelow1e8(view, at, high | 0), value - high * 1e8, 8);
}

/** Any safe integer. */
export function writeInteger(view: DataView, at: number, value: number): number {
  view.setUint8(at, MINUS);
  return writeUnsigned(view, at + +(value < 0), Math.abs(value));
}

/** `value / 10^scale` with `shown` places. */
export function writeDecimal(view: DataView, at: number, value: number, scale: number, shown: number): number {
  view.setUint8(at, MINUS);
  const size = Math.abs(value);
  const whole = Math.floor(size / POWERS_OF_TEN[scale]);
  const point = writeUnsigned(view, at + +(value < 0), whole);
  if (shown === 0) return point;
  view.setUint8(point, POINT);
  writePadded(view, point + 1, size - whole * POWERS_OF_TEN[scale], scale);
  return point + 1 + shown;
}

/** Drops the zeros at the end of a fraction, and the point if nothing follows it. */
function trimFraction(view: DataView, end: number): number {
  let at = end;
  while (view.getUint8(at - 1) === ZERO) at--;
  return view.getUint8(at - 1) === POINT ? at - 1 : at;
}

/**
 * A double that has at most 15 digits, 6 of them after the point, which then are its shortest text. For any other it
 * writes nothing and returns `at`.
 */
export function writeShortDouble(view: DataView, at: number, value: number): number {
  const millionths = Math.round(value * 1e6);
  const size = Math.abs(millionths);
  if (millionths / 1e6 !== value || size >= 1e15 || size < 100) return at;
  return trimFraction(view, writeDecimal(view, at, millionths, 6, 6));
}

const CACHED_DAYS = 16_384;

/** For recent days, four words: the day itself, `YYYY`, `-MM-` and `DD`. */
const dateCache = new Int32Array(CACHED_DAYS * 4).fill(-(2 ** 31));

function cacheDate(days: number, slot: number): boolean {
  const { year, month, day } = toCivil(days);
  if (year < 1 || year > 9999) return false;
  dateCache.set([days, DIGITS[year], ((DIGITS[month] >>> 16) << 8) | MINUS | (MINUS << 24), DIGITS[day] >>> 16], slot);
  return true;
}

export function writeDate(view: DataView, at: number, days: number): number {
  const slot = (days & (CACHED_DAYS - 1)) << 2;
  if (dateCache[slot] !== days && !cacheDate(days, slot)) return writeAscii(view, at, formatDate(days));
  view.setInt32(at, dateCache[slot + 1], true);
  view.setInt32(at + 4, dateCache[slot + 2], true);
  view.setInt32(at + 8, dateCache[slot + 3], true);
  return at + 10;
}

/** For each number below 1,000: how many of its three digits are left without the zeros at the end. */
const SIGNIFICANT = Uint8Array.from(
  { length: 1000 },
  (_, value) => String(value).padStart(3, '0').replace(/0+$/, '').length,
);

/** For each minute of the day, two words: `THH:` and `MM:`. */
const MINUTES = Int32Array.from({ length: 24 * 60 * 2 }, (_, index) => {
  const minutes = index >> 1;
  return index % 2 === 0
    ? 0x3a000054 | ((DIGITS[(minutes / 60) | 0] >>> 16) << 8)
    : 0x3a0000 | (DIGITS[minutes % 60] >>> 16);
});

/** `THH:MM:SS`, and the fraction if there is one. */
export function writeTime(view: DataView, at: number, seconds: number, micros: number): number {
  const minutes = (seconds / 60) | 0;
  view.setInt32(at, MINUTES[minutes << 1], true);
  view.setInt32(at + 4, MINUTES[(minutes << 1) + 1], true);
  view.setInt32(at + 7, (POINT << 16) | (DIGITS[seconds - minutes * 60] >>> 16), true);
  if (micros === 0) return at + 9;
  const millis = (micros / 1000) | 0;
  const rest = micros - millis * 1000;
  view.setInt32(at + 10, DIGITS[millis] >>> 8, true);
  if (rest === 0) return at + 10 + SIGNIFICANT[millis];
  view.setInt32(at + 13, DIGITS[rest] >>> 8, true);
  return at + 13 + SIGNIFICANT[rest];
}
