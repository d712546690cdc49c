import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localDates, localNumbers } from '../../src/formats/csv/respell-bytes.js';
import { isoDate, plainNumber } from '../../src/formats/csv/spellings.js';
import { parseAs } from '../../src/types/sql-type.js';
import { columnOf, valueAt } from '../../src/vector/column.js';

const SETTINGS = { seed: 4680, numRuns: 5000 };
const joined = (...parts) => fc.tuple(...parts.map((part) => fc.constantFrom(...part))).map((all) => all.join(''));
const respelled = (shortcut, text, how) => {
  const scan = shortcut(columnOf('text', [text]), how);
  return scan && valueAt(scan.cells, 0);
};

test('the shortcut for numbers gives what the general rule does, or nothing', () => {
  expect(respelled(localNumbers, '-1.234,50', ',')).toBe('-1234.50');
  const [digits, marks] = [
    ['', '0', '7', '12', '012', '345', '6789'],
    ['', '.', ',', ' '],
  ];
  const texts = joined(['', '-', '+'], digits, marks, digits, marks, digits, marks, digits).filter(Boolean);
  const property = fc.property(texts, fc.constantFrom('.', ','), (text, mark) => {
    expect([undefined, plainNumber(text, mark)]).toContain(respelled(localNumbers, text, mark));
  });
  fc.assert(property, SETTINGS);
});

test('the shortcut for dates gives what the general rule does, or nothing', () => {
  expect(respelled(localDates, '1/31/2024 9:05', 'mdy')).toBe('2024-01-31 09:05');
  const [parts, gaps] = [
    ['', '1', '02', '12', '29', '31', '001'],
    ['.', '/', '-'],
  ];
  const times = ['', ' 9:05', ' 13:05:09.5', 'T10:00Z', ' 10:00+02', ' 1:05 PM', ' 24:00', 'x'];
  const texts = joined(parts, gaps, parts, gaps, ['24', '2023', '2024', '20245'], times);
  const instant = (text) => parseAs(text, { name: 'timestamptz' });
  const property = fc.property(texts, fc.constantFrom('dmy', 'mdy'), (text, order) => {
    const plain = respelled(localDates, text, order);
    if (plain) expect(instant(plain)).toEqual(instant(isoDate(text, order)));
  });
  fc.assert(property, SETTINGS);
});
