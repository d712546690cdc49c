import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { LOCAL_CALLER } from '../../api/http/loopback.js';
import { nodesOf } from '../../src/plan/physical.js';
import { createClient, nextPath, range } from '../support/client.js';
import { describeOnBothStores, filesIn, useInstances } from '../support/services.js';
import { EXTREME_COLUMNS, extremeRows } from '../sync/extremes.js';
import { follow, sortedRows } from './following.js';

const writer = (dogear) => async (sql) => {
  const { status, body } = await dogear.write(sql);
  expect(status, body.detail).toBe(200);
  return body.snapshot;
};

describeOnBothStores('a feed', (dogear) => {
  const write = writer(dogear);

  test('gives the present rows, and then the net change of each commit', async () => {
    const created = await write(`CREATE TABLE a (id bigint, v text); INSERT INTO a VALUES (1, 'x'), (2, 'y')`);
    const first = await dogear.get('/v1/tables/a/changes?bigints=string').expect(200);
    expect(first.body).toMatchObject({ has_more: true, snapshot: created, up_to_date: true });
    expect(first.body.data).toEqual([
      { snapshot: created, diff: 1, row: { id: '1', v: 'x' } },
      { snapshot: created, diff: 1, row: { id: '2', v: 'y' } },
    ]);
    const updated = await write(`UPDATE a SET v = 'y'`);
    await write(`INSERT INTO a VALUES (3, ''); DELETE FROM a WHERE id = 3`);
    const deleted = await write('DELETE FROM a WHERE id = 2');
    const pages = await Promise.all(range(0, 3).map(() => dogear.get(nextPath(first)).expect(200)));
    for (const { body } of pages) {
      expect(body.data).toEqual([
        { snapshot: updated, diff: -1, row: { id: '1', v: 'x' } },
        { snapshot: updated, diff: 1, row: { id: '1', v: 'y' } },
        { snapshot: deleted, diff: -1, row: { id: '2', v: 'y' } },
      ]);
    }
    expect(await follow(dogear, 'a', { since: updated }).catchUp()).toEqual([[-1, 2, 'y']]);
    expect(await follow(dogear, 'a', { since: 0 }).catchUp({ limit: 1 })).toHaveLength(5);
    expect(await follow(dogear, 'a', { snapshot: updated }).catchUp()).toHaveLength(3);
  });

  test('waits for a commit of another process that concerns it', async () => {
    await write('CREATE TABLE b (id int, v text)');
    const reader = follow(dogear, 'b', { 'where.id': 7 });
    expect(await reader.page({ wait_ms: 60_000 })).toMatchObject({ data: [], up_to_date: true });
    expect(await reader.page({ wait_ms: 20 })).toMatchObject({ data: [], up_to_date: true });
    const waiting = Promise.all(range(0, 2).map(() => reader.request({ wait_ms: 60_000 })));
    await sleep(50);
    await write(`INSERT INTO b VALUES (6, 'other')`);
    const snapshot = await write(`INSERT INTO b VALUES (7, 'mine'), (8, 'other')`);
    for (const { body } of await waiting)
      expect(body).toMatchObject({ data: [{ snapshot, diff: 1, row: [7, 'mine'] }], snapshot, up_to_date: true });
  });

  test('pages a large commit alike for any limit, on retries and after its spills are lost', async () => {
    await write('CREATE TABLE c AS SELECT n AS id, n % 7 AS k FROM generate_series(1, 3000) n');
    const [reader, filtered] = [follow(dogear, 'c'), follow(dogear, 'c', { 'where.k': 3 })];
    await Promise.all([reader.catchUp({ limit: 700 }), filtered.catchUp({ limit: 100 })]);
    await write('UPDATE c SET k = 3 WHERE id > 500');
    const { data } = (await reader.request({ limit: 100_000, wait_ms: 60_000 })).body;
    const items = data.map(({ diff, row }) => [diff, ...row]);
    expect(items).toHaveLength(2 * range(501, 3001).filter((id) => id % 7 !== 3).length);
    const start = await reader.page({ limit: 900, wait_ms: 60_000 });
    expect(start).toMatchObject({ data: data.slice(0, 900), up_to_date: false });
    await dogear.instances[0].service.writes.runtime.blobs.delete('spills');
    for (const { service } of dogear.instances) service.writes.runtime.cache.clear();
    expect(await reader.catchUp({ limit: 777 })).toEqual(items.slice(900));
    expect(reader.rows()).toEqual(await sortedRows(dogear, 'TABLE c'));
    await filtered.catchUp({ limit: 500 });
    expect(filtered.rows()).toEqual(await sortedRows(dogear, 'SELECT * FROM c WHERE k = 3'));
  });

  test('can be closed, is renewed while it waits, and belongs to its owner', async () => {
    const reader = follow(dogear, 'nums', { ttl_s: 1 });
    await reader.catchUp();
    await reader.page({ wait_ms: 1300 });
    const { feeds } = dogear.instances[0].service;
    await expect(feeds.resume(reader.token, 'another')).rejects.toMatchObject({ code: 'cursor_gone' });
    await expect(feeds.close(reader.token, 'another')).rejects.toMatchObject({ code: 'cursor_gone' });
    await reader.page();
    await dogear.delete(`/v1/cursors/${reader.token}`).expect(204);
    await dogear.delete(`/v1/cursors/${reader.token}`).expect(204);
    await reader.request().expect(410);
  });
});

