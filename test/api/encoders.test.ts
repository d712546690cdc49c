import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteSink } from '../../src/formats/byte-sink.js';
import { resultFormat } from '../../src/formats/result-format.js';
import { batchOf } from '../../src/vector/batch.js';
import { columnOf } from '../../src/vector/column.js';

// The generated encoders against plain JavaScript. Each arbitrary gives a value as a column takes it, and its JSON form.

const magnitudes = (most) =>
  fc.integer({ min: 0, max: most }).chain((digits) => fc.bigInt(-(10n ** BigInt(digits)), 10n ** BigInt(digits)));

function decimalText(units, scale) {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

const numerics = (digits, scales) =>
  fc.tuple(magnitudes(digits), fc.nat(scales)).map(([units, scale]) => [{ units, scale }, decimalText(units, scale)]);

const bigints = (units) =>
  units.map((units) => [{ units, scale: 0 }, Number.isSafeInteger(Number(units)) ? Number(units) : String(units)]);

const timestamps = (from, to, zone) =>
  fc
    .tuple(fc.integer({ min: from, max: to }), fc.oneof(fc.nat(999_999), fc.constantFrom(0, 100_000, 999_999)))
    .map(([seconds, micros]) => {
      const fraction = `.${String(micros).padStart(6, '0')}`.replace(/\.?0*$/, '');
      const text = new Date(seconds * 1000).toISOString().slice(0, 19) + fraction + zone;
      return [{ units: BigInt(seconds) * 1_000_000n + BigInt(micros), scale: 0 }, text];
    });

const shortDoubles = fc.tuple(magnitudes(16), fc.nat(8)).map(([units, scale]) => Number(`${units}e-${scale}`));
const characters = fc.constantFrom(...'ab "\\,;=+-@\'.\t\r\n\x01\x1f\x7f!#]é日😀\u2028');
const same = (value) => [value, value];

const COLUMNS = [
  ['boolean', fc.boolean().map((value) => [Number(value), value])],
  ['integer', fc.integer().map(same)],
  ['bigint', bigints(magnitudes(15))],
  ['bigint', bigints(fc.oneof(magnitudes(18), fc.bigInt(2n ** 53n - 3n, 2n ** 53n + 3n)))],
  ['numeric', numerics(9, 5)],
  ['numeric', numerics(2, 14)],
  ['numeric', numerics(30, 25)],
  [
    'double precision',
    fc.oneof(fc.double(), shortDoubles).map((value) => [value, Number.isFinite(value) ? value : String(value)]),
  ],
  ['text', fc.string({ unit: characters }).map(same)],
  [
    'date',
    fc
      .integer({ min: -719_162, max: 2_932_896 })
      .map((days) => [days, new Date(days * 864e5).toISOString().slice(0, 10)]),
  ],
  ['timestamp', timestamps(-9e9, 9e9, '')],
  ['timestamptz', timestamps(-9e9, 9e9, 'Z')],
  ['timestamptz', timestamps(-6e10, 25e10, 'Z')],
];

const tables = fc.array(fc.constantFrom(...COLUMNS), { minLength: 1, maxLength: 4 }).chain((columns) => {
  const row = fc.tuple(...columns.map(([, values]) => fc.option(values, { nil: [null, null], freq: 12 })));
  return fc.record({ types: fc.constant(columns.map(([type]) => type)), rows: fc.array(row, { minLength: 1 }) });
});

function encode({ types, rows }, format) {
  const columns = types.map((type, at) =>
    columnOf(
      type,
      rows.map((row) => row[at][0]),
    ),
  );
  const described = types.map((type, at) => ({ name: `c${at}`, type }));
  const sink = new ByteSink();
  resultFormat(described, { format, shape: 'arrays', bigints: 'auto' }).rows.write(
    batchOf(columns, rows.length),
    sink,
    Infinity,
  );
  const text = sink.contents().toString();
  sink.release();
  return text;
}

const forAllTables = (check) => fc.assert(fc.property(tables, check), { seed: 4680, numRuns: 1000 });

test('JSON rows parse to their values', () => {
  forAllTables((table) => {
    const lines = encode(table, 'ndjson').split('\n').slice(0, -1);
    expect(lines.map((line) => JSON.parse(line))).toEqual(table.rows.map((row) => row.map(([, json]) => json)));
  });
});

test.each(['csv', 'csv-raw'])('%s cells read back as their values', (format) => {
  forAllTables((table) => {
    const cells = [...encode(table, format).matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))([,\n])/gy)];
    expect(cells).toHaveLength(table.rows.length * table.types.length);
    table.rows.flat().forEach(([value, json], at) => {
      const [, quoted, bare, end] = cells[at];
      const column = at % table.types.length;
      const text = quoted?.replaceAll('""', '"') ?? (bare || null);
      const isFormula = format === 'csv' && table.types[column] === 'text' && /^ *[=+\-@\t\r\n]/.test(value);
      expect(end).toBe(column === table.types.length - 1 ? '\n' : ',');
      if (json === null) expect(text).toBeNull();
      else if (table.types[column] === 'double precision') expect(Number(text)).toBe(value);
      else expect(text).toBe((isFormula ? "'" : '') + json);
    });
  });
});
