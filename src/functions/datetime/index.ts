import type { FunctionGroup } from '../function-group.js';
import { DATES } from './dates.js';

export const DATETIME: FunctionGroup = { title: 'Dates and times', scalars: DATES };
