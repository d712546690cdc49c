import { readFileSync } from 'node:fs';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { compress } from 'lz4js';
import { beforeAll, describe, expect, it } from 'vitest';
import { create, finished } from '../exports/exporting.js';
import { range } from '../support/client.js';
import { useInstances } from '../support/services.js';
import { useParquetWriter, useUploads } from './uploads.js';

const dogear = useInstances('LMDB');
const { upload, contents, loaded } = useUploads(dogear);
const parquetOf = await useParquetWriter();

describe('an export', () => {
  const TABLES = ['ints', 'decimals', 'floats', 'words', 'times', 'truths', 'others'];

  beforeAll(async () => {
    await dogear.write(readFileSync(new URL('../sql/tables.sql', import.meta.url), 'utf8')).expect(200);
    // Neither a 64-bit timestamp nor a decimal of the columnar formats holds these.
    await dogear.write("DELETE FROM times WHERE id = 7; UPDATE decimals SET m = NULL WHERE m = 'NaN'").expect(200);
    await dogear
      .write(
        `DROP TABLE IF EXISTS others;
         CREATE TABLE others (t time(3), i interval, u uuid, b bytea, j json, jb jsonb, c char(3), big numeric(38,20),
           huge numeric(60,2), coarse numeric(3,-2), tags varchar(4)[], days date[], docs jsonb[], ns numeric[]);
         INSERT INTO others VALUES ('24:00', '1 mon -2 days 3.000001 s', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff',
           '{"a":1,"a":2}', '{"n": 1.50}', 'a', -1.00000000000000000001, 1e50, 1200, '{"a b",NULL,""}', '{infinity}',
           '{"{}","1"}', '{1.50,NaN}'), (NULL, NULL, NULL, '', '"x"', '[]', '', 0, 0, 0, '{}', NULL, '{NULL}', '{}')`,
      )
      .expect(200);
  });

  it.each([
    ['parquet', 'none'],
    ['arrow', 'gzip'],
    ['ndjson', 'gzip'],
    ['csv-raw', 'none'],
  ])('as %s loads back equal', async (format, compression) => {
    for (const table of TABLES) {
      const { file } = await finished(dogear, (await create(dogear, `TABLE ${table}`, { format, compression })).id);
      const copy = `${table}_${format.slice(0, 3)}`;
      if (format !== 'parquet' && format !== 'arrow') await dogear.write(`CREATE TABLE ${copy} (LIKE ${table})`);
      const { status, text } = await upload(copy, 'csv', file, { format });
      expect(status, text).toBe(200);
      expect(await contents(copy)).toEqual(await contents(table));
    }
  });
});

describe('Parquet', () => {
  it('gives each type the SQL type that holds it', async () => {
    const values = [
      ['(-128)::tinyint', 'smallint', '-128'],
      ['65535::usmallint', 'integer', '65535'],
      ['4294967295::uinteger', 'bigint', '4294967295'],
      ['18446744073709551615::ubigint', 'numeric(20,0)', '18446744073709551615'],
      ['(-12345678901234567890.10)::decimal(30,2)', 'numeric(30,2)', '-12345678901234567890.10'],
      ['(-0.01)::decimal(30,2)', 'numeric(30,2)', '-0.01'],
      ["'1969-12-31 23:59:59.999999'::timestamp_ns", 'timestamp', '1969-12-31 23:59:59.999999'],
      ["'9999-01-01 00:00:00.001'::timestamp_ms", 'timestamp', '9999-01-01 00:00:00.001'],
      ["interval '14 months 3 days 1.5 seconds'", 'interval', '1 year 2 mons 3 days 00:00:01.5'],
      ["'b'::enum('a', 'b')", 'text', 'b'],
      ['[1.5, NULL]', 'numeric(2,1)[]', '{1.5,NULL}'],
      ['[[1], [], NULL]', 'jsonb', '[[1], [], null]'],
      [
        "{'__proto__': 9007199254740993, 'l': [{'x': NULL::int}]}",
        'jsonb',
        '{"l": [{"x": null}], "__proto__": 9007199254740993}',
      ],
      ["MAP {2: ['a'], 1: NULL}", 'jsonb', '{"1": null, "2": ["a"]}'],
    ];
    const select = values.map(([value], at) => `CASE WHEN range = 1 THEN ${value} END AS c${at}`);
    expect(await loaded('parquet', await parquetOf(`SELECT ${select} FROM range(2)`))).toEqual({
      columns: values.map(([, type], at) => `c${at} ${type}`).join(', '),
      rows: [values.map(() => null), values.map(([, , text]) => text)],
    });
  });

  it.each(['snappy', 'gzip', 'zstd', 'brotli', 'lz4_raw', "uncompressed, PARQUET_VERSION 'v2'"])(
    'reads %s',
    async (codec) => {
      const sql =
        "SELECT range AS id, 'v' || nullif(range % 7, 0) AS v, range(range % 3) AS l, range / 4 AS f FROM range(2500)";
      const { rows } = await loaded('parquet', await parquetOf(sql, `, ROW_GROUP_SIZE 2048, COMPRESSION ${codec}`));
      expect(rows).toEqual(
        range(0, 2500).map((id) => [`${id}`, id % 7 ? `v${id % 7}` : null, `{${range(0, id % 3)}}`, `${id / 4}`]),
      );
    },
  );

  it('cuts off nanoseconds only when told to', async () => {
    const file = await parquetOf("SELECT unnest([[], ['1969-12-31 23:59:59.9999999'::timestamp_ns]]) AS at");
    expect((await upload('t', 'parquet', file).expect(400)).body.detail).toMatch(
      /^row 2, column 1: .*nanoseconds=truncate/,
    );
    expect((await loaded('parquet', file, { nanoseconds: 'truncate' })).rows[1]).toEqual([
      '{"1969-12-31 23:59:59.999999"}',
    ]);
  });

  it('converts to the types of an existing table, and rounds no whole number', async () => {
    await dogear.write('CREATE TABLE target (n integer, name text, doc jsonb)');
    await upload('target', 'parquet', await parquetOf("SELECT 3.00 AS n, 'ab'::blob AS name, [1] AS doc")).expect(200);
    expect(await dogear.rows('TABLE target')).toEqual([[3, 'ab', [1]]]);
    const { body } = await upload('target', 'parquet', await parquetOf('SELECT unnest([1, 2.5]) AS n')).expect(400);
    expect(body).toMatchObject({ sqlstate: '22P02', detail: expect.stringContaining('row 2') });
  });
});

