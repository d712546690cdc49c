import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FIRST_ROW_SLOT } from '../../src/cursors/state-store.js';
import { decodeToken } from '../../src/cursors/token.js';
import { nextPath, range, rowsOf } from '../support/client.js';
import { useFleet } from '../support/fleet.js';
import { hasProgram } from '../support/programs.js';
import { filesIn, startInstance } from '../support/services.js';

// Faults seen in other paging systems. Each fetch goes to a process that did not serve the one before.

describe.skipIf(!hasProgram('redis-server'))('across processes', () => {
  const dogear = useFleet('Redis', ['--memory', '32MB']);
  let redis;

  beforeAll(async () => {
    redis = new Redis(dogear.redis.url);
    await dogear.load('big', `id\n${range(0, 100_000).join('\n')}`).expect(200);
    return () => redis.disconnect();
  });

  const create = (table, values) =>
    dogear.write(`CREATE TABLE ${table}; INSERT INTO ${table.split(' ')[0]} VALUES ${values}`).expect(200);
  const values = async (sql, options = {}) => (await dogear.rows(sql, options)).flat();
  const rest = async (first) => rowsOf(await dogear.follow(first)).flat();
  const open = (sql, limit) => dogear.query(sql, { limit, shape: 'arrays' }).expect(200);

  test('no key or spill is left once cursors have ended', async () => {
    await create(
      'few (id int)',
      range(0, 1000).map((id) => `(${id})`),
    );
    const sort = 'SELECT id FROM few ORDER BY -id';
    const mixture = async () => {
      await dogear.query('SELECT nope FROM big').expect(400);
      await dogear.query('SELECT * FROM big LIMIT 1').expect(200);
      await dogear.query(`SELECT 1 / id FROM (${sort}) sorted`).expect(400);
      await dogear.delete(`/v1/cursors/${(await open(sort, 1)).body.next_cursor}`).expect(204);
      await dogear.query(sort, { limit: 1, ttl_s: 1 }).expect(200);
    };
    const explanations = async () => {
      await dogear.query(`EXPLAIN ${sort}`, { limit: 1, ttl_s: 1 }).expect(200);
      await dogear.query('EXPLAIN ANALYZE SELECT id FROM big ORDER BY -id').expect(200);
      await dogear.query(`EXPLAIN ANALYZE SELECT 1 / id FROM (${sort}) sorted`).expect(400);
      await dogear.query(`EXPLAIN (TRACE) ${sort}`, { limit: 1, ttl_s: 1 }).expect(200);
      await dogear.query(`EXPLAIN ANALYZE ${sort}`, { wait_ms: 0, ttl_s: 1 }).expect(303);
      const pages = await dogear.follow(dogear.query(`EXPLAIN ANALYZE ${sort}`, { wait_ms: 0, limit: 5 }));
      await dogear.delete(`/v1/cursors/${pages[0].body.next_cursor}`).expect(204);
    };
    await Promise.all(range(0, 5).map(explanations));
    for (let round = 0; round < 20; round++) await Promise.all(range(0, 10).map(mixture));
    const { service, stop } = await startInstance({ data: dogear.data, redis: dogear.redis.url });
    onTestFinished(stop);
    // The queue of exports keeps two keys for as long as the service runs.
    const leftKeys = async () => (await redis.keys('*')).filter((key) => !/:exports:(meta|stalled-check)$/.test(key));
    await vi.waitFor(async () => expect(await leftKeys()).toEqual([]), 20_000);
    await service.collect();
    expect(filesIn(dogear.data, 'spills')).toEqual([]);
  });

  test('ties neither repeat nor drop rows', async () => {
    await create(
      'ties (id int, m int)',
      range(1, 8).map((id) => `(${id}, 1)`),
    );
    const paged = await values('SELECT id FROM ties ORDER BY m', { limit: 2 });
    expect(paged).toEqual(await values('SELECT id FROM ties ORDER BY m'));
    expect(paged.toSorted()).toEqual(range(1, 8));
  });

  test('NULL keys do not end paging', async () => {
    await create('nulls (id int, v int)', '(1, NULL), (2, 5), (3, NULL), (4, 1)');
    expect(await values('SELECT id FROM nulls ORDER BY v, id', { limit: 1 })).toEqual([4, 2, 1, 3]);
  });

  test('microseconds are not cut', async () => {
    const times = ['1231', '1232', '1233'].map((fraction) => `2024-01-31T12:00:00.${fraction}`);
    await create(
      'times (t timestamp)',
      times.map((time) => `('${time}')`),
    );
    expect(await values('SELECT t FROM times ORDER BY t', { limit: 1 })).toEqual(times);
    expect(await values('SELECT t FROM times ORDER BY t DESC', { limit: 1 })).toEqual(times.toReversed());
  });

  test('numbers are not rounded', async () => {
    const rows = [
      ['9007199254740992', '12345678901234567890.09'],
      ['9007199254740993', '12345678901234567890.10'],
    ];
    await create(
      'exact (b bigint, n numeric)',
      rows.toReversed().map((row) => `(${row})`),
    );
    for (const key of 'bn')
      expect(await dogear.rows(`SELECT * FROM exact ORDER BY ${key}`, { limit: 1 })).toEqual(rows);
  });

  test('later writes, new statistics and kill -9 do not disturb open cursors', async () => {
    await create('edge (id int)', '(1), (2), (3), (4), (5), (6)');
    await create('other (id int)', '(2), (4), (6)');
    const scan = await open('SELECT id FROM edge', 2);
    const sort = await open('SELECT id FROM edge ORDER BY id', 2);
    const join = await open('SELECT edge.id FROM edge JOIN other ON edge.id = other.id', 1);
    await dogear.load('edge', 'id\n0\n1\n3\n4\n50\n6\n', { mode: 'replace' }).expect(200);
    await dogear.write('INSERT INTO other SELECT id FROM big; DROP TABLE edge').expect(200);
    await dogear.replace();
    expect([await rest(scan), await rest(sort)]).toEqual([range(1, 7), range(1, 7)]);
    expect((await rest(join)).sort()).toEqual([2, 4, 6]);
  });

  test('an aggregate that is suspended at every step gives whole groups, and NULL for no values', async () => {
    await create('parts (g text, v int, nothing int)', "('a', 1, NULL)");
    for (const row of ["'a', 2", "'a', 3", "'b', 10"]) await dogear.write(`INSERT INTO parts VALUES (${row}, NULL)`);
    const stepwise = { wait_ms: 0, limit: 1 };
    expect(await values('SELECT g, sum(v) FROM parts GROUP BY g ORDER BY g', stepwise)).toEqual(['a', 6, 'b', 10]);
    expect(await values('SELECT max(nothing) FROM parts', stepwise)).toEqual([null]);
  });

  test('the count of an empty table is one page', async () => {
    await dogear.write('CREATE TABLE vacant (id int)').expect(200);
    expect((await open('SELECT count(*) FROM vacant', 1)).body).toMatchObject({ data: [[0]], next_cursor: null });
  });

  test('a token that is sent again, in turn or at once, gives the same rows, the last one too', async () => {
    const pages = [];
    const fetchOften = async (path) => {
      const replies = [await dogear.get(path), await dogear.get(path)];
      replies.push(...(await Promise.all([dogear.get(path), dogear.get(path)])));
      pages.push([...new Set(replies.map(({ body }) => String(body.data)))]);
      return replies[pages.length];
    };
    await dogear.follow(open('SELECT id FROM big WHERE id < 8 ORDER BY -id', 2), fetchOften);
    expect(pages).toEqual([['5,4'], ['3,2'], ['1,0']]);
  });

  test('a slow reader is kept for longer than the idle time, and an idle one is not', async () => {
    let page = await dogear.query('SELECT id FROM big', { limit: 1, ttl_s: 2 });
    for (const id of range(1, 11)) {
      await sleep(250);
      page = await dogear.get(nextPath(page));
      expect(page.body.data).toEqual([{ id }]);
    }
    await sleep(2050);
    await dogear.get(nextPath(page)).expect(410);
  });

  test('the token of a long query with many groups is short, and needs no escaping', async () => {
    const sql = `SELECT id FROM big WHERE id NOT IN (${range(200_000, 203_000)}) GROUP BY id`;
    const first = await dogear.get('/v1/query').query({ sql, limit: 40_000, shape: 'arrays' });
    expect(first.body.next_cursor).toMatch(/^[\w-]{1,64}$/);
    expect((await rest(first)).sort((a, b) => a - b).join()).toBe(range(0, 100_000).join());
  });

  test('a client that stops at an empty page gets a late row', async () => {
    const replies = await dogear.follow(dogear.query('SELECT id FROM big WHERE id % 100000 = 99999', { wait_ms: 0 }));
    expect(replies[0].status).toBe(303);
    expect(replies.find(({ status }) => status === 200).body.data).toEqual([{ id: 99_999 }]);
  });

  test('a client that posts its first body, with an offset, to each link gets each row once', async () => {
    const post = (path) => dogear.post(path).send({ sql: 'SELECT id FROM big LIMIT 9', offset: 2, limit: 2 });
    expect(rowsOf(await dogear.follow(post('/v1/query'), post)).map(({ id }) => id)).toEqual(range(2, 9));
  });

  test('csv defuses only formulas, and csv-raw loads back unchanged', async () => {
    await create('cells (t text, n int)', "('=1+1', -42), (NULL, NULL), ('', 0)");
    const text = async (format) => (await dogear.query('SELECT * FROM cells', { format })).text;
    expect(await text('csv')).toBe('t,n\n\'=1+1,-42\n,\n"",0\n');
    await dogear.load('reloaded', await text('csv-raw'), { format: 'csv-raw' }).expect(200);
    expect(await dogear.rows('SELECT * FROM reloaded')).toEqual([
      ['=1+1', -42],
      [null, null],
      ['', 0],
    ]);
  });

  describe.each([
    'SELECT id FROM big ORDER BY id * 7919 % 1000',
    'SELECT id % 70000 FROM big GROUP BY 1',
    'SELECT a.id FROM big a JOIN big b ON a.id = 99999 - b.id',
  ])('%s is not shortened', (sql) => {
    let expected;
    beforeAll(async () => void (expected = (await values(sql, { limit: 100_000 })).join()));

    const firstSpill = (id) => filesIn(dogear.data, `spills/${id}`).sort()[0];
    const keyOf = async (id, suffix) => (await redis.keys(`*{${id}}${suffix}`))[0];

    test.each([
      [
        'a lost checkpoint',
        async (id) => expect(await redis.hdel(await keyOf(id, ''), String(FIRST_ROW_SLOT))).toBe(1),
      ],
      ['a lost index of checkpoints', async (id) => expect(await redis.del(await keyOf(id, ':rows'))).toBe(1)],
      ['a lost spill', (id) => rmSync(firstSpill(id))],
      [
        'a damaged spill',
        (id) =>
          writeFileSync(
            firstSpill(id),
            readFileSync(firstSpill(id)).map((byte, at) => (at % 999 ? byte : ~byte)),
          ),
      ],
    ])('by %s', async (_, lose) => {
      const first = await open(sql, 30_000);
      onTestFinished(() => dogear.delete(`/v1/cursors/${first.body.next_cursor}`));
      await lose(decodeToken(first.body.next_cursor).cursorId);
      expect((await rest(first)).join()).toBe(expected);
    });
  });
});
