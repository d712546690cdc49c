import { ARITHMETIC } from '../arithmetic.js';
import type { FunctionGroup } from '../function-group.js';
import { ROUNDING } from './rounding.js';

export const MATH: FunctionGroup = { title: 'Numbers', scalars: [...ARITHMETIC, ...ROUNDING] };
