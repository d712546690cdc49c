import type { LogicalOf } from '../../plan/logical.js';
import { unsupported } from '../../types/errors.js';
import type { Lowered, Lowerer } from './lowered.js';

export function lowerWindow(lowerer: Lowerer, window: LogicalOf<'window'>, needed: ReadonlySet<number>): Lowered {
  if (window.calls.some(({ id }) => needed.has(id))) throw unsupported('a window function');
  return lowerer.lower(window.input, needed);
}
