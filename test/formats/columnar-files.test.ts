import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { ARROW_FILE } from '../../src/formats/arrow/arrow-file.js';
import { PARQUET_FILE } from '../../src/formats/parquet/parquet-file.js';
import type { ResultColumn } from '../../src/plan/logical.js';
import { parseAs, type TypeName, TYPES } from '../../src/types/sql-type.js';
import { type Batch, batchOf, gatherColumn, sliceBatch } from '../../src/vector/batch.js';
import { type Column, columnOf, toWide } from '../../src/vector/column.js';
import { range } from '../support/client.js';
import { rowsOf } from '../support/engine.js';
import { writeFile } from './columnar-files.js';
import { readArrow, useDuckDb } from './readers.js';

const duckDb = await useDuckDb();

const nines = (count: number) => '9'.repeat(count);
const signed = (...texts: string[]) => ['0', ...texts, ...texts.map((text) => `-${text}`)];
const MOMENTS = [
  '1970-01-01',
  '1969-12-31 23:59:59.999999',
  '2024-02-29 12:34:56.789012',
  '9999-12-31 23:59:59.999999',
];
const FAR_MOMENTS = ['4714-11-24 BC', '294247-01-10 04:00:54.775806', 'infinity', '-infinity'];

/** A declared type, what DuckDB and Arrow call the column, and values at the edges of the type and of its forms. */
const CASES: [type: string, parquet: string, arrow: string, values: string[]][] = [
  ['boolean', 'BOOLEAN', 'Bool', ['t', 'f']],
  ['smallint', 'SMALLINT', 'Int16', [...signed('1', '32767'), '-32768']],
  ['integer', 'INTEGER', 'Int32', [...signed('1', '2147483647'), '-2147483648']],
  [
    'bigint',
    'BIGINT',
    'Int64',
    [...signed('1', '2147483648', '4294967296', '9007199254740991', '9223372036854775807'), '-9223372036854775808'],
  ],
  ['real', 'FLOAT', 'Float32', [...signed('0', '0.1', '1e-45', '3.4028235e38', 'inf'), 'nan']],
  ['double precision', 'DOUBLE', 'Float64', [...signed('0', '0.1', '5e-324', '1.7976931348623157e308', 'inf'), 'nan']],
  ['numeric(9,2)', 'DECIMAL(9,2)', 'Decimal[9e+2]', signed('0.01', '9999999.99')],
  ['numeric(10,0)', 'DECIMAL(10,0)', 'Decimal[10e0]', signed('1', nines(10))],
  ['numeric(18,4)', 'DECIMAL(18,4)', 'Decimal[18e+4]', signed('1.5', `${nines(14)}.9999`)],
  ['numeric(19,0)', 'DECIMAL(19,0)', 'Decimal[19e0]', signed('1', '4294967296', nines(19))],
  ['numeric(38,10)', 'DECIMAL(38,10)', 'Decimal[38e+10]', signed('1e-10', '12.5', `${nines(28)}.${nines(10)}`)],
  ['numeric(38,38)', 'DECIMAL(38,38)', 'Decimal[38e+38]', signed('1e-38', `.${nines(38)}`)],
  ['numeric(3,-2)', 'DECIMAL(5,0)', 'Decimal[5e0]', signed('100', '99900')],
  ['numeric(2,4)', 'DECIMAL(4,4)', 'Decimal[4e+4]', signed('0.0099')],
  ['numeric(39,1)', 'VARCHAR', 'Utf8', [...signed('1', nines(38)), 'NaN']],
  ['numeric', 'VARCHAR', 'Utf8', [...signed('1.5', '2.250', '7', '1e-30', '1e300', 'inf'), 'NaN']],
  ['text', 'VARCHAR', 'Utf8', ['', 'a', 'é日本😀', 'two\nlines', 'x'.repeat(300)]],
  ['varchar(5)', 'VARCHAR', 'Utf8', ['', 'abcde']],
  [
    'date',
    'DATE',
    'Date32<DAY>',
    ['1970-01-01', '1969-12-31', '4714-11-24 BC', '5874897-12-31', 'infinity', '-infinity'],
  ],
  ['timestamp', 'TIMESTAMP', 'Timestamp<MICROSECOND>', [...MOMENTS, ...FAR_MOMENTS]],
  ['timestamptz', 'TIMESTAMP WITH TIME ZONE', 'Timestamp<MICROSECOND, UTC>', [...MOMENTS, ...FAR_MOMENTS]],
  ['time', 'TIME', 'Time64<MICROSECOND>', ['00:00', '12:34:56.789012', '24:00']],
  ['interval', 'VARCHAR', 'Utf8', ['0', '-1 year 2 days 0.000001 s']],
  ['bpchar(3)', 'VARCHAR', 'Utf8', ['', 'é']],
  ['uuid', 'UUID', 'Utf8', ['0'.repeat(32), 'f1e2d3c4-b5a6-4788-99aa-0123456789ab']],
  ['bytea', 'BLOB', 'Binary', ['', '\\x00ff2d', 'x'.repeat(100)]],
  ['json', 'JSON', 'Utf8', ['null', '{"a":\n1e400}']],
  ['jsonb', 'JSON', 'Utf8', ['[]', '{"é": [1.50]}']],
  ['integer[]', 'INTEGER[]', 'List<Int32>', ['{}', '{NULL}', '{1,NULL,-2147483648}', `{${range(20).join()}}`]],
  ['boolean[]', 'BOOLEAN[]', 'List<Bool>', ['{}', '{t,NULL,f}']],
  ['text[]', 'VARCHAR[]', 'List<Utf8>', ['{}', '{"",NULL,"NULL","a,b",a,a,a,a,a,a}']],
  ['numeric[]', 'VARCHAR[]', 'List<Utf8>', ['{1.50,NULL,NaN}']],
  ['numeric[](20,2)', 'DECIMAL(20,2)[]', 'List<Decimal[20e+2]>', ['{}', '{-1.5,NULL}']],
  ['timestamp[]', 'TIMESTAMP[]', 'List<Timestamp<MICROSECOND>>', ['{2024-02-29,NULL,infinity}']],
  ['uuid[]', 'UUID[]', 'List<Utf8>', ['{}', '{NULL,f1e2d3c4-b5a6-4788-99aa-0123456789ab}']],
  ['bytea[]', 'BLOB[]', 'List<Binary>', ['{a,NULL,""}']],
];

