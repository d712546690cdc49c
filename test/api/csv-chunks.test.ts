import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cutter } from '../../src/formats/csv/cutter.js';
import { readStart } from '../../src/formats/csv/file-start.js';
import { findHeader } from '../../src/formats/csv/header.js';
import { splitCells } from '../../src/formats/csv/split-cells.js';
import { valueAt } from '../../src/vector/column.js';

// An upload arrives in pieces that may end anywhere: inside a character, a doubled quote or a CRLF.

const SETTINGS = { seed: 4680, numRuns: 1000 };
const texts = fc.string({ unit: fc.constantFrom(...'a ,;\t"\r\né😀\ufeff'), maxLength: 5 });
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

async function read(bytes, pieceSizes) {
  const pieces = [];
  for (let at = 0; at < bytes.length;)
    pieces.push(bytes.subarray(at, (at += pieceSizes[pieces.length % pieceSizes.length])));
  const start = await readStart(Readable.from(pieces), {});
  const { dialect, names, line, body } = findHeader(start.head, start.isWhole, {});
  const shape = { dialect, width: names.length, leastWidth: names.length, keepsEmptyRows: true, nullTexts: [] };
  // The start of a short file is all of it, so the rows are cut up again.
  const rows = Buffer.concat(await Readable.from(start.from(body.offset)).toArray());
  const again = pieces.map((_, at) =>
    rows.subarray(...[at, at + 1].map((end) => Buffer.concat(pieces.slice(0, end)).length)),
  );
  const records = [{ cells: names, line }];
  for await (const cut of new Cutter(dialect, body.line, pieceSizes[0]).cuts(Readable.from(again))) {
    const { columns, lines } = splitCells(cut.bytes, shape, cut.line, cut.records);
    lines.forEach((line, row) => records.push({ cells: columns.map(({ cells }) => valueAt(cells, row)), line }));
  }
  return records;
}

test('any table reads back, with its line numbers, however it is cut', async () => {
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
  const property = fc.asyncProperty(
    files,
    sizes,
    async ({ rows, quotedHeader, delimiter, newline, start, endsLine }, cuts) => {
      const records = [[...'xyz'].map((value) => ({ value, quoted: quotedHeader })), ...rows];
      const lines = records.map((record) => record.map(spell).join(delimiter));
      const lineOf = (at) => [...lines.slice(0, at), ''].join(newline).split(/\r\r\n|\r\n|\r|\n/).length;
      const bytes = Buffer.from(start + lines.join(newline) + (endsLine ? newline : ''));
      expect(await read(bytes, cuts)).toEqual(
        records.map((record, at) => ({ cells: record.map(({ value }) => value), line: lineOf(at) })),
      );
    },
  );
  await fc.assert(property, SETTINGS);
});

test('any text, well formed or not, gives the same records or the same error however it is cut', async () => {
  const outcome = async (bytes, cuts) => {
    try {
      return await read(bytes, cuts);
    } catch (error) {
      expect(error.code).toBe('bad_file');
      return error.details;
    }
  };
  const property = fc.asyncProperty(fc.array(texts), sizes, async (parts, cuts) => {
    const bytes = Buffer.from(parts.join(''));
    expect(await outcome(bytes, cuts)).toEqual(await outcome(bytes, [Infinity]));
  });
  await fc.assert(property, SETTINGS);
});

test.each([1, 2, 3, 4, 5, 6, 7, 100])('a byte that is not UTF-8 is placed exactly in pieces of %i', async (size) => {
  const bytes = Buffer.concat([
    Buffer.from('a,b,c\n😀,\ufffd,é\n"x\n,",日'),
    Buffer.from([0xe9]),
    Buffer.from(',z\n1,2,3\n'),
  ]);
  await expect(read(bytes, [size])).rejects.toThrow('line 4, column 2');
});
