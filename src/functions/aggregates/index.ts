import type { FunctionGroup } from '../function-group.js';
import { BASIC_AGGREGATES, FLOAT_MEAN } from './basic.js';
import { STATISTICS, STATISTICS_SCALARS } from './statistics.js';
import { STRING_AGG } from './strings.js';

export const AGGREGATES: FunctionGroup = {
  title: 'Aggregates',
  scalars: [...STATISTICS_SCALARS, FLOAT_MEAN],
  aggregates: [...BASIC_AGGREGATES, STRING_AGG, ...STATISTICS],
};
