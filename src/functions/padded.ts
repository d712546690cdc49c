import type { ScalarFunction } from './scalar-function.js';

const SEES_PADDING = /^(!?~~?\*?|octet_length)$/;

/** Most functions take a char(n) as text, without its padding. Pattern operators and `octet_length` see it. */
export function paddedOverloads(functions: readonly ScalarFunction[]): ScalarFunction[] {
  return functions
    .filter(({ name, args }) => args[0] === 'text' && SEES_PADDING.test(name))
    .map((overload) => ({ ...overload, args: ['bpchar', ...overload.args.slice(1)], summary: undefined }));
}
