import { ARITHMETIC } from '../arithmetic.js';
import type { FunctionGroup } from '../function-group.js';
import { BIT_OPERATORS } from './bits.js';
import { DIVISORS } from './divisors.js';
import { POWERS } from './powers.js';
import { ROUNDING } from './rounding.js';
import { NUMBER_TEMPLATES } from './templates/index.js';
import { TRIGONOMETRY } from './trigonometry.js';
import { WIDTH_BUCKET } from './width-bucket.js';

export const MATH: FunctionGroup = {
  title: 'Numbers',
  scalars: [
    ...ARITHMETIC,
    ...ROUNDING,
    ...DIVISORS,
    ...POWERS,
    ...WIDTH_BUCKET,
    ...BIT_OPERATORS,
    ...NUMBER_TEMPLATES,
    ...TRIGONOMETRY,
  ],
};
