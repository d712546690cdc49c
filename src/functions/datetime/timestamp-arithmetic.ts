import { helper, js } from '../../codegen/code.js';
import type { Emitter, Operand } from '../../codegen/emitter.js';
import { addMonths, DAY_MICROS, daysInMonth, toCivil } from '../../types/calendar.js';
import {
  checkedTimestamp,
  finiteTimestamp,
  infiniteTimestamp,
  isInfiniteTimestamp,
  splitTimestamp,
  timestampOutOfRange,
  toTimestamp,
} from '../../types/datetime.js';
import type { Decimal } from '../../types/decimal.js';
import {
  finiteInterval,
  formatInterval,
  infiniteInterval,
  infinitySign,
  type Interval,
  intervalFields,
  intervalOutOfRange,
} from '../../types/interval.js';
import type { ScalarFunction } from '../scalar-function.js';
import { justifyHours, negateInterval } from './interval-arithmetic.js';
import { constantOf, splitOperand } from './kernels.js';

export const TIMESTAMP_TYPES = ['timestamp', 'timestamptz'] as const;

function infinityOf(value: Decimal): number {
  return isInfiniteTimestamp(value) ? Math.sign(Number(value.units)) : 0;
}

/** Adds the months, then the days, then the rest. Each step must stay in range. */
export function addInterval(value: Decimal, interval: Interval): Decimal {
  const [own, other] = [infinityOf(value), infinitySign(interval)];
  if (own * other < 0) throw timestampOutOfRange();
  if (own !== 0 || other !== 0) return infiniteTimestamp(own + other);
  const [start, micros] = splitTimestamp(value);
  const days = addMonths(start, interval.months);
  finiteTimestamp(days, micros);
  return checkedTimestamp(finiteTimestamp(days + interval.days, micros).units + interval.micros);
}

function signedInterval(value: string, sign: number): Interval {
  return sign < 0 ? negateInterval(intervalFields(value)) : intervalFields(value);
}

/** An interval in doubles. One that is too long for that has infinite `micros`, and so gives no narrow result. */
function narrowStep(value: string, sign: number) {
  const { months, days, micros } = intervalFields(value);
  const isShort = Math.abs(months) < 12_000 && Math.abs(days) < 400_000 && BigInt.asIntN(52, micros) === micros;
  return { months: (sign * months) | 0, days: (sign * days) | 0, micros: isShort ? sign * Number(micros) : Infinity };
}

function inlineShift(emit: Emitter, moment: Operand, interval: Operand, sign: number): Operand | undefined {
  const constant = constantOf(interval);
  if (!constant || moment.form === 'wide') return undefined;
  const step = emit.once(js`${helper(narrowStep)}(${constant}, ${sign})`);
  const [days, micros] = splitOperand(emit, moment);
  const day = js`${helper(addMonths)}(${days}, ${step}.months) + ${step}.days`;
  return emit.narrow(js`(${day}) * ${DAY_MICROS} + (${micros} + ${step}.micros)`);
}

function shifts(type: 'date' | 'timestamp' | 'timestamptz'): ScalarFunction[] {
  const returns = type === 'date' ? 'timestamp' : type;
  const shift = (moment: Decimal | number, interval: string, sign: number) =>
    addInterval(typeof moment === 'number' ? toTimestamp(moment) : moment, signedInterval(interval, sign));
  return [
    ...[1, -1].map((sign): ScalarFunction => ({
      name: sign > 0 ? '+' : '-',
      args: [type, 'interval'],
      returns,
      inline: (emit, [moment, interval]) => inlineShift(emit, moment, interval, sign),
      body: (moment: Decimal | number, interval: string) => shift(moment, interval, sign),
    })),
    {
      name: '+',
      args: ['interval', type],
      returns,
      inline: (emit, [interval, moment]) => inlineShift(emit, moment, interval, 1),
      body: (interval: string, moment: Decimal | number) => shift(moment, interval, 1),
    },
  ];
}

/** A difference of timestamps, given how to take that of finite ones. */
function difference(finite: (a: Decimal, b: Decimal) => Interval) {
  return (a: Decimal, b: Decimal): string => {
    const [left, right] = [infinityOf(a), infinityOf(b)];
    if (left * right > 0) throw intervalOutOfRange();
    return formatInterval(left === right ? finite(a, b) : infiniteInterval(left - right));
  };
}

/** Subtracts field by field. A borrowed month is as long as that of the earlier timestamp. */
function age(a: Decimal, b: Decimal): Interval {
  if (a.units < b.units) return negateInterval(age(b, a));
  const [[laterDay, laterTime], [earlierDay, earlierTime]] = [splitTimestamp(a), splitTimestamp(b)];
  const [later, earlier] = [toCivil(laterDay), toCivil(earlierDay)];
  const borrowsDay = Number(laterTime < earlierTime);
  const days = later.day - earlier.day - borrowsDay;
  const borrowsMonth = Number(days < 0);
  return {
    months: (later.year - earlier.year) * 12 + later.month - earlier.month - borrowsMonth,
    days: days + borrowsMonth * daysInMonth(earlier.year, earlier.month),
    micros: BigInt(laterTime - earlierTime + borrowsDay * DAY_MICROS),
  };
}

export const TIMESTAMP_ARITHMETIC: readonly ScalarFunction[] = [
  ...shifts('date'),
  ...TIMESTAMP_TYPES.flatMap((type): ScalarFunction[] => [
    ...shifts(type),
    {
      name: '-',
      args: [type, type],
      returns: 'interval',
      summary: 'The time between two timestamps, in days and hours.',
      body: difference((a, b) => justifyHours(finiteInterval(0, 0, a.units - b.units))),
    },
    {
      name: 'age',
      args: [type, type],
      returns: 'interval',
      summary: 'The time from the second argument to the first, in years, months and days.',
      body: difference(age),
    },
  ]),
];