describe('what a feed emits', () => {
  const dogear = useInstances('LMDB');
  const write = writer(dogear);

  async function caughtUp(table, opening) {
    const reader = follow(dogear, table, opening);
    await reader.catchUp();
    return reader;
  }

  test('is nothing for rows that are only rearranged', async () => {
    await write('CREATE TABLE p (id int PRIMARY KEY, v int) PARTITION BY HASH (id) WITH (partitions = 2)');
    await write('CREATE TABLE q (id int PRIMARY KEY, v int)');
    for (const id of range(0, 20)) await write(`INSERT INTO p VALUES (${id}, 0); INSERT INTO q VALUES (${-id}, 0)`);
    const [p, q] = [await caughtUp('p'), await caughtUp('q')];
    await write('VACUUM FULL');
    await write(
      'ALTER TABLE p SET (partitions = 4); CLUSTER q USING q_pkey; CREATE INDEX ON q (v); UPDATE q SET v = 0',
    );
    expect([await p.catchUp(), await q.catchUp()]).toEqual([[], []]);
    await write(`INSERT INTO p VALUES (50, 1), (51, 1); DELETE FROM p WHERE id = 1; ALTER TABLE p SET (partitions = 8);
      DELETE FROM p WHERE id = 50; INSERT INTO p VALUES (1, 0); UPDATE p SET v = 2 WHERE id = 2`);
    expect((await p.catchUp()).sort()).toEqual([
      [-1, 2, 0],
      [1, 2, 2],
      [1, 51, 1],
    ]);
  });

  test('is the net change of a replacement, a dropped partition and a TRUNCATE', async () => {
    await write('CREATE TABLE l (k int) PARTITION BY LIST (k); CREATE TABLE l1 PARTITION OF l FOR VALUES IN (1)');
    await write('CREATE TABLE rest PARTITION OF l DEFAULT; INSERT INTO l VALUES (1), (1), (1), (2), (3)');
    const reader = await caughtUp('l');
    await dogear.load('l', 'k\n1\n3\n4\n', { mode: 'replace' }).expect(200);
    expect(await reader.catchUp()).toEqual([
      [-1, 1],
      [-1, 1],
      [-1, 2],
      [1, 4],
    ]);
    await write('DROP TABLE l1');
    expect(await reader.catchUp()).toEqual([[-1, 1]]);
    await write('TRUNCATE l');
    expect((await reader.catchUp()).sort()).toEqual([
      [-1, 3],
      [-1, 4],
    ]);
  });

  test.each([
    ['numeric', '1.0', '1.00', '1', 2],
    ['numeric', '1e30', '0.5', '1000000000000000000000000000000.0', 1],
    ['float8', 'NaN', '-0', '0', 1],
    ['interval', '1 day', '24 hours', '1 day', 2],
    ['jsonb', '{"a": 1.0}', '{"a": 2}', '{"a":1}', 1],
    ['char(3)', 'a', 'b', 'b ', 1],
    ['varchar(9)', '', "' OR true", "' OR true", 1],
    ['text', '', 'x', '', 1],
    ['timestamptz', '2024-01-01 00:00Z', '9999-01-01 00:00Z', '2024-01-01T01:00:00+01', 1],
    ['int[]', '{1}', '{1,NULL}', '{1}', 1],
    ['boolean', 'true', 'false', 'true', 1],
    ['json', '{"a":1}', '{"a": 2}'],
  ])('tells apart and matches values of %s', async (type, before, after, wanted, matching) => {
    await write(`DROP TABLE IF EXISTS v; CREATE TABLE v (x ${type})`);
    await dogear.write('INSERT INTO v VALUES ($1)', [before]).expect(200);
    const [all, some] = [await caughtUp('v'), matching && (await caughtUp('v', { 'where.x': wanted }))];
    await dogear.write('UPDATE v SET x = $1', [after]).expect(200);
    expect((await all.catchUp()).map(([diff]) => diff)).toEqual([-1, 1]);
    expect(all.rows()).toEqual(await sortedRows(dogear, 'TABLE v'));
    if (some) expect(await some.catchUp()).toHaveLength(matching);
  });

  test('keeps the extremes of every type', async () => {
    await write(`CREATE TABLE x (id int, ${EXTREME_COLUMNS}); INSERT INTO x ${extremeRows(0)}`);
    const reader = await caughtUp('x');
    await write('UPDATE x SET id = id + id % 2');
    expect(await reader.catchUp()).toHaveLength(8);
    await write(`DELETE FROM x WHERE id < 3`);
    await write(`INSERT INTO x ${extremeRows(20)}`);
    await reader.catchUp();
    expect(reader.rows()).toEqual(await sortedRows(dogear, 'TABLE x'));
  });

  test('is the same for a few rows that are too large to share', async () => {
    await write(`CREATE TABLE w AS SELECT n, repeat('x', 200000) AS pad FROM generate_series(1, 8) n`);
    const [all, one] = [await caughtUp('w'), await caughtUp('w', { 'where.n': 8 })];
    await write('UPDATE w SET n = n * 2');
    expect(await all.catchUp({ limit: 3 })).toHaveLength(8);
    expect(all.rows()).toEqual(await sortedRows(dogear, 'TABLE w'));
    expect(await one.catchUp()).toEqual([]);
  });

  test.each([
    ['ALTER TABLE e2 ADD COLUMN x int', 'columns of "e2" changed'],
    ['ALTER TABLE e2 DROP COLUMN v; ALTER TABLE e2 ADD COLUMN v int', 'columns of "e2" changed'],
    ['ALTER TABLE e2 RENAME COLUMN v TO w', 'columns of "e2" changed'],
    ['ALTER TABLE e2 ALTER COLUMN v TYPE text', 'columns of "e2" changed'],
    ['DROP TABLE e2; CREATE TABLE e2 (id int, v int)', '"e2" was dropped'],
  ])('follows a rename, and ends after all that came before %s', async (sql, cause) => {
    await write('DROP TABLE IF EXISTS e, e2; CREATE TABLE e (id int, v int)');
    const reader = await caughtUp('e');
    await write('ALTER TABLE e RENAME TO e2; CREATE TABLE e (id int, v int); INSERT INTO e VALUES (9, 9)');
    await write('ALTER TABLE e2 ALTER COLUMN id SET NOT NULL; INSERT INTO e2 VALUES (1, 1)');
    const snapshot = await write(`INSERT INTO e2 VALUES (2, 2); ${sql}`);
    expect(await reader.page()).toMatchObject({ data: [{ row: [1, 1] }], up_to_date: false });
    expect((await reader.request().expect(410)).body.detail).toMatch(`${cause} in snapshot ${snapshot}`);
  });

  test('starts with rows that an index finds', async () => {
    await write(
      `CREATE TABLE keyed AS SELECT n, md5(n::text) AS k FROM generate_series(1, 5000) n; CREATE INDEX ON keyed (k)`,
    );
    const reader = await caughtUp('keyed', { 'where.k': 'c4ca4238a0b923820dcc509a6f75849b' });
    expect(reader.rows()).toEqual(['[1,"c4ca4238a0b923820dcc509a6f75849b"]']);
    const { feed } = await dogear.instances[0].service.feeds.resume(reader.token, LOCAL_CALLER);
    expect(nodesOf(feed.firstRows.root).some((node) => node.search)).toBe(true);
  });

  test('is found without reading a long run of other commits', async () => {
    await write('CREATE TABLE quiet (id int)');
    const reader = await caughtUp('quiet');
    const { catalog, writes } = dogear.instances[0].service;
    for (const at of range(0, 700)) {
      if (at === 150) await write('ALTER TABLE quiet RENAME TO still');
      if (at % 300 === 199) await write(`INSERT INTO still VALUES (${at})`);
      await catalog.commit(await catalog.latest(), [{ kind: 'count', name: 'nums', counters: {} }]);
    }
    const reads = vi.spyOn(writes.runtime.blobs, 'get');
    const { body } = await createClient(() => [dogear.instances[0]]).fetch(reader.token);
    expect(body).toMatchObject({ data: [{ row: { id: 199 } }, { row: { id: 499 } }], up_to_date: true });
    expect(reads.mock.calls.length).toBeLessThan(150);
    reads.mockRestore();
  });

  test.each([
    ['plain/changes', 400, 'plain view'],
    ['nothing/changes', 404, 'no table'],
    ['nums/changes?where.nope=1', 400, 'column "nope"'],
    ['nums/changes?where.id=x', 400, 'invalid input syntax'],
    ['nums/changes?where.id=1&where.id=2', 400, 'only once'],
    ['nums/changes?where=id', 400, 'where.COLUMN=VALUE'],
    ['nums/changes?since=99999', 400, 'does not exist'],
    ['nums/changes?since=1&snapshot=1', 400, 'not both'],
    ['nums/changes?offset=1', 400, 'offset'],
    ['nums/changes?format=csv', 400, 'JSON'],
    [`nums/changes?cursor=${'A'.repeat(48)}`, 400, 'damaged'],
  ])('is refused for %s', async (path, status, detail) => {
    await write('CREATE OR REPLACE VIEW plain AS SELECT 1');
    expect((await dogear.get(`/v1/tables/${path}`).expect(status)).body.detail).toMatch(detail);
  });

  test('continues by its first request with a token, but not by another', async () => {
    const open = (path) => dogear.get(`/v1/tables/${path}`);
    const { next_cursor } = (await open('nums/changes?where.k=1&limit=4')).body;
    expect((await open(`nums/changes?where.k=1&cursor=${next_cursor}`)).body.data).toHaveLength(6);
    await open(`nums/changes?where.k=2&cursor=${next_cursor}`).expect(400);
    await open(`other/changes?cursor=${next_cursor}`).expect(400);
    const since = await write('CREATE TABLE again (id int)');
    await write('DROP TABLE again; CREATE TABLE again (id int)');
    await open(`again/changes?since=${since}`).expect(410);
  });
});

