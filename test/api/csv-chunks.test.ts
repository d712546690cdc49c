import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CsvReader } from '../../src/formats/csv-reader.js';

// An upload arrives in pieces that may end anywhere: inside a character, a doubled quote or a CRLF.

const SETTINGS = { seed: 4680, numRuns: 3000 };
const texts = fc.string({ unit: fc.constantFrom(...'a ,;\t"\r\né😀\ufeff'), maxLength: 5 });
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function read(bytes, pieceSizes) {
  const records = [];
  const reader = new CsvReader((cells, line) => records.push({ cells, line }));
  for (let at = 0, piece = 0; at < bytes.length; piece++) {
    reader.push(bytes.subarray(at, (at += pieceSizes[piece % pieceSizes.length])));
  }
  reader.end();
  return records;
}

test('any table reads back, with its line numbers, however it is cut', () => {
  const cell = fc.record({ value: fc.option(texts), quoted: fc.boolean() });
  const files = fc.record({
    rows: fc.array(fc.tuple(cell, cell, cell)),
    quotedHeader: fc.boolean(),
    delimiter: fc.constantFrom(...',;\t|'),
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    start: fc.constantFrom('', '\ufeff'),
    endsLine: fc.boolean(),
  });
  const spell = ({ value, quoted }) =>
    value !== null && (quoted || /^$|[,;\t"\r\n]/.test(value)) ? `"${value.replaceAll('"', '""')}"` : (value ?? '');
  const property = fc.property(files, sizes, ({ rows, quotedHeader, delimiter, newline, start, endsLine }, cuts) => {
    const records = [[...'xyz'].map((value) => ({ value, quoted: quotedHeader })), ...rows];
    const lines = records.map((record) => record.map(spell).join(delimiter));
    const lineOf = (at) => [...lines.slice(0, at), ''].join(newline).split(newline.at(-1)).length;
    const bytes = Buffer.from(start + lines.join(newline) + (endsLine ? newline : ''));
    expect(read(bytes, cuts)).toEqual(
      records.map((record, at) => ({ cells: record.map(({ value }) => value), line: lineOf(at) })),
    );
  });
  fc.assert(property, SETTINGS);
});

test('any text, well formed or not, gives the same records or the same error however it is cut', () => {
  const outcome = (bytes, cuts) => {
    try {
      return read(bytes, cuts);
    } catch (error) {
      expect(error.code).toBe('bad_file');
      return error.details;
    }
  };
  const property = fc.property(fc.array(texts), sizes, (parts, cuts) => {
    const bytes = Buffer.from(parts.join(''));
    expect(outcome(bytes, cuts)).toEqual(outcome(bytes, [Infinity]));
  });
  fc.assert(property, SETTINGS);
});

test.each([1, 2, 3, 4, 5, 6, 7, 100])('a byte that is not UTF-8 is placed exactly in pieces of %i', (size) => {
  const bytes = Buffer.concat([
    Buffer.from('a,b,c\n😀,\ufffd,é\n"x\n,",日'),
    Buffer.from([0xe9]),
    Buffer.from(',z\n1,2,3\n'),
  ]);
  expect(() => read(bytes, [size])).toThrow('line 4, column 2');
});
