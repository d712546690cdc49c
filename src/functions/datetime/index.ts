import type { FunctionGroup } from '../function-group.js';
import { CONSTRUCTORS } from './constructors.js';
import { DATES } from './dates.js';
import { EXTRACTION } from './extract.js';
import { INTERVAL_AGGREGATES, INTERVAL_SUM_STEPS } from './interval-aggregates.js';
import { INTERVAL_ARITHMETIC } from './interval-arithmetic.js';
import { OVERLAPS } from './overlaps.js';
import { TEMPLATES } from './templates/index.js';
import { TIME_ZONES } from './time-zones.js';
import { TIMES } from './times.js';
import { TIMESTAMP_ARITHMETIC } from './timestamp-arithmetic.js';
import { TIMESTAMP_SERIES } from './timestamp-series.js';
import { TRUNCATION } from './truncate.js';

export const DATETIME: FunctionGroup = {
  title: 'Dates and times',
  scalars: [
    ...DATES,
    ...TIMES,
    ...TIMESTAMP_ARITHMETIC,
    ...INTERVAL_ARITHMETIC,
    ...EXTRACTION,
    ...TRUNCATION,
    ...TIME_ZONES,
    ...CONSTRUCTORS,
    ...OVERLAPS,
    ...TEMPLATES,
    ...INTERVAL_SUM_STEPS,
  ],
  aggregates: INTERVAL_AGGREGATES,
  sets: TIMESTAMP_SERIES,
};
