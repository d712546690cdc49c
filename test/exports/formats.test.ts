import { gunzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { readArrow, useDuckDb } from '../formats/readers.js';
import { TINY_BUDGETS } from '../support/engine.js';
import { describeOnBothStores, NUMS, useInstances } from '../support/services.js';
import { exported, streamed } from './exporting.js';

const duckDb = await useDuckDb();

const QUERIES = {
  scan: 'SELECT * FROM nums',
  filter: "SELECT id, 'n°' || k AS label, nullif(k, 3) AS k, id * 1.25 AS id FROM nums WHERE id < 50 OR id > 920",
  join: 'SELECT a.id AS x, b.id AS y FROM nums a FULL JOIN (SELECT * FROM nums WHERE id < 70) b ON a.id = b.k * 20',
  sort: 'SELECT * FROM nums ORDER BY k DESC',
  aggregate: 'SELECT k, count(*), sum(id) FROM nums GROUP BY k',
  limit: 'SELECT * FROM nums LIMIT 400 OFFSET 250',
  'backward scan': 'SELECT * FROM nums ORDER BY id DESC',
  'merged groups': 'SELECT a.id, sum(b.k) FROM nums a JOIN nums b USING (id) GROUP BY a.id ORDER BY a.id',
  'top rows': 'SELECT * FROM nums ORDER BY k, id DESC LIMIT 333 OFFSET 5',
  'no table': 'SELECT 1 AS one',
  'no rows': 'SELECT * FROM nums WHERE id + k < 0 ORDER BY k',
  'LIMIT 0': 'SELECT * FROM nums LIMIT 0',
  'an empty table': 'SELECT * FROM nothing',
};

async function expectSameAsQuery(dogear, sql, format, compression = 'none') {
  const { file, rows, parts, columns } = await exported(dogear, sql, { format, compression });
  const plain = compression === 'gzip' ? gunzipSync(file) : file;
  const expected = await dogear.rows(sql);
  expect(rows).toBe(expected.length);
  if (format === 'parquet' || format === 'arrow') {
    const contents = format === 'arrow' ? readArrow(plain) : await duckDb(plain);
    expect(contents.names).toEqual(columns.map(({ name }) => name));
    expect(contents.rows).toEqual(expected.map((row) => row.map((value) => (value === null ? null : String(value)))));
  } else {
    expect(String(plain)).toBe(await streamed(dogear, sql, { format }));
  }
  return parts;
}

describeOnBothStores('an export', (dogear) => {
  beforeAll(() => dogear.write('CREATE TABLE nothing (id integer)').expect(200));

  test.each(Object.entries(QUERIES))('equals its query in every format: %s', async (_, sql) => {
    const formats = ['ndjson', 'csv', 'csv-raw', 'parquet', 'arrow'];
    await Promise.all(formats.map((format) => expectSameAsQuery(dogear, sql, format)));
  });

  test.each(['ndjson', 'csv', 'parquet', 'arrow'])('is one gzip file in %s, with rows or none', async (format) => {
    await Promise.all([QUERIES.sort, QUERIES['no rows']].map((sql) => expectSameAsQuery(dogear, sql, format, 'gzip')));
  });

  test('takes parameters with all their digits', async () => {
    const params = '[9007199254740993, 12345678901234567890.10]';
    const { file } = await exported(dogear, 'SELECT $1::bigint AS a, $2::numeric AS b', { params });
    expect(String(file)).toBe('{"a":"9007199254740993","b":"12345678901234567890.10"}\n');
  });
});

describe('with tiny budgets, on threads', () => {
  const budgets = { ...TINY_BUDGETS, batchRows: 16, taskRows: 256, taskBytes: 1024, taskWork: 128, chunkBytes: 4096 };
  const dogear = useInstances('LMDB', { threads: 1, budgets: { ...budgets, tableBytes: 1024, fanIn: 4 } });

  test.each(['scan', 'filter', 'join', 'sort', 'aggregate', 'limit', 'top rows'])('%s', async (name) => {
    await Promise.all(['ndjson', 'parquet', 'arrow'].map((format) => expectSameAsQuery(dogear, QUERIES[name], format)));
  });

  test('a section has several steps', async () => {
    const parts = await expectSameAsQuery(dogear, 'SELECT * FROM nums LIMIT 300', 'ndjson');
    expect(parts.length).toBeGreaterThan(3);
  });

  test('random() does not start again in each part, and now() stands still', async () => {
    const { file, parts } = await exported(dogear, 'SELECT id, random() AS r, now() AS t FROM nums');
    const rows = JSON.parse(`[${String(file).trim().replaceAll('\n', ',')}]`);
    expect(parts.length).toBeGreaterThan(3);
    expect(rows.map(({ id }) => id)).toEqual(NUMS.map(([id]) => id));
    expect(new Set(rows.map(({ r }) => r)).size).toBe(NUMS.length);
    expect(new Set(rows.map(({ t }) => t)).size).toBe(1);
  });
});