function declare(written: string, name = written): ResultColumn {
  const [type, ...numbers] = written.split(/[(,)]/).filter(Boolean);
  return { name, type: type as TypeName, modifiers: numbers.length > 0 ? numbers.map(Number) : undefined };
}

function parsed({ type, modifiers }: ResultColumn, texts: readonly (string | null)[]): Column {
  return columnOf(
    type,
    texts.map((text) => (text === null ? null : parseAs(text, { name: type, modifiers }))),
  );
}

const single = (column: ResultColumn, texts: readonly (string | null)[]) =>
  batchOf([parsed(column, texts)], texts.length);
const COLUMNS = CASES.map(([type]) => declare(type));
const textsOf = (columns: readonly ResultColumn[], batches: readonly Batch[]) =>
  batches.flatMap((batch) =>
    rowsOf(
      batch,
      columns.map(({ type }) => type),
    ),
  );

/** Rows of every type. Real values lie under the NULLs, and some exact columns are wide without need. */
const batches = fc.integer({ min: 1, max: 40 }).chain((length) => {
  const array = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: length, maxLength: length });
  const columns = COLUMNS.map((column, position) => {
    const edges = fc.subarray(CASES[position][3], { minLength: 1 }).chain((texts) => array(fc.constantFrom(...texts)));
    const ordinary = /^(integer$|bigint|real|double|numeric$|numeric\((9|1|38,10)|text$)/.test(column.name)
      ? [array(fc.integer({ min: -999_999, max: 999_999 }).map(String))]
      : [];
    const nulls = fc.oneof(fc.constant(null), array(fc.nat(1)), array(fc.constant(1)));
    return fc.tuple(fc.oneof(edges, ...ordinary), nulls, fc.boolean()).map(([texts, flags, wide]): Column => {
      const values = parsed(column, texts);
      return {
        ...(wide && values.form === 'narrow' ? toWide(values) : values),
        nulls: flags && Uint8Array.from(flags),
      };
    });
  });
  return fc.tuple(...columns).map((values) => batchOf(values, length));
});

const SAMPLES = fc.sample(
  fc.tuple(fc.array(batches, { minLength: 1, maxLength: 5 }), fc.constantFrom(1500, 9000, 2 ** 24)),
  { seed: 7, numRuns: 25 },
);

