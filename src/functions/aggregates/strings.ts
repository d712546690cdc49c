import type { AggregateFunction } from '../aggregate-function.js';

export const STRING_AGG: AggregateFunction = {
  name: 'string_agg',
  args: ['text', 'text'],
  summary: 'The values joined into one text, each but the first preceded by its delimiter.',
  define(terms, value, delimiter) {
    const before = terms.coalesce(delimiter, terms.constant('', 'text'));
    const joined = terms.part('concatenation', terms.call('||', before, value));
    const start = terms.call('+', terms.call('length', before), terms.constant('1', 'integer'));
    const firstStart = terms.part('first', terms.when(terms.isNull(value), terms.constant(null, 'integer'), start));
    return terms.call('substr', joined, firstStart);
  },
};
