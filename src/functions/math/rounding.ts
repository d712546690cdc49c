import { type Decimal, round, type Rounding } from '../../types/decimal.js';
import { roundHalfEven } from '../../types/float.js';
import type { ScalarFunction } from '../scalar-function.js';

function toWhole(name: string, rounding: Rounding, float: (value: number) => number): ScalarFunction[] {
  return [
    { name, args: ['numeric'], returns: 'numeric', body: (value: Decimal) => round(value, 0, rounding) },
    { name, args: ['double precision'], returns: 'double precision', body: float },
  ];
}

function toPlaces(name: string, rounding: Rounding): ScalarFunction {
  const body = (value: Decimal, places: number) => round(value, places, rounding);
  return { name, args: ['numeric', 'integer'], returns: 'numeric', body };
}

export const ROUNDING: readonly ScalarFunction[] = [
  ...toWhole('round', 'nearest', roundHalfEven),
  ...toWhole('trunc', 'truncate', Math.trunc),
  ...toWhole('floor', 'floor', Math.floor),
  ...toWhole('ceil', 'ceiling', Math.ceil),
  ...toWhole('ceiling', 'ceiling', Math.ceil),
  toPlaces('round', 'nearest'),
  toPlaces('trunc', 'truncate'),
];