describe.each([
  { format: PARQUET_FILE, read: duckDb, typeAt: 1 },
  { format: ARROW_FILE, read: async (file: Uint8Array) => readArrow(file), typeAt: 2 },
])('$format.extension', ({ format, read, typeAt }) => {
  test.each(CASES)('%s keeps its type and its extremes', async (...row) => {
    const column = declare(row[0]);
    const texts = [null, ...row[3], null];
    // Alone, a value takes the narrowest form that holds it.
    const input = [single(column, texts), ...texts.map((text) => single(column, [text]))];
    for (const partBytes of [1, 2 ** 24]) {
      expect(await read(writeFile(format, [column], input, partBytes).file)).toEqual({
        names: [row[0]],
        types: [row[typeAt]],
        rows: textsOf([column], input),
      });
    }
  });

  test('a file with no parts has the same schema and no rows', async () => {
    expect(await read(writeFile(format, COLUMNS, []).file)).toEqual({
      names: COLUMNS.map(({ name }) => name),
      types: CASES.map((row) => row[typeAt]),
      rows: [],
    });
  });

  test('random tables in several parts read back equal', async () => {
    for (const [input, partBytes] of SAMPLES) {
      expect((await read(writeFile(format, COLUMNS, input, partBytes).file)).rows).toEqual(textsOf(COLUMNS, input));
    }
    expect(SAMPLES.some(([input, partBytes]) => writeFile(format, COLUMNS, input, partBytes).parts.length > 3)).toBe(
      true,
    );
  });

  test('the bytes do not depend on batch ends, column forms or what lies under NULLs', () => {
    for (const [input, partBytes] of SAMPLES) {
      const rebuilt = textsOf(COLUMNS, input).map((row) =>
        batchOf(
          COLUMNS.map(({ type }, at) => columnOf(type, [row[at] === null ? null : TYPES[type].parse(row[at])])),
          1,
        ),
      );
      const [first, second] = [input, rebuilt].map((rows) => writeFile(format, COLUMNS, rows, partBytes).file);
      expect(first.equals(second)).toBe(true);
    }
  });

  test('a decimal takes values of other scales', async () => {
    const input = [['1.5', '-2.25', '3'], ['900719925474099'], ['1.500000']].map((texts) =>
      single(declare('numeric'), texts),
    );
    const { rows } = await read(writeFile(format, [declare('numeric(20,3)')], input).file);
    expect(rows.flat()).toEqual(['1.500', '-2.250', '3.000', '900719925474099.000', '1.500']);
  });

  test.each([1, 2, 255, 257, 5000, 32_768, 32_769])('text with %i distinct values reads back equal', async (count) => {
    const column = declare('text');
    const entries = parsed(column, [null, ...range(0, count).map((entry) => `v${entry}`)]);
    const rows = Int32Array.from(range(0, count * 2 + 11), (row) => row % (count + 1));
    const all = batchOf([gatherColumn(entries, rows)], rows.length);
    const input = range(0, Math.ceil(rows.length / 4096)).map((at) => sliceBatch(all, at * 4096, (at + 1) * 4096));
    const { rows: found } = await read(writeFile(format, [column], input).file);
    expect(JSON.stringify(found)).toBe(JSON.stringify(textsOf([column], input)));
  });

  test.each(['text', 'numeric'])('a part of long %s values ends with the row that fills it', (type) => {
    const input = single(declare(type), new Array(10).fill(nines(1000)));
    expect(writeFile(format, [declare(type)], [input], 2500).parts.map(({ rows }) => rows)).toEqual([3, 3, 3, 1]);
  });

  test.each([
    ['numeric(10,2)', 'NaN', '22003'],
    ['timestamp', '294247-01-10 04:00:54.775807', '22008'],
    ['timestamptz', '294276-12-31', '22008'],
  ])('%s refuses %s, unless it lies under a NULL', async (type, text, sqlstate) => {
    const column = declare(type, 'x');
    const values = parsed(column, [text]);
    expect(() => writeFile(format, [column], [batchOf([values], 1)])).toThrow(
      expect.objectContaining({
        message: expect.stringContaining('column "x"'),
        details: expect.objectContaining({ sqlstate }),
      }),
    );
    const hidden = batchOf([{ ...values, nulls: Uint8Array.of(1) }], 1);
    expect((await read(writeFile(format, [column], [hidden]).file)).rows).toEqual([[null]]);
  });

  test('a result with no columns is refused', () => {
    expect(() => format.header([])).toThrow(/no columns/);
    expect(() => format.createPart([], 1000)).toThrow(/no columns/);
  });
});

describe('Parquet metadata', () => {
  const arrayBuffer = (file: Buffer) => new Uint8Array(file).buffer;

  test('each row group has the true bounds and NULL count of its integers', async () => {
    for (const type of ['integer', 'bigint', 'numeric(9,2)', 'numeric(18,4)']) {
      const column = declare(type, 'x');
      const texts = [null, ...CASES.find(([name]) => name === type)![3], null];
      const { file, parts } = writeFile(PARQUET_FILE, [column], [single(column, texts)], 20);
      const stated = await duckDb(
        file,
        'SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata(file)',
      );
      let end = 0;
      for (const [at, { rows }] of parts.entries()) {
        const part = `(FROM file LIMIT ${rows} OFFSET ${(end += rows) - rows})`;
        const found = await duckDb(file, `SELECT min(x)::text, max(x)::text, count(*) - count(x) FROM ${part}`);
        expect(stated.rows[at]).toEqual(found.rows[0]);
      }
    }
  });

  test('repeated text gets a dictionary and distinct text none, and a second reader agrees', async () => {
    const columns = [declare('text', 'few'), declare('text', 'many')];
    const rows = range(0, 100).map((row) => ({ few: row % 7 ? `k${row % 3}` : null, many: `v${row}` }));
    const input = batchOf(
      columns.map((column) =>
        parsed(
          column,
          rows.map((row) => row[column.name]),
        ),
      ),
      rows.length,
    );
    const file = arrayBuffer(writeFile(PARQUET_FILE, columns, [input]).file);
    const chunks = parquetMetadata(file).row_groups[0].columns;
    expect(chunks.map((chunk) => chunk.meta_data!.encodings.includes('RLE_DICTIONARY'))).toEqual([true, false]);
    expect(await parquetReadObjects({ file })).toEqual(rows);
  });
});
