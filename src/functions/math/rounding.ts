import { js } from '../../codegen/code.js';
import type { Emitter, NarrowOperand, Operand } from '../../codegen/emitter.js';
import {
  type Decimal,
  isSpecial,
  normalize,
  round,
  type Rounding,
  special,
  standIn,
  whole,
} from '../../types/decimal.js';
import { roundHalfEven } from '../../types/float.js';
import { MAX_NARROW_SCALE, POWERS_OF_TEN } from '../../vector/column.js';
import { alias, type ScalarFunction, whenNarrow } from '../scalar-function.js';
import { onDoubles, onNumerics } from './overloads.js';

/** A safe integer divided by a power of ten. A quotient that is not whole never rounds to a whole double. */
const QUOTIENTS: Record<Rounding, (units: number, divisor: number) => number> = {
  truncate: (units, divisor) => Math.trunc(units / divisor),
  floor: (units, divisor) => Math.floor(units / divisor),
  ceiling: (units, divisor) => Math.ceil(units / divisor),
  nearest(units, divisor) {
    const quotient = Math.trunc(units / divisor);
    return quotient + Math.trunc(((units - quotient * divisor) * 2) / divisor);
  },
};

/** `round` on a narrow value, to a scale that is not negative. */
function roundNarrow(emit: Emitter, value: NarrowOperand, scale: number, rounding: Rounding): NarrowOperand {
  if (scale >= value.scale) return { ...emit.rescale(value, scale), shown: null };
  const quotient = emit.call(QUOTIENTS[rounding], [value.value, js`${POWERS_OF_TEN[value.scale - scale]}`]);
  return { form: 'narrow', value: emit.compute(quotient), scale, shown: null };
}

/** The value of a literal that a narrow number can have as its scale. */
function narrowScale(operand: Operand): number | undefined {
  const scale = operand.form === 'number' ? operand.constant : undefined;
  return scale !== undefined && scale in POWERS_OF_TEN ? scale : undefined;
}

/** The cast to numeric(precision, scale). A value with too many digits is left to the wide run, which refuses it. */
export function fitNarrow(emit: Emitter, [value, , precision, places]: readonly Operand[]): Operand | undefined {
  const scale = narrowScale(places);
  if (value.form !== 'narrow' || scale === undefined) return undefined;
  const rounded = roundNarrow(emit, value, scale, 'nearest');
  const limit = POWERS_OF_TEN[narrowScale(precision) ?? MAX_NARROW_SCALE];
  emit.emit(js`if (Math.abs(${rounded.value}) >= ${limit}) return undefined;`);
  return rounded;
}

function toWhole(
  name: string,
  rounding: Rounding,
  float: (value: number) => number,
  summary: string,
): ScalarFunction[] {
  const inline = whenNarrow((emit, [value]) => roundNarrow(emit, value, 0, rounding));
  return [{ ...onNumerics(name, (value) => round(value, 0, rounding), summary), inline }, onDoubles(name, float)];
}

function toPlaces(name: string, rounding: Rounding): ScalarFunction {
  return {
    name,
    args: ['numeric', 'integer'],
    returns: 'numeric',
    inline(emit, [value, places]) {
      const scale = narrowScale(places);
      return value.form === 'narrow' && scale !== undefined ? roundNarrow(emit, value, scale, rounding) : undefined;
    },
    body: (value: Decimal, places: number) => round(value, places, rounding),
  };
}

function scaleFunction(name: string, scaleOf: (value: Decimal) => number, summary: string): ScalarFunction {
  const body = (value: Decimal) => (isSpecial(value) ? null : scaleOf(value));
  return { name, args: ['numeric'], returns: 'integer', nulls: 'result', body, summary };
}

function numericSign(value: Decimal): Decimal {
  const sign = Math.sign(standIn(value));
  return Number.isNaN(sign) ? special(sign) : whole(sign);
}

const CEIL = toWhole('ceil', 'ceiling', Math.ceil, 'The least whole number that is not below the argument.');

export const ROUNDING: readonly ScalarFunction[] = [
  ...toWhole('round', 'nearest', roundHalfEven, 'Rounds to a whole number, or to so many decimal places.'),
  toPlaces('round', 'nearest'),
  ...toWhole('trunc', 'truncate', Math.trunc, 'Rounds toward zero, to a whole number or to so many decimal places.'),
  toPlaces('trunc', 'truncate'),
  ...toWhole('floor', 'floor', Math.floor, 'The greatest whole number that is not above the argument.'),
  ...CEIL,
  ...alias('ceiling', CEIL),
  onNumerics('sign', numericSign, '-1, 0 or 1.'),
  onDoubles('sign', (value) => Math.sign(value) || 0),
  scaleFunction('scale', ({ scale }) => scale, 'The number of decimal places.'),
  scaleFunction('min_scale', (value) => normalize(value).scale, 'The number of decimal places, less trailing zeros.'),
  onNumerics('trim_scale', normalize, 'The same number without trailing zeros after the point.'),
];
