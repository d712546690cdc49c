import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareValues, TYPES } from '../../src/types/sql-type.js';
import { batchOf, sliceBatch } from '../../src/vector/batch.js';
import { decodeBatch, encodeBatch } from '../../src/vector/batch-codec.js';
import { columnOf, type ExactColumn, toWide } from '../../src/vector/column.js';
import { hashRows } from '../../src/vector/hash.js';
import { sortOrder } from '../../src/vector/sort.js';
import { effort, EVERY_TYPE, type Type, VALUES } from '../sql/arbitraries.js';
import { rowsOf } from '../support/engine.js';

/** Values drawn from a small pool, so that there are ties, and columns that stay narrow. */
function valuesOf(type: Type, length: number) {
  const value = fc.option(VALUES[type].map((text) => TYPES[type].parse(text)));
  return fc
    .array(value, { minLength: 1, maxLength: 12 })
    .chain((pool) => fc.array(fc.constantFrom(...pool), { minLength: length, maxLength: length }));
}

const tables = fc
  .tuple(fc.array(fc.constantFrom(...EVERY_TYPE), { minLength: 1, maxLength: 3 }), fc.integer({ min: 0, max: 300 }))
  .chain(([types, length]) =>
    fc.tuple(...types.map((type) => valuesOf(type, length))).map((values) => {
      const columns = types.map((type, at) => columnOf(type, values[at]));
      return { types, values, batch: batchOf(columns, length) };
    }),
  );

test('sortOrder is a stable sort by a plain comparator', () => {
  const direction = fc.record({ descending: fc.boolean(), nullsFirst: fc.boolean() });
  const property = fc.property(tables, fc.tuple(direction, direction, direction), ({ values, batch }, directions) => {
    const keys = values.map((_, column) => ({ column, ...directions[column] }));
    const compare = (x: number, y: number) => {
      const orders = keys.map(({ column, descending, nullsFirst }) => {
        const [a, b] = [values[column][x], values[column][y]];
        if (a === null || b === null) return (Number(a === null) - Number(b === null)) * (nullsFirst ? -1 : 1);
        return compareValues(a, b) * (descending ? -1 : 1);
      });
      return orders.find((order) => order !== 0) ?? 0;
    };
    expect([...sortOrder(batch, keys)]).toEqual([...values[0].keys()].sort(compare));
  });
  fc.assert(property, effort(150));
});

test('any slice of a batch survives the codec', () => {
  const property = fc.property(tables, fc.nat(9), ({ types, batch }, start) => {
    const slice = sliceBatch(batch, Math.min(start, batch.length));
    expect(rowsOf(decodeBatch(encodeBatch(slice)), types)).toEqual(rowsOf(slice, types));
  });
  fc.assert(property, effort(100));
});

test('a number hashes alike narrow, wide and with trailing zeros', () => {
  const property = fc.property(fc.bigInt(-(2n ** 54n), 2n ** 54n), fc.nat(20), fc.nat(6), (units, scale, zeros) => {
    const padded = { units: units * 10n ** BigInt(zeros), scale: scale + zeros };
    const columns = [{ units, scale }, padded].map((value) => columnOf('numeric', [value]) as ExactColumn);
    const hashes = [...columns, ...columns.map(toWide)].map((column) => hashRows([column], 1)[0]);
    expect(new Set(hashes).size).toBe(1);
  });
  fc.assert(property, effort(1000));
});