describe('with a short retention', () => {
  const dogear = useInstances('LMDB', { retainMs: 1, graceMs: 0, collectEveryMs: 3_600_000 });
  const write = writer(dogear);

  async function collect() {
    await sleep(10);
    for (const round of range(0, 4)) await dogear.instances[round % 2].service.collect();
  }

  test('the first rows are pinned, a reader that fell behind gets 410, and nothing else is kept', async () => {
    await write(`CREATE TABLE big AS SELECT n, md5(n::text) FROM generate_series(1, 900) n`);
    const files = filesIn(dogear.data, 'segments');
    const [starting, waiting] = [follow(dogear, 'big'), follow(dogear, 'big')];
    const { snapshot } = await starting.page({ limit: 100 });
    await waiting.catchUp();
    await write('TRUNCATE big, nums');
    await collect();
    expect((await starting.page()).data).toHaveLength(800);
    for (const reader of [starting, waiting, follow(dogear, 'big', { since: snapshot })])
      expect((await reader.request().expect(410)).body.detail).toMatch(`after snapshot ${snapshot} are no longer`);
    await dogear.delete(`/v1/cursors/${starting.token}`).expect(204);
    await collect();
    expect([files.length > 0, filesIn(dogear.data, 'segments')]).toEqual([true, []]);
  });
});
