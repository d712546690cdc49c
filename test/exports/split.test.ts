import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readArrow, useDuckDb } from '../formats/readers.js';
import { TINY_BUDGETS } from '../support/engine.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { useInstances } from '../support/services.js';
import {
  addWorker,
  create,
  download,
  ending,
  finished,
  finishedFiles,
  IDLE,
  removeAll,
  runFiles,
  stepperFor,
  streamed,
} from './exporting.js';

const duckDb = await useDuckDb();

const ROWS = 'SELECT id, nullif(k % 3, 1) AS g, k FROM nums';

async function split(dogear, sql, options) {
  return finishedFiles(dogear, (await create(dogear, sql, options)).id);
}

/** DuckDB's rows of a directory with the files. */
async function readBack(files, options) {
  const folder = scratchFolder();
  onTestFinished(() => removeFolder(folder));
  for (const { name, file } of files) {
    mkdirSync(path.dirname(path.join(folder, name)));
    writeFileSync(path.join(folder, name), file);
  }
  const instance = await DuckDBInstance.create();
  const sql = `SELECT id, v FROM read_parquet('${folder}/*/*.parquet'${options}) ORDER BY id`;
  return (await (await instance.connect()).runAndReadAll(sql).finally(() => instance.closeSync())).getRows();
}

describe('an export by value', () => {
  const dogear = useInstances('LMDB', {
    budgets: {
      ...TINY_BUDGETS,
      batchRows: 50,
      taskRows: 600,
      taskBytes: 2048,
      taskWork: 1000,
      blockBytes: 512,
      chunkBytes: 4096,
      fanIn: 8,
    },
  });

  test.each([
    ['ndjson', 'none', 'ORDER BY k DESC, id'],
    ['csv', 'gzip', ''],
    ['csv-raw', 'none', 'ORDER BY k, id LIMIT 300'],
    ['parquet', 'none', 'ORDER BY id DESC'],
    ['arrow', 'gzip', 'ORDER BY g DESC, k, id'],
  ])('has a whole file for each value: %s, %s, %s', async (format, compression, order) => {
    const files = await split(dogear, `${ROWS} ${order}`, { format, compression, partition_by: 'g' });
    const extension = `${format.replace('-raw', '')}${compression === 'gzip' ? '.gz' : ''}`;
    expect(files.map(({ name, value }) => [name, value])).toEqual([
      [`g=0/data.${extension}`, '0'],
      [`g=2/data.${extension}`, '2'],
      [`g=__HIVE_DEFAULT_PARTITION__/data.${extension}`, null],
    ]);
    for (const { value, file, rows } of files) {
      const sql = `SELECT * FROM (${ROWS} ${order}) r WHERE g IS NOT DISTINCT FROM ${value}`;
      const plain = compression === 'gzip' ? gunzipSync(file) : file;
      const expected = (await dogear.rows(sql)).map((row) => row.map((cell) => (cell === null ? null : String(cell))));
      expect(rows).toBe(expected.length);
      if (format === 'parquet') expect((await duckDb(plain)).rows).toEqual(expected);
      else if (format === 'arrow') expect(readArrow(plain).rows).toEqual(expected);
      else expect(String(plain)).toBe(await streamed(dogear, sql, { format }));
    }
  });

  const ofTexts = (texts) => {
    const sql = 'SELECT id::integer - 1 AS id, v FROM unnest($1::text[]) WITH ORDINALITY u (v, id)';
    return split(dogear, sql, { params: [texts], format: 'parquet', partition_by: 'v' });
  };

  test('has safe names, which DuckDB reads back as the values', async () => {
    const texts = [
      'a',
      'A',
      'Ab',
      'aB',
      '',
      null,
      'NULL',
      'null',
      '__HIVE_DEFAULT_PARTITION__',
      '..',
      '../x',
      '/',
      'a\\b',
    ];
    texts.push('a=b', '%41', 'é', 'e\u0301', '😀', 'x\ny', ' ', 'a+b', '*', 'con.', '00501');
    const files = await ofTexts(texts);
    for (const { name } of files) expect(name).toMatch(/^v=[\w%.-]*(?<!\.)\/data\.parquet$/);
    expect(new Set(files.map(({ name }) => name.toLowerCase())).size).toBe(texts.length);
    expect(await readBack(files, ', hive_partitioning = true')).toEqual([...texts.entries()]);
  });

  test('never passes a shortened value off as the value', async () => {
    const texts = ['short', `${'é'.repeat(1000)}a`, `${'é'.repeat(1000)}b`];
    const files = await ofTexts(texts);
    expect(files.map(({ value }) => value)).toEqual(texts);
    expect(await readBack(files, '')).toEqual([...texts.entries()]);
  });

  test('keeps apart numbers that are equal and look different', async () => {
    const files = await split(dogear, 'VALUES (10), (1.00), (1.0), (2), (1.00)', { partition_by: 'column1' });
    expect(files.map(({ value, rows }) => [value, rows])).toEqual([
      ['1.0', 1],
      ['1.00', 2],
      ['2', 1],
      ['10', 1],
    ]);
  });

  test('has no files if there are no rows', async () => {
    expect(await split(dogear, `${ROWS} WHERE id < 0`, { partition_by: 'g', compression: 'gzip' })).toEqual([]);
  });

  test('sends ranges of its files, and no single file', async () => {
    const { id } = await create(dogear, ROWS, { partition_by: 'g', format: 'csv' });
    const [, { file }] = await finishedFiles(dogear, id);
    const { body } = await download(dogear, id, 'files/1').set('Range', 'bytes=3-2000').expect(206);
    expect(body).toEqual(file.subarray(3, 2001));
    await download(dogear, id, 'files/3').expect(404);
    expect((await download(dogear, id).expect(400)).body.detail).toContain('manifest');
  });

  test.each([
    [ROWS, { partition_by: 'G' }, 'has no column "G"'],
    [ROWS, { partitions_of: 'nums' }, 'is not partitioned'],
    [ROWS, { partition_by: 'g', partitions_of: 'nums' }, 'not both'],
    ['SELECT FROM nums', { format: 'parquet' }, 'Parquet'],
  ])('is refused at once: %s %j', async (sql, options, detail) => {
    expect(
      (
        await dogear
          .post('/v1/exports')
          .send({ sql, ...options })
          .expect(400)
      ).body.detail,
    ).toContain(detail);
  });
});

