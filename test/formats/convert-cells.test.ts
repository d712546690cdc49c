import fc from 'fast-check';
import { expect, test } from 'vitest';
import { convertCells } from '../../src/formats/convert-cells.js';
import { parseAs } from '../../src/types/sql-type.js';
import { columnOf, valueAt } from '../../src/vector/column.js';

const numbers = fc.oneof(
  fc.stringMatching(/^-?\d{1,6}(\.\d{1,3})?$/),
  fc.stringMatching(/^-?\d{1,18}(\.\d{1,20})?$/),
  fc.constantFrom('', '-0', '-0.0', '-32768', '32768', '-2147483648', '9007199254740993', '1e2', 'NaN', '+5', '.5'),
);
const times = fc.oneof(
  fc.stringMatching(
    /^(20|19|00|99)\d\d-0[1-9]-[0-3]\d([T ][0-2]\d:[0-5]\d(:[0-5]\d(\.\d{1,7})?)?(Z|[+-]0\d(:30)?)?)?$/,
  ),
  fc.constantFrom('', 'infinity', 'epoch', 'Jan 5 2024'),
);

function outcome(read) {
  try {
    return read();
  } catch (error) {
    return error.message;
  }
}

test.each([
  ...['smallint', 'integer', 'bigint', 'numeric', 'double precision'].map((name) => [{ name }, numbers]),
  [{ name: 'numeric', modifiers: [8, 2] }, numbers],
  [{ name: 'numeric', modifiers: [30, 4] }, numbers],
  ...['date', 'timestamp', 'timestamptz'].map((name) => [{ name }, times]),
  [{ name: 'boolean' }, fc.constantFrom('', 'true', 'FALSE', 't', 'no', 'truE', 'falsy')],
])("cells read as %j have the values of the type's own parser", (type, cell) => {
  const fail = (error) => {
    throw error;
  };
  const property = fc.property(fc.array(cell, { maxLength: 4 }), (cells) => {
    const converted = () => {
      const column = convertCells(columnOf('text', cells), type, fail);
      return cells.map((_, row) => valueAt(column, row));
    };
    expect(outcome(converted)).toEqual(outcome(() => cells.map((text) => (text === '' ? null : parseAs(text, type)))));
  });
  fc.assert(property, { seed: 4680, numRuns: 300 });
});
