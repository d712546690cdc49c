import { helper, js } from '../../codegen/code.js';
import {
  DAY_MICROS,
  HOUR_MICROS,
  MINUTE_MICROS,
  modulo,
  mondayOf,
  monthIndexOf,
  monthStart,
} from '../../types/calendar.js';
import { type Unit, unitNamed } from '../../types/datetime-input/words.js';
import {
  checkedTimestamp,
  finiteTimestamp,
  instantOf,
  isInfiniteTimestamp,
  splitTimestamp,
} from '../../types/datetime.js';
import { type Decimal, whole } from '../../types/decimal.js';
import { sqlError, unsupported } from '../../types/errors.js';
import { formatInterval, infinitySign, intervalFields, intervalOutOfRange } from '../../types/interval.js';
import type { TypeName } from '../../types/sql-type.js';
import { regionNamed } from '../../types/zones/zone-names.js';
import type { ScalarFunction } from '../scalar-function.js';
import { unknownUnit, unsupportedUnit } from './fields.js';
import { constantOf, splitOperand } from './kernels.js';
import { offsetMicros } from './time-zones.js';
import { TIMESTAMP_TYPES } from './timestamp-arithmetic.js';

/** A unit to truncate to. With `months`, its periods start at the month index `origin`. */
interface Grain {
  readonly micros: number;
  readonly isWeek: boolean;
  readonly months: number;
  readonly origin: number;
}

const ofMicros = (micros: number, isWeek = false): Grain => ({ micros, isWeek, months: 0, origin: 0 });
const ofMonths = (months: number, origin = 0): Grain => ({ micros: DAY_MICROS, isWeek: false, months, origin });

const GRAINS: Partial<Record<Unit, Grain>> = {
  microsecond: ofMicros(1),
  millisecond: ofMicros(1000),
  second: ofMicros(1e6),
  minute: ofMicros(MINUTE_MICROS),
  hour: ofMicros(HOUR_MICROS),
  day: ofMicros(DAY_MICROS),
  week: ofMicros(DAY_MICROS, true),
  month: ofMonths(1),
  quarter: ofMonths(3),
  year: ofMonths(12),
  decade: ofMonths(120),
  century: ofMonths(1200, 12),
  millennium: ofMonths(12_000, 12),
};

function grainNamed(name: string, type: TypeName = 'timestamp'): Grain {
  const unit = unitNamed(name);
  if (!unit) throw unknownUnit(name, type);
  const grain = GRAINS[unit];
  if (!grain) throw unsupportedUnit(name, type);
  return grain;
}

function firstDay({ isWeek, months, origin }: Grain, days: number): number {
  if (months === 0) return isWeek ? mondayOf(days) : days;
  const index = monthIndexOf(days);
  return monthStart(index - modulo(index - origin, months));
}

function truncate(grain: Grain, value: Decimal): [days: number, micros: number] {
  const [days, micros] = splitTimestamp(value);
  return [firstDay(grain, days), micros - (micros % grain.micros)];
}

function truncateTimestamp(name: string, value: Decimal): Decimal {
  const grain = grainNamed(name);
  return isInfiniteTimestamp(value) ? value : finiteTimestamp(...truncate(grain, value));
}

/** Below a day the result keeps the offset of the value. From a day up it has its own. */
function truncateInZone(name: string, value: Decimal, zoneName: string): Decimal {
  const zone = regionNamed(zoneName);
  const grain = grainNamed(name, 'timestamptz');
  if (isInfiniteTimestamp(value)) return value;
  const offset = offsetMicros(zone, value);
  const [days, micros] = truncate(grain, whole(value.units + BigInt(offset)));
  return grain.micros < DAY_MICROS ? finiteTimestamp(days, micros - offset) : instantOf({ days, micros, zone });
}

function truncateInterval(name: string, value: string): string {
  const grain = grainNamed(name, 'interval');
  if (grain.isWeek) throw unsupportedUnit(name, 'interval');
  const interval = intervalFields(value);
  if (infinitySign(interval) !== 0) return value;
  const { months, days, micros } = interval;
  if (grain.months > 0) return formatInterval({ months: months - (months % grain.months), days: 0, micros: 0n });
  const kept = grain.micros < DAY_MICROS ? micros - (micros % BigInt(grain.micros)) : 0n;
  return formatInterval({ months, days, micros: kept });
}

function strideMicros(value: string): bigint {
  const interval = intervalFields(value);
  if (infinitySign(interval) !== 0) throw sqlError('datetime_field_overflow', 'the stride of date_bin must be finite');
  if (interval.months !== 0) throw unsupported('a stride of months or years in date_bin');
  const stride = BigInt(interval.days) * BigInt(DAY_MICROS) + interval.micros;
  if (BigInt.asIntN(64, stride) !== stride) throw intervalOutOfRange();
  if (stride <= 0n) throw sqlError('datetime_field_overflow', 'stride must be greater than zero');
  return stride;
}

function bin(strideValue: string, value: Decimal, origin: Decimal): Decimal {
  if (isInfiniteTimestamp(value)) return value;
  if (isInfiniteTimestamp(origin)) throw sqlError('datetime_field_overflow', 'origin out of range');
  const stride = strideMicros(strideValue);
  const elapsed = value.units - origin.units;
  if (BigInt.asIntN(64, elapsed) !== elapsed) throw intervalOutOfRange();
  return checkedTimestamp(value.units - (((elapsed % stride) + stride) % stride));
}

const inlineTruncate: ScalarFunction['inline'] = (emit, [name, value]) => {
  const constant = constantOf(name);
  if (!constant || value.form !== 'narrow') return undefined;
  const grain = emit.once(emit.call(grainNamed, [constant]));
  const [days, micros] = splitOperand(emit, value);
  const clock = js`Math.floor(${micros} / ${grain}.micros) * ${grain}.micros`;
  return emit.narrow(js`${helper(firstDay)}(${grain}, ${days}) * ${DAY_MICROS} + ${clock}`);
};

export const TRUNCATION: readonly ScalarFunction[] = [
  ...TIMESTAMP_TYPES.flatMap((type): ScalarFunction[] => [
    {
      name: 'date_trunc',
      args: ['text', type],
      returns: type,
      summary: 'The start of the unit, such as `month`, in which the value lies; a third argument names the time zone.',
      inline: inlineTruncate,
      body: truncateTimestamp,
    },
    {
      name: 'date_bin',
      args: ['interval', type, type],
      returns: type,
      summary: 'The start of the stride in which the second argument lies, counting strides from the third.',
      body: bin,
    },
  ]),
  { name: 'date_trunc', args: ['text', 'timestamptz', 'text'], returns: 'timestamptz', body: truncateInZone },
  { name: 'date_trunc', args: ['text', 'interval'], returns: 'interval', body: truncateInterval },
];
