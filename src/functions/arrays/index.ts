import type { FunctionGroup } from '../function-group.js';
import { BOUNDS } from './bounds.js';
import { BUILDING } from './building.js';
import { ARRAY_AGG, ARRAY_PIECES, ARRAY_SETS } from './rows.js';
import { SEARCHING } from './searching.js';
import { ARRAY_STRINGS } from './strings.js';

export const ARRAYS: FunctionGroup = {
  title: 'Arrays',
  scalars: [...BUILDING, ...SEARCHING, ...BOUNDS, ...ARRAY_STRINGS, ...ARRAY_PIECES],
  aggregates: ARRAY_AGG,
  sets: ARRAY_SETS,
};