const PARTITIONED = `
  CREATE TABLE parts (id integer, k integer) PARTITION BY RANGE (k) WITH (partition_interval = 25);
  INSERT INTO parts SELECT * FROM nums`;

describe('an export by partition', () => {
  const dogear = useInstances('LMDB');
  beforeAll(() => dogear.write(PARTITIONED).expect(200));

  test.each([
    ['SELECT id FROM parts p WHERE $k', ''],
    ['SELECT id, id AS partition FROM parts p WHERE $k AND id IN (SELECT id * 2 FROM parts)', 'ORDER BY id DESC'],
    ['WITH p AS (SELECT * FROM parts) SELECT n.id FROM nums n JOIN p ON n.k = p.id WHERE $k', 'ORDER BY 1'],
  ])('has the rows that came from each: %s', async (sql, order) => {
    const where = (predicate) => `${sql.replace('$k', predicate)} ${order}`;
    const files = await split(dogear, where('p.k >= 25'), { partitions_of: 'parts' });
    expect(files).toHaveLength(3);
    for (const [at, { name, partition, file }] of files.entries()) {
      expect(name).toBe(`partition${sql.includes('AS partition') ? '_' : ''}=${partition}/data.ndjson`);
      expect(await dogear.rows(`SELECT min(k) FROM ${partition}`)).toEqual([[25 * (at + 1)]]);
      expect(String(file)).toBe(await streamed(dogear, where(`p.k / 25 = ${at + 1}`)));
    }
  });

  test('has a file for the rows that an outer join adds', async () => {
    const sql = 'SELECT n.id FROM nums n LEFT JOIN parts p ON p.id = n.id AND p.k < 10';
    expect(await split(dogear, sql, { partitions_of: 'parts' })).toMatchObject([
      { rows: 100 },
      { partition: null, rows: 900 },
    ]);
  });

  test.each(['SELECT DISTINCT k FROM parts', 'SELECT a.id FROM parts a JOIN parts b USING (k)', 'SELECT * FROM nums'])(
    'is refused for %s',
    async (sql) => {
      const { body } = await dogear.post('/v1/exports').send({ sql, partitions_of: 'parts' }).expect(400);
      expect(body.sqlstate).toBe('0A000');
    },
  );
});

describe('with steps done by hand', () => {
  const dogear = useInstances('LMDB', { ...IDLE, budgets: { ...IDLE.budgets, taskWork: 2048 } });
  beforeAll(() => dogear.write(PARTITIONED).expect(200));
  afterEach(() => removeAll(dogear));

  test('racing workers and lost spills leave the same files', async () => {
    const start = () => create(dogear, `${ROWS} ORDER BY k`, { partition_by: 'g', format: 'parquet' });
    const { id } = await start();
    const [one, other] = dogear.instances.map((instance) => stepperFor(instance, id));
    await one.prepare();
    await Promise.all([one.step(0), other.step(0)]);
    for (const file of runFiles(dogear, 'spills')) rmSync(file);
    await addWorker(dogear);
    const contents = async (id) => (await finishedFiles(dogear, id)).map(({ name, file }) => ({ name, file }));
    const disturbed = await contents(id);
    await addWorker(dogear);
    expect(disturbed).toEqual(await contents((await start()).id));
  });

  test('a section that is part-way through a partition writes its lost spills again', async () => {
    const sql = 'SELECT a.id, b.id FROM parts a JOIN parts b USING (k)';
    const { id } = await create(dogear, sql);
    const { prepare, step } = stepperFor(dogear.instances[0], id);
    await prepare();
    await step(0);
    expect(runFiles(dogear, 'spills')).not.toEqual([]);
    for (const file of runFiles(dogear, 'spills')) rmSync(file);
    await addWorker(dogear);
    expect(String((await finished(dogear, id)).file)).toBe(await streamed(dogear, sql));
  });

  test.each(['a.id', 'count(a.id)'])('what partitions spill for %s counts toward --max-spill', async (value) => {
    await addWorker(dogear, { maxSpillBytes: 5000 });
    const { id } = await create(dogear, `SELECT ${value} FROM parts a JOIN parts b USING (k)`);
    expect((await ending(dogear, id)).error?.detail).toContain('spilled more than');
  });

  test.each([
    ['SELECT g AS v FROM generate_series(0, 10000) g', 'at most 10000 files'],
    ["SELECT repeat('x', 4097) AS v", 'at most 4096 bytes'],
  ])('fails beyond a limit: %s', async (sql, detail) => {
    await addWorker(dogear);
    const { error } = await ending(dogear, (await create(dogear, sql, { partition_by: 'v' })).id);
    expect(error).toMatchObject({ code: 'limit_exceeded', detail: expect.stringContaining(detail) });
  });
});
