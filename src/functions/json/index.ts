import type { FunctionGroup } from '../function-group.js';
import { JSON_AGGREGATES, JSON_BUILDING } from './building.js';
import { CONTAINMENT } from './containment.js';
import { CONVERSION } from './conversion.js';
import { EDITING } from './editing.js';
import { JSON_SETS, READING } from './reading.js';

export const JSON_FUNCTIONS: FunctionGroup = {
  title: 'JSON',
  scalars: [...READING, ...CONTAINMENT, ...EDITING, ...CONVERSION, ...JSON_BUILDING],
  aggregates: JSON_AGGREGATES,
  sets: JSON_SETS,
};
