import { helper, js } from '../codegen/code.js';
import type { Emitter, Operand } from '../codegen/emitter.js';
import { withoutPadding } from '../types/character.js';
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
import { COLUMN_TYPES, outputText, type TypeName, TYPES, type Value } from '../types/sql-type.js';
import { POWERS_OF_TEN } from '../vector/column.js';
import { checkedInteger } from './arithmetic.js';
import { fitNarrow } from './math/rounding.js';
import { type ScalarFunction, whenNarrow } from './scalar-function.js';

/** Where a cast may happen. Each context allows the casts of those before it. */
export const CAST_CONTEXTS = ['implicit', 'assignment', 'explicit'] as const;
export type CastContext = (typeof CAST_CONTEXTS)[number];

export interface Cast extends ScalarFunction {
  readonly context: CastContext;
}

type Conversion = Pick<ScalarFunction, 'inline' | 'body'>;

export function isCast(record: ScalarFunction): record is Cast {
  return 'context' in record;
}

export function castName(to: TypeName): string {
  return `to ${to}`;
}

export function cast(from: TypeName, to: TypeName, context: CastContext, conversion: Conversion): Cast {
  return { name: castName(to), args: [from], returns: to, context, ...conversion };
}

export const UNCHANGED: Conversion = { inline: (_, [value]) => value };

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

export const DAY_OF_TIMESTAMP: Conversion = {
  inline: whenNarrow((emit, [a]) => emit.number(js`Math.floor(${a.value} / ${DAY_MICROS}) | 0`)),
  body: (value: Decimal) => splitTimestamp(value)[0],
};

const timeCasts = (['timestamp', 'timestamptz'] as const).flatMap((type) => [
  cast('date', type, 'implicit', {
    inline: (emit, [days]) => emit.narrow(js`${days.value} * ${DAY_MICROS}`),
    body: (days: number) => toTimestamp(days),
  }),
  cast(type, 'date', 'assignment', DAY_OF_TIMESTAMP),
]);

function printed(type: TypeName): Conversion {
  return TYPES[type].storage === 'text' ? UNCHANGED : { body: (value: Value) => TYPES[type].format(value) };
}

const textCasts = (['text', 'varchar', 'bpchar'] as const).flatMap((string) =>
  COLUMN_TYPES.filter((type) => TYPES[type].category !== 'string').flatMap((type) => [
    cast(type, string, 'assignment', printed(type)),
    cast(string, type, 'explicit', { body: (text: string) => TYPES[type].parse(text) }),
  ]),
);

function unpadded(emit: Emitter, [text]: readonly Operand[]): Operand | undefined {
  if (text.form !== 'bytes') return undefined;
  const end = emit.compute(text.end);
  emit.emit(js`while (${end} > ${text.start} && ${text.value}[${end} - 1] === 0x20) ${end}--;`);
  return { form: 'bytes', value: text.value, start: text.start, end };
}

export const CASTS: readonly Cast[] = [
  ...numberCasts,
  ...timeCasts,
  ...textCasts,
  cast('timestamp', 'timestamptz', 'implicit', UNCHANGED),
  cast('timestamptz', 'timestamp', 'assignment', UNCHANGED),
  cast('text', 'varchar', 'implicit', UNCHANGED),
  cast('varchar', 'text', 'implicit', UNCHANGED),
  ...(['text', 'varchar'] as const).flatMap((type) => [
    cast(type, 'bpchar', 'implicit', UNCHANGED),
    cast('bpchar', type, 'implicit', { inline: unpadded, body: withoutPadding }),
  ]),
  cast('jsonb', 'json', 'assignment', UNCHANGED),
  cast('json', 'jsonb', 'assignment', { body: (text: string) => TYPES.jsonb.parse(text) }),
  cast('boolean', 'integer', 'explicit', UNCHANGED),
  cast('integer', 'boolean', 'explicit', { inline: (emit, [a]) => emit.number(js`+(${a.value} !== 0)`) }),
];

export const FIT = 'fit modifiers';

/** Applies a type's modifiers. The arguments are the value, whether the cast is explicit, and the modifiers. */
export const FITS: readonly ScalarFunction[] = COLUMN_TYPES.filter((type) => 'fit' in TYPES[type]).map((type) => ({
  name: FIT,
  args: [type, 'boolean', 'integer', 'integer'],
  returns: type,
  inline: type === 'numeric' ? fitNarrow : undefined,
  body: (value: Value, explicit: number, first: number, second: number) =>
    TYPES[type].fit?.(value, [first, second], explicit === 1) ?? value,
}));

export const PRINT = 'as printed';

/** What PostgreSQL prints for a value. Unlike a cast to text, it keeps a char's padding and gives `t` and `f`. */
export const PRINTS: readonly ScalarFunction[] = COLUMN_TYPES.map((type) => ({
  name: PRINT,
  args: [type],
  returns: 'text',
  ...(type === 'boolean' ? { body: (value: Value) => outputText(value, type) } : printed(type)),
}));
