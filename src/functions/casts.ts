import { helper, js } from '../codegen/code.js';
import { DAY_MICROS, splitTimestamp, toTimestamp } from '../types/datetime.js';
import { type Decimal, formatDecimal, isSpecial, normalize, parseDecimal, round, whole } from '../types/decimal.js';
import { outOfRange, unsupported } from '../types/errors.js';
import {
  FLOAT_DIGITS,
  floatOverflow,
  type FloatType,
  floatUnderflow,
  parseFloating,
  roundHalfEven,
  toDigits,
} from '../types/float.js';
import { fitsInteger, type IntegerType } from '../types/integer.js';
import { type TypeName, TYPES, type Value } from '../types/sql-type.js';
import { POWERS_OF_TEN } from '../vector/column.js';
import { checkedInteger } from './arithmetic.js';
import { type ScalarFunction, whenNarrow } from './scalar-function.js';

/** Where a cast may happen. Each context allows the casts of those before it. */
export const CAST_CONTEXTS = ['implicit', 'assignment', 'explicit'] as const;
export type CastContext = (typeof CAST_CONTEXTS)[number];

export interface Cast extends ScalarFunction {
  readonly context: CastContext;
}

type Conversion = Pick<ScalarFunction, 'inline' | 'body'>;

export function castName(to: TypeName): string {
  return `to ${to}`;
}

function cast(from: TypeName, to: TypeName, context: CastContext, conversion: Conversion): Cast {
  return { name: castName(to), args: [from], returns: to, context, ...conversion };
}

const UNCHANGED: Conversion = { inline: (_, [value]) => value };

/** A cast is implicit toward the end of this list, and needs an assignment toward its start. */
const NUMBER_TYPES = ['smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision'] as const;
type NumberType = (typeof NUMBER_TYPES)[number];

function integerValue(value: bigint, type: IntegerType): Value {
  if (!fitsInteger(value, type)) throw outOfRange(type);
  return type === 'bigint' ? whole(value) : Number(value);
}

function fromInt(to: NumberType): Conversion {
  if (to === 'smallint') return { inline: (emit, [a]) => checkedInteger(emit, a.value, to) };
  if (to === 'real') return { inline: (emit, [a]) => emit.number(js`Math.fround(${a.value})`) };
  if (TYPES[to].storage !== 'exact') return UNCHANGED;
  return { inline: (_, [a]) => ({ form: 'narrow', value: a.value, scale: 0, shown: null }), body: whole };
}

function fromExact(to: NumberType): Conversion {
  if (to === 'numeric') return UNCHANGED;
  if (to === 'real' || to === 'double precision') {
    return {
      inline: whenNarrow((emit, [a]) => {
        // Rounding a quotient twice could miss the nearest real.
        if (to === 'real' && a.scale > 0) return undefined;
        // Adding zero turns -0, which exact types do not have, into 0.
        const nearest = js`${a.value} / ${POWERS_OF_TEN[a.scale]} + 0`;
        return emit.number(to === 'real' ? js`Math.fround(${nearest})` : nearest);
      }),
      body: (value: Decimal) => parseFloating(formatDecimal(value), to),
    };
  }
  return {
    inline: whenNarrow((emit, [a]) => {
      if (a.scale > 0) return undefined;
      return to === 'bigint' ? a : checkedInteger(emit, a.value, to);
    }),
    body(value: Decimal) {
      if (isSpecial(value)) throw unsupported(`converting ${formatDecimal(value)} to ${to}`);
      return integerValue(round(value, 0).units, to);
    },
  };
}

function toReal(value: number): number {
  const real = Math.fround(value);
  if (Number.isFinite(value) && !Number.isFinite(real)) throw floatOverflow();
  if (real === 0 && value !== 0) throw floatUnderflow();
  return real;
}

function fromFloat(from: FloatType, to: NumberType): Conversion {
  switch (to) {
    case 'double precision':
      return UNCHANGED;
    case 'real':
      return { body: toReal };
    case 'numeric':
      return { body: (value: number) => normalize(parseDecimal(toDigits(value, FLOAT_DIGITS[from]))) };
    case 'bigint':
      return {
        body(value: number) {
          if (!Number.isFinite(value)) throw outOfRange(to);
          return integerValue(BigInt(roundHalfEven(value)), to);
        },
      };
    default:
      return { inline: (emit, [a]) => checkedInteger(emit, js`${helper(roundHalfEven)}(${a.value})`, to) };
  }
}

function numberConversion(from: NumberType, to: NumberType): Conversion {
  if (from === 'real' || from === 'double precision') return fromFloat(from, to);
  return TYPES[from].storage === 'int' ? fromInt(to) : fromExact(to);
}

const numberCasts = NUMBER_TYPES.flatMap((from, rank) =>
  NUMBER_TYPES.filter((to) => to !== from).map((to) =>
    cast(from, to, NUMBER_TYPES.indexOf(to) > rank ? 'implicit' : 'assignment', numberConversion(from, to)),
  ),
);

const timeCasts = (['timestamp', 'timestamptz'] as const).flatMap((type) => [
  cast('date', type, 'implicit', {
    inline: (emit, [days]) => emit.narrow(js`${days.value} * ${DAY_MICROS}`),
    body: (days: number) => toTimestamp(days),
  }),
  cast(type, 'date', 'assignment', {
    inline: whenNarrow((emit, [a]) => emit.number(js`Math.floor(${a.value} / ${DAY_MICROS}) | 0`)),
    body: (value: Decimal) => splitTimestamp(value)[0],
  }),
]);

const NON_STRING_TYPES = [...NUMBER_TYPES, 'boolean', 'date', 'timestamp', 'timestamptz'] as const;

const textCasts = (['text', 'varchar'] as const).flatMap((string) =>
  NON_STRING_TYPES.flatMap((type) => [
    cast(type, string, 'assignment', { body: (value: Value) => TYPES[type].format(value) }),
    cast(string, type, 'explicit', { body: (text: string) => TYPES[type].parse(text) }),
  ]),
);

export const CASTS: readonly Cast[] = [
  ...numberCasts,
  ...timeCasts,
  ...textCasts,
  cast('timestamp', 'timestamptz', 'implicit', UNCHANGED),
  cast('timestamptz', 'timestamp', 'assignment', UNCHANGED),
  cast('text', 'varchar', 'implicit', UNCHANGED),
  cast('varchar', 'text', 'implicit', UNCHANGED),
  cast('boolean', 'integer', 'explicit', UNCHANGED),
  cast('integer', 'boolean', 'explicit', { inline: (emit, [a]) => emit.number(js`+(${a.value} !== 0)`) }),
];

export const FIT = 'fit modifiers';

/** Applies a type's modifiers. The arguments are the value, whether the cast is explicit, and the modifiers. */
export const FITS: readonly ScalarFunction[] = (['numeric', 'varchar', 'timestamp', 'timestamptz'] as const).map(
  (type) => ({
    name: FIT,
    args: [type, 'boolean', 'integer', 'integer'],
    returns: type,
    body: (value: Value, explicit: number, first: number, second: number) =>
      TYPES[type].fit?.(value, [first, second], explicit === 1) ?? value,
  }),
);
