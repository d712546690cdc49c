import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { PendingChanges } from '../../src/tables/pending-changes.js';
import { runStatements } from '../../src/tables/statements.js';
import { batchOf } from '../../src/vector/batch.js';
import { columnOf } from '../../src/vector/column.js';
import { range } from '../support/client.js';
import { Engine } from '../support/engine.js';
import { change, contents } from './changing.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

const integers = (...columns: number[][]) =>
  batchOf(
    columns.map((values) => columnOf('integer', values)),
    columns[0].length,
  );

function apply(collect: (pending: PendingChanges) => Promise<unknown>) {
  const writer = engine.writer(1000);
  return writer.committer.write(async (draft) => {
    const pending = new PendingChanges(writer, draft, draft.table('t')!);
    await collect(pending);
    return { rows: await pending.apply() };
  });
}

/** So many even keys, in an order that makes all segments overlap. */
const scattered = (rows: number) => `CREATE TABLE t (id int PRIMARY KEY, a int, b int);
  INSERT INTO t SELECT g * 7919 % ${rows} * 2, 1, 1 FROM generate_series(1, ${rows}) g`;

test('keys that ascend are checked without reading a segment', async () => {
  await engine.load('CREATE TABLE t (a int, b int, PRIMARY KEY (a, b)); INSERT INTO t VALUES (0, 0)');
  const writer = engine.writer(1000);
  const get = vi.spyOn(writer.runtime.blobs, 'get');
  await change(writer, 'INSERT INTO t SELECT g / 7, g % 7 FROM generate_series(1, 5000) g');
  expect(get.mock.calls.filter(([key]) => key.startsWith('segments/'))).toEqual([]);
  get.mockRestore();
  await expect(runStatements(writer, 'INSERT INTO t VALUES (300, 2)', [])).rejects.toThrow(
    'unique constraint "t_pkey": key (a, b)=(300, 2) already exists',
  );
});

test('one old key is found among many scattered new ones, unless its row is deleted', async () => {
  await engine.load(scattered(10_000), 1000);
  const insert = 'INSERT INTO t SELECT g * 7919 % 10000 * 2 + 1 FROM generate_series(1, 10000) g UNION ALL SELECT 468';
  await expect(runStatements(engine.writer(1000), insert, [])).rejects.toThrow('(id)=(468)');
  expect(await change(engine.writer(1000), `DELETE FROM t WHERE id = 468; ${insert}`)).toEqual({ count: 10_001 });
});

test('a statement that fails while later segments are being written leaves no file', async () => {
  await engine.load('CREATE TABLE t (id int PRIMARY KEY)');
  const writer = engine.writer(2000);
  const count = async () => (await writer.runtime.blobs.list('segments')).length;
  const before = await count();
  const answer = await change(writer, 'INSERT INTO t SELECT nullif(g, 2500) FROM generate_series(1, 9000) g');
  expect([answer.sqlstate, await count()]).toEqual(['23502', before]);
});

test('keys are checked when the statement ends, so they can be shifted', async () => {
  await engine.load(scattered(10));
  expect(await change(engine.writer(), 'UPDATE t SET id = id + 2')).toEqual({ count: 10 });
});

test.each([
  [10, undefined, '2'],
  [10, [0, 1], '1'],
  [10_000, [0, 1], '1'],
])('an upsert among %i rows that gives the columns %j replaces them', async (rows, given, b) => {
  await engine.load(scattered(rows), 1000);
  const ids = range(0, rows).map((at) => (at * 7919) % rows);
  const twos = ids.map(() => 2);
  await apply((pending) => (pending.upsert(given), pending.insert(integers(ids, twos, twos))));
  const half = String(rows / 2);
  const found = await contents(engine, `SELECT id % 2, id < ${rows}, a, b, count(*) FROM t GROUP BY 1, 2, 3, 4`);
  expect(found.rows).toEqual([
    ['0', 'false', '1', '1', half],
    ['0', 'true', '2', b, half],
    ['1', 'true', '2', '2', half],
  ]);
});

test('an upsert may not repeat a key, and rows can be deleted by their keys', async () => {
  await engine.load(scattered(4));
  const twice = apply((pending) => (pending.upsert(), pending.insert(integers([5, 5], [1, 2], [1, 2]))));
  await expect(twice).rejects.toThrow('(id)=(5) more than once');
  await apply(async (pending) => expect(await pending.deleteKeys(integers([6, 1, 0, 6]))).toBe(2));
  expect((await contents(engine, 'SELECT id FROM t')).rows).toEqual([['2'], ['4']]);
});