describe('Arrow', () => {
  const streamOf = (table, options = {}) => Buffer.from(flechette.tableToIPC(table, { format: 'stream', ...options }));

  it.each(['file', 'stream'])("reads Apache's %s, with dictionaries and nested values", async (format) => {
    const part = arrow.tableFromArrays({ n: Uint32Array.of(4294967295, 0), word: ['é', null] });
    const list = new arrow.List(new arrow.Field('item', new arrow.Float64()));
    const nested = new arrow.Table({
      s: arrow.vectorFromArray([{ a: [1.5] }, null], new arrow.Struct([new arrow.Field('a', list)])),
    });
    const table = part.assign(nested);
    const rows = [
      ['4294967295', 'é', '{"a": [1.5]}'],
      ['0', null, null],
    ];
    expect(await loaded('arrow', Buffer.from(arrow.tableToIPC(table.concat(table), format)))).toEqual({
      columns: 'n bigint, word text, s jsonb',
      rows: [...rows, ...rows],
    });
  });

  it('reads a compressed body', async () => {
    const codec = flechette.CompressionType.LZ4_FRAME;
    flechette.setCompressionCodec(codec, { encode: (bytes) => compress(bytes), decode: (bytes) => bytes });
    const words = range(0, 1000).map((id) => `word ${id % 3}`);
    const table = flechette.tableFromArrays({ words }, { types: { words: flechette.utf8() } });
    expect((await loaded('arrow', streamOf(table, { codec }))).rows.flat()).toEqual(words);
  });

  it('refuses a stream that is cut between batches, and text that SQL cannot hold', async () => {
    const table = flechette.tableFromArrays({ w: ['a', 'b\0'] }, { types: { w: flechette.utf8() } });
    expect((await upload('t', 'arrow', streamOf(table).subarray(0, -8))).body.detail).toContain('no end marker');
    expect((await upload('t', 'arrow', streamOf(table))).body.detail).toMatch(/^row 2, column 1: .*NUL/);
  });
});

it.each(['parquet', 'arrow'])('answers a damaged %s file with an error of the caller, or with rows', async (format) => {
  const sql = "SELECT id, 'v' || k AS v, ARRAY[k, NULL] AS l, id * 1.5 AS n FROM nums WHERE id < 20";
  const { file } = await finished(dogear, (await create(dogear, sql, { format })).id);
  const step = Number(process.env.STEP ?? 61);
  for (let at = 0; at < file.length; at += step) {
    await upload('t', format, file.subarray(0, at)).expect(400);
    const changed = Buffer.from(file.map((byte, place) => (place === at ? byte ^ 0x7f : byte)));
    const { status, text } = await upload(`changed_${format}_${at}`, format, changed);
    expect([200, 400, 413], text).toContain(status);
  }
});
