import { STRING_TO_TABLE } from '../arrays/strings.js';
import type { FunctionGroup } from '../function-group.js';
import { FORMATTING } from './formatting.js';
import { LIKE } from './like.js';
import { SEARCHES } from './search.js';
import { STRINGS } from './strings.js';
import { SUBSTRINGS } from './substrings.js';

export const TEXT: FunctionGroup = {
  title: 'Text',
  scalars: [...STRINGS, ...SUBSTRINGS, ...SEARCHES, ...FORMATTING, ...LIKE],
  sets: STRING_TO_TABLE,
};
