import { type TypeName, TYPES, type Value } from '../types/sql-type.js';
import type { ScalarFunction } from './scalar-function.js';

/** Two values have the same stored text only if nothing can tell them apart. */
export const STORED_TEXT = 'stored text';

export const STORED_TEXTS = (Object.keys(TYPES) as TypeName[]).map((type): ScalarFunction => ({
  name: STORED_TEXT,
  args: [type],
  returns: 'text',
  inline: (_, [value]) => (TYPES[type].storage === 'text' ? value : undefined),
  body: (value: Value) => TYPES[type].format(value),
}));
