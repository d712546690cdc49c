import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createClient, nextPath, range, rowsOf } from '../support/client.js';
import { filesIn, NUMS, startInstance, useInstances } from '../support/services.js';

const dogear = useInstances('LMDB');
const explain = async (sql) => (await dogear.rows(`EXPLAIN (COSTS OFF) ${sql}`)).flat();

beforeAll(() =>
  dogear
    .write(
      `CREATE TABLE t (id int PRIMARY KEY, k int, code char(3), span interval);
       INSERT INTO t SELECT id, k, k, k * interval '1 day' FROM nums;
       CREATE INDEX by_k ON t (k, id DESC); CREATE INDEX ON t (code, span)`,
    )
    .expect(200),
);

test('EXPLAIN shows the index, its conditions and the direction', async () => {
  expect(await explain('SELECT id FROM t WHERE k IN (3, 4) AND id > 5 AND id <= 90 ORDER BY k DESC, id')).toEqual([
    'IndexScan on t using by_k',
    '  Scan Direction: Backward',
    '  Index Cond: k IN (3, 4) AND id > 5 AND id <= 90',
  ]);
  expect(await explain('SELECT b.k FROM t a LEFT JOIN t b ON b.id = a.k WHERE a.id = 5')).toEqual([
    'IndexJoin (left) on t b using t_pkey',
    '  Index Cond: b.id = a.k',
    '  Join Filter: (b.id = a.k)',
    '  ->  Scan on t a using t_pkey',
    '        Index Cond: a.id = 5',
  ]);
});

test.each([
  ['an index join', 'SELECT a.id, b.id FROM nums a JOIN c b USING (k) WHERE a.id < 3', 'IndexJoin'],
  ['an index scan', 'SELECT id FROM c WHERE k < 3 ORDER BY k', 'IndexScan'],
])('cursors outlive the creation and the drop of the index for %s', async (_, sql, operator) => {
  await dogear.write('DROP TABLE IF EXISTS c; CREATE TABLE c AS SELECT * FROM nums').expect(200);
  const open = async () => ({
    expected: await dogear.rows(sql),
    first: await dogear.query(sql, { limit: 4, shape: 'arrays' }).expect(200),
    plan: (await explain(sql)).join('\n'),
  });
  const without = await open();
  await dogear.write('CREATE INDEX c_k ON c (k); INSERT INTO c SELECT id + 1000, k FROM nums').expect(200);
  const withIndex = await open();
  const second = await dogear.get(nextPath(without.first));
  await dogear.write('DROP INDEX c_k; DELETE FROM c WHERE id % 2 = 0').expect(200);
  expect(without.plan).not.toContain(operator);
  expect(withIndex.plan).toContain(operator);
  expect(rowsOf([without.first, ...(await dogear.follow(second))])).toEqual(without.expected);
  expect(rowsOf(await dogear.follow(withIndex.first))).toEqual(withIndex.expected);
});

describe('a lookup that is sent again', () => {
  // One process, so that it has seen the text before.
  const one = createClient(() => dogear.instances.slice(0, 1));
  const ids = async (sql, ...params) => (await one.rows(sql, { params })).flat();
  const idsWith = (k) => NUMS.filter((row) => row[1] === k).map(([id]) => id);

  test('goes by its own parameters', async () => {
    const byKey = 'SELECT k FROM t WHERE id = $1';
    for (const id of [5, '6', 999]) expect(await ids(byKey, id)).toEqual([NUMS[id][1]]);
    expect(await ids(byKey, null)).toEqual([]);
    expect((await one.query(byKey, { params: ['x'] })).body).toMatchObject({ sqlstate: '22P02' });
    expect((await one.query(byKey, { params: [1, 2] })).body).toMatchObject({ sqlstate: '08P01' });
    for (const k of range(7, 10)) {
      expect(await ids('SELECT id FROM t WHERE $2 = code AND span = $1', `${k * 24} hours`, `${k} `)).toEqual(
        idsWith(k),
      );
      expect(await ids('SELECT id FROM t WHERE k = $1 ORDER BY id LIMIT 2', k)).toEqual(idsWith(k).slice(0, 2));
    }
  });

  test.each([
    ['SELECT id + $1 FROM t WHERE id = $1', [2], [4]],
    ['SELECT id FROM t WHERE id = $1 AND $1 < 2', [1], []],
    ['SELECT id FROM t WHERE id = 1 AND id = $1', [1], []],
    ['SELECT id FROM t WHERE id = $1 GROUP BY id HAVING id = 1', [1], []],
    ['SELECT id FROM t WHERE id = 1 AND k = $1 + 36', [1], []],
    ['SELECT (SELECT k FROM t WHERE id = 1) FROM t WHERE id = $1', [37], [37]],
  ])('is planned again if it is %s', async (sql, forOne, forTwo) => {
    expect([await ids(sql, 1), await ids(sql, 2)]).toEqual([forOne, forTwo]);
  });

  test('draws new random numbers, and sees later writes', async () => {
    const draw = () => ids('SELECT random() FROM t WHERE id = $1', 1);
    expect(await draw()).not.toEqual(await draw());
    await dogear.write('CREATE TABLE w (id int PRIMARY KEY); INSERT INTO w VALUES (1)').expect(200);
    expect(await ids('SELECT * FROM w WHERE id = $1', 1)).toEqual([1]);
    await dogear.write('ALTER TABLE w ADD more int DEFAULT 7').expect(200);
    expect(await ids('SELECT * FROM w WHERE id = $1', 1)).toEqual([1, 7]);
  });
});

test('only keys that are out of order get a file, and a damaged one is an error', async () => {
  const keyFiles = () => filesIn(dogear.data, 'segments').filter((file) => file.endsWith('.keys'));
  const before = keyFiles();
  await dogear.write('CREATE TABLE d AS SELECT * FROM nums; ALTER TABLE d ADD PRIMARY KEY (id)').expect(200);
  expect(keyFiles()).toEqual(before);
  await dogear.write('CREATE INDEX ON d (k)').expect(200);
  const [file] = keyFiles().filter((each) => !before.includes(each));
  writeFileSync(file, readFileSync(file).fill(7, 100, 101));
  const cold = await startInstance(dogear.options);
  const { body } = await createClient(() => [cold]).query('SELECT id FROM d WHERE k = 5');
  await cold.stop();
  expect(body).toMatchObject({ code: 'data_damaged' });
});
