import { sqlError } from '../../types/errors.js';
import type { ScalarFunction } from '../scalar-function.js';
import { inFloatRange, onDoubles } from './overloads.js';

type Curve = (value: number) => number;

const RADIANS_PER_DEGREE = Math.PI / 180;

function within(least: number, greatest: number, curve: Curve): Curve {
  return (value) => {
    if (value < least || value > greatest) throw sqlError('numeric_value_out_of_range', 'input is out of range');
    return curve(value);
  };
}

const finite = (curve: Curve) => within(-Number.MAX_VALUE, Number.MAX_VALUE, curve);

// The functions in degrees are scaled piece by piece, so that 30°, 45°, 60° and 90° give exact results.

const sine = (degrees: number) => Math.sin(degrees * RADIANS_PER_DEGREE);
const versine = (degrees: number) => 1 - Math.cos(degrees * RADIANS_PER_DEGREE);
const sineTo30 = (degrees: number) => sine(degrees) / sine(30) / 2;
const cosineTo60 = (degrees: number) => 1 - versine(degrees) / versine(60) / 2;

/** The sine and cosine of an angle in degrees. */
function onCircle(degrees: number): { sin: number; cos: number } {
  let angle = degrees % 360;
  let [sinSign, cosSign] = [1, 1];
  if (angle < 0) [angle, sinSign] = [-angle, -sinSign];
  if (angle > 180) [angle, sinSign] = [360 - angle, -sinSign];
  if (angle > 90) [angle, cosSign] = [180 - angle, -cosSign];
  return {
    sin: sinSign * (angle <= 30 ? sineTo30(angle) : cosineTo60(90 - angle)),
    cos: cosSign * (angle <= 60 ? cosineTo60(angle) : sineTo30(90 - angle)),
  };
}

function tand(degrees: number): number {
  const { sin, cos } = onCircle(degrees);
  return sin / cos + 0;
}

function cotd(degrees: number): number {
  const { sin, cos } = onCircle(degrees);
  return cos / sin + 0;
}

const arcsineTo30 = (value: number) => (Math.asin(value) / Math.asin(0.5)) * 30;
const arccosineTo60 = (value: number) => (Math.acos(value) / Math.acos(0.5)) * 60;
const arctangentInDegrees = (radians: number) => (radians / Math.atan(1)) * 45;

function asind(value: number): number {
  if (value < 0) return -asind(-value);
  return value <= 0.5 ? arcsineTo30(value) : 90 - arccosineTo60(value);
}

function acosd(value: number): number {
  if (value < 0) return 90 + asind(-value);
  return value <= 0.5 ? 90 - arcsineTo30(value) : arccosineTo60(value);
}

export const TRIGONOMETRY: readonly ScalarFunction[] = [
  onDoubles('pi', () => Math.PI, 'The number π.'),
  onDoubles('degrees', (angle) => inFloatRange(angle / RADIANS_PER_DEGREE, angle), 'Radians as degrees.'),
  onDoubles('radians', (angle) => inFloatRange(angle * RADIANS_PER_DEGREE, angle), 'Degrees as radians.'),
  onDoubles('sin', finite(Math.sin), 'The sine of an angle in radians.'),
  onDoubles('cos', finite(Math.cos), 'The cosine of an angle in radians.'),
  onDoubles('tan', finite(Math.tan), 'The tangent of an angle in radians.'),
  onDoubles(
    'cot',
    finite((angle) => 1 / Math.tan(angle)),
    'The cotangent of an angle in radians.',
  ),
  onDoubles('asin', within(-1, 1, Math.asin), 'The inverse sine, in radians.'),
  onDoubles('acos', within(-1, 1, Math.acos), 'The inverse cosine, in radians.'),
  onDoubles('atan', Math.atan, 'The inverse tangent, in radians.'),
  onDoubles('atan2', Math.atan2, 'The angle of the point with this y and x, in radians.'),
  onDoubles(
    'sind',
    finite((angle) => onCircle(angle).sin),
    'The sine of an angle in degrees.',
  ),
  onDoubles(
    'cosd',
    finite((angle) => onCircle(angle).cos),
    'The cosine of an angle in degrees.',
  ),
  onDoubles('tand', finite(tand), 'The tangent of an angle in degrees.'),
  onDoubles('cotd', finite(cotd), 'The cotangent of an angle in degrees.'),
  onDoubles('asind', within(-1, 1, asind), 'The inverse sine, in degrees.'),
  onDoubles('acosd', within(-1, 1, acosd), 'The inverse cosine, in degrees.'),
  onDoubles('atand', (value) => arctangentInDegrees(Math.atan(value)), 'The inverse tangent, in degrees.'),
  onDoubles(
    'atan2d',
    (y, x) => arctangentInDegrees(Math.atan2(y, x)),
    'The angle of the point with this y and x, in degrees.',
  ),
  onDoubles('sinh', Math.sinh, 'The hyperbolic sine.'),
  onDoubles('cosh', Math.cosh, 'The hyperbolic cosine.'),
  onDoubles('tanh', Math.tanh, 'The hyperbolic tangent.'),
  onDoubles('asinh', Math.asinh, 'The inverse hyperbolic sine.'),
  onDoubles('acosh', within(1, Infinity, Math.acosh), 'The inverse hyperbolic cosine.'),
  onDoubles('atanh', within(-1, 1, Math.atanh), 'The inverse hyperbolic tangent.'),
];
