import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactOverload, exactSetOverload } from '../../src/functions/registry.js';
import { formatInterval, intervalFields, parseInterval } from '../../src/types/interval.js';
import { type TypeName, TYPES } from '../../src/types/sql-type.js';

test('an interval comes back whole from its text', () => {
  const micros = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  fc.assert(
    fc.property(fc.integer(), fc.integer(), micros, (months, days, micros) => {
      const text = formatInterval({ months, days, micros });
      expect(intervalFields(text)).toEqual({ months, days, micros });
      expect(parseInterval(text)).toBe(text);
    }),
    { seed: 1 },
  );
});

// PostgreSQL has these from version 17, so they are not in the corpus.
test.each<[string, TypeName, string, TypeName, string, string]>([
  ['+', 'timestamp', '2020-01-01', 'interval', '-infinity', '-infinity'],
  ['-', 'timestamp', 'infinity', 'timestamp', '2020-01-01', 'infinity'],
  ['*', 'interval', 'infinity', 'double precision', '-2', '-infinity'],
  ['extract', 'text', 'day', 'interval', 'infinity', 'Infinity'],
])('infinite intervals: %s of %s %s and %s %s', (name, firstType, first, secondType, second, expected) => {
  const { body, returns } = exactOverload(name, [firstType, secondType]);
  const args = [TYPES[firstType].parse(first), TYPES[secondType].parse(second)];
  expect(TYPES[returns].format(body!(...(args as never[]))!)).toBe(expected);
});

test.each(['1-', '1.1.', 'a/', 'P1Y'])('megabytes of %s are refused', (piece) => {
  for (const type of ['interval', 'timestamptz'] as const) {
    expect(() => TYPES[type].parse(piece.repeat(4e6))).toThrow('invalid input syntax');
  }
});

test('a series whose step makes no progress ends in an error', () => {
  const { body } = exactSetOverload('generate_series', ['timestamp', 'timestamp', 'interval']);
  const args = [TYPES.timestamp.parse('2021-02-01'), TYPES.timestamp.parse('2022-01-01'), '1 mon -28 days'];
  expect(() => body(...(args as never[]))).toThrow('at most');
});
