import type { FunctionGroup } from '../function-group.js';
import { LIKE } from './like.js';
import { STRINGS } from './strings.js';

export const TEXT: FunctionGroup = { title: 'Text', scalars: [...STRINGS, ...LIKE] };
