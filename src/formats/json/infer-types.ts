import { compareDecimals, parseDecimal } from '../../types/decimal.js';
import { fitsInteger } from '../../types/integer.js';
import type { TypeName } from '../../types/sql-type.js';
import { scanNumber, scannedNumber, scanTime } from '../scan-cell.js';
import type { CellSink } from './row-scanner.js';
import { BOOLEAN, ESCAPED, EXPONENT, NESTED, NULL, STRING, WHOLE } from './scanner.js';

/** What a column has been seen to hold, as bits. */
const SEEN = {
  boolean: 1,
  bigint: 2,
  decimal: 4,
  exponent: 8,
  /** A number that a double would change. */
  precise: 16,
  /** The strings in which JSON carries a bigint past 2^53, and NaN or an infinity. */
  longString: 32,
  specialString: 64,
  date: 128,
  timestamp: 256,
  timestamptz: 512,
  text: 1024,
  nested: 2048,
};

const NUMBERS = SEEN.bigint | SEEN.decimal | SEEN.exponent;

/** A double holds every number of this many characters that has no exponent. */
const SHORT_NUMBER = 15;

function fitsDouble(written: string): boolean {
  const double = Number(written);
  if (String(double) === written) return true;
  if (!Number.isFinite(double) || written.length > 400) return false;
  if (double === 0) return /^[-0.]+(e|$)/i.test(written);
  return compareDecimals(parseDecimal(written), parseDecimal(String(double))) === 0;
}

function fitsBigint(bytes: Buffer, start: number, end: number): boolean {
  return (
    end - start <= 18 || (end - start <= 20 && fitsInteger(BigInt(bytes.toString('latin1', start, end)), 'bigint'))
  );
}

function seenInNumber(bytes: Buffer, kind: number, start: number, end: number, seen: number): number {
  const isBigint = kind === WHOLE && fitsBigint(bytes, start, end);
  const form = isBigint ? SEEN.bigint : kind === EXPONENT ? SEEN.exponent : SEEN.decimal;
  if (seen & SEEN.precise || (kind !== EXPONENT && end - start <= SHORT_NUMBER)) return form;
  return fitsDouble(bytes.toString('latin1', start, end)) ? form : form | SEEN.precise;
}

function seenInString(bytes: Buffer, start: number, end: number): number {
  const time = scanTime(bytes, start, end);
  if (time) return SEEN[time];
  if (scanNumber(bytes, start, end)) {
    const isLong =
      scannedNumber.scale === 0 && !Number.isSafeInteger(scannedNumber.units) && fitsBigint(bytes, start, end);
    return isLong ? SEEN.longString | SEEN.precise : SEEN.text;
  }
  return end - start <= 9 && /^(NaN|-?Infinity)$/.test(bytes.toString('latin1', start, end))
    ? SEEN.specialString
    : SEEN.text;
}

/** Records what each column holds. */
export class TypeSurvey implements CellSink {
  constructor(
    private readonly bytes: Buffer,
    private readonly seen: Int32Array,
  ) {}

  cell(column: number, kind: number, start: number, end: number): void {
    const { bytes, seen } = this;
    if (kind === NESTED) seen[column] |= SEEN.nested;
    if (kind === NULL || seen[column] >= SEEN.text) return;
    if (kind === BOOLEAN) seen[column] |= SEEN.boolean;
    else if (kind === STRING) seen[column] |= seenInString(bytes, start + 1, end - 1);
    else if (kind === ESCAPED) seen[column] |= SEEN.text;
    else seen[column] |= seenInNumber(bytes, kind, start, end, seen[column]);
  }
}

/** The type that keeps every value. Strings of digits stay text, unless they are long bigints among numbers. */
export function typeFor(seen: number): TypeName {
  const hasOnly = (allowed: number) => seen !== 0 && (seen & ~allowed) === 0;
  if (seen & SEEN.nested) return 'jsonb';
  if (hasOnly(SEEN.boolean)) return 'boolean';
  if (hasOnly(SEEN.date)) return 'date';
  if (hasOnly(SEEN.date | SEEN.timestamp)) return 'timestamp';
  if (hasOnly(SEEN.timestamptz)) return 'timestamptz';
  if (!(seen & NUMBERS) || !hasOnly(NUMBERS | SEEN.precise | SEEN.longString | SEEN.specialString)) return 'text';
  if (hasOnly(SEEN.bigint | SEEN.precise | SEEN.longString)) return 'bigint';
  return seen & (SEEN.exponent | SEEN.specialString) && !(seen & SEEN.precise) ? 'double precision' : 'numeric';
}
