import type { Decimal } from '../../types/decimal.js';
import { intervalFields } from '../../types/interval.js';
import type { ScalarFunction } from '../scalar-function.js';
import { addToTime } from './times.js';
import { addInterval, TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

/** `end` is null if only one endpoint is known. */
interface Period {
  readonly start: bigint;
  readonly end: bigint | null;
}

function periodOf(a: Decimal | null, b: Decimal | null): Period | undefined {
  if (a && b) return a.units > b.units ? { start: b.units, end: a.units } : { start: a.units, end: b.units };
  const known = a ?? b;
  return known ? { start: known.units, end: null } : undefined;
}

function overlaps(a: Period | undefined, b: Period | undefined): number | null {
  if (!a || !b) return null;
  const [first, second] = a.start <= b.start ? [a, b] : [b, a];
  if (first.end === null) return null;
  if (first.start < second.start && second.start < first.end) return 1;
  return second.end === null ? null : Number(first.start === second.start);
}

export const OVERLAPS: readonly ScalarFunction[] = [...TIMESTAMP_TYPES, 'time' as const].flatMap((type) => {
  const after = (start: Decimal, length: string) =>
    type === 'time' ? addToTime(start, length) : addInterval(start, intervalFields(length));
  const period = (start: Decimal | null, end: Decimal | string | null) =>
    periodOf(start, typeof end === 'string' ? start && after(start, end) : end);
  const ends = [type, 'interval'] as const;
  return ends.flatMap((firstEnd) =>
    ends.map((secondEnd): ScalarFunction => ({
      name: 'overlaps',
      args: [type, firstEnd, type, secondEnd],
      returns: 'boolean',
      nulls: 'both',
      summary:
        'Whether two periods share a moment. It is written `(start, end or length) OVERLAPS (start, end or length)`.',
      body: (a: Decimal | null, aEnd: Decimal | string | null, b: Decimal | null, bEnd: Decimal | string | null) =>
        overlaps(period(a, aEnd), period(b, bEnd)),
    })),
  );
});
