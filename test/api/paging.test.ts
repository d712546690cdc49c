import { expect, test } from 'vitest';
import { nextPath, range, rowsOf } from '../support/client.js';
import { describeOnBothStores, NUMS } from '../support/services.js';

const SCAN = 'SELECT id FROM nums';
const SORT = 'SELECT id FROM nums ORDER BY k, id';
const SORTED = NUMS.toSorted((a, b) => a[1] - b[1]).map(([id]) => id);

/** One query for each way of getting to a row, with its ids. */
const QUERIES = [
  ['a scan', SCAN, range(0, 1000)],
  ['a filter', 'SELECT id FROM nums WHERE k < 60', NUMS.filter(([, k]) => k < 60).map(([id]) => id)],
  ['a sort', SORT, SORTED],
  ['a sorted join', 'SELECT a.id FROM nums a JOIN nums b ON a.k = b.id ORDER BY b.id, a.id', SORTED],
  ['a sorted aggregate', 'SELECT id FROM nums GROUP BY id ORDER BY max(k), id', SORTED],
];

const ids = (...responses) => rowsOf(responses).map(({ id }) => id);

describeOnBothStores('paging', (dogear) => {
  test('a page has the fields and headers of the contract', async () => {
    const { body, headers, request } = await dogear.query(SCAN, { limit: 2 }).expect(200);
    expect(body).toEqual({
      columns: [{ name: 'id', type: 'bigint' }],
      data: [{ id: 0 }, { id: 1 }],
      offset: 0,
      has_more: true,
      next_cursor: headers['dogear-next-cursor'],
      prev_cursor: null,
      snapshot: 1,
      expires_at: expect.any(String),
    });
    expect(headers.link).toBe(`<${new URL(request.url).origin}/v1/cursors/${body.next_cursor}?limit=2>; rel="next"`);
    expect(headers['cache-control']).toBe('no-store');
  });

  test('a page has 1000 rows by default', async () => {
    const pages = await dogear.follow(dogear.query('SELECT a.id FROM nums a, nums b WHERE b.id < 2'));
    expect(pages.map(({ body }) => body.data.length)).toEqual([1000, 1000]);
  });

  test.each(QUERIES)('%s comes in full pages, and the last is not empty', async (_, sql, expected) => {
    const pages = await dogear.follow(dogear.get('/v1/query').query({ sql, limit: 200 }));
    expect(ids(...pages)).toEqual(expected);
    expect(pages.map(({ body }) => body.offset)).toEqual(range(0, expected.length / 200).map((page) => page * 200));
    expect(pages.at(-1).body).toMatchObject({ has_more: false, next_cursor: null });
    expect(pages.at(-1).headers).not.toHaveProperty('dogear-next-cursor');
  });

  test.each(QUERIES)('%s seeks forwards and backwards, with any limit', async (_, sql, expected) => {
    const { body } = await dogear.query(sql, { limit: 3, offset: 400 });
    expect(ids({ body })).toEqual(expected.slice(400, 403));
    for (const [at, offset] of [590, 0, 401, expected.length - 1, 17, expected.length, 5000, 299].entries()) {
      const page = await dogear.fetch(body.next_cursor, { offset, limit: at + 1 }).expect(200);
      expect(ids(page)).toEqual(expected.slice(offset, offset + at + 1));
      expect(page.body).toMatchObject({ offset, has_more: offset + at + 1 < expected.length });
    }
  });

  test.each(QUERIES)('%s gets to its end with wait_ms=0, and no token comes twice', async (_, sql, expected) => {
    const replies = await dogear.follow(dogear.query(sql, { wait_ms: 0, offset: 450, count: true }));
    expect(ids(...replies)).toEqual(expected.slice(450));
    expect(new Set(replies.map(nextPath)).size).toBe(replies.length);
    for (const { body } of replies.filter(({ status }) => status === 200)) {
      expect(body.total).toBe(expected.length);
      expect(body.data.length > 0 || !body.has_more).toBe(true);
    }
  });

  test('prev_cursor leads from the last page back to row 0', async () => {
    let { body } = await dogear.query(SORT, { limit: 400, offset: 900 });
    for (const offset of [500, 100, 0]) {
      ({ body } = await dogear.fetch(body.prev_cursor, { limit: 400 }));
      expect(ids({ body })).toEqual(SORTED.slice(offset, offset + 400));
    }
    expect(body.prev_cursor).toBeNull();
  });

  test('a link keeps the page options, and nothing else', async () => {
    const kept = 'limit=5&shape=arrays&format=json&count=true&bigints=string&wait_ms=60000&on_deadline=empty';
    const page = await dogear.post(`/v1/query?${kept}&offset=3&ttl_s=99&snapshot=1`).send({ sql: SCAN });
    expect(nextPath(page)).toBe(`/v1/cursors/${page.body.next_cursor}?${kept}`);
  });

  test('the query string overrides the body', async () => {
    expect(ids(await dogear.query(SCAN, { limit: 5, offset: 7 }).query({ limit: 2 }))).toEqual([7, 8]);
  });

  test('a body is JSON whatever its Content-Type', async () => {
    const { body } = await dogear.post('/v1/query').type('form').send('{"sql": "SELECT 1 AS one"}');
    expect(body.data).toEqual([{ one: 1 }]);
  });

  test.each([
    ['POST /v1/query', (options) => dogear.query(SCAN, options)],
    ['GET /v1/query', (options) => dogear.get('/v1/query').query({ sql: SCAN, ...options })],
    ['GET /v1/tables/{name}/rows', (options) => dogear.get('/v1/tables/nums/rows').query(options)],
  ])('%s continues when it is repeated with a cursor', async (_, request) => {
    const first = await request({ limit: 2, offset: 10, cursor: '' });
    const second = await request({ limit: 2, offset: 10, cursor: first.body.next_cursor });
    expect(ids(first, second)).toEqual([10, 11, 12, 13]);
  });

  test('a token needs no sql, and refuses another', async () => {
    const cursor = (await dogear.query(SCAN, { limit: 1 })).body.next_cursor;
    expect(ids(await dogear.post('/v1/query').send({ cursor, limit: 1 }))).toEqual([1]);
    expect(ids(await dogear.post(`/v1/cursors/${cursor}?limit=1`))).toEqual([1]);
    expect((await dogear.query(SORT, { cursor }).expect(400)).body.code).toBe('bad_request');
    await dogear.fetch(cursor, { sql: SORT }).expect(400);
  });

  test('count is of the snapshot, and can be asked for on any page', async () => {
    await dogear.write('CREATE TABLE counted (id int); INSERT INTO counted VALUES (1), (2), (3)').expect(200);
    const { body } = await dogear.query('SELECT * FROM counted', { limit: 1 });
    await dogear.write('INSERT INTO counted VALUES (4)').expect(200);
    expect((await dogear.fetch(body.next_cursor, { count: true })).body.total).toBe(3);
    expect((await dogear.fetch(body.next_cursor)).body).not.toHaveProperty('total');
    expect((await dogear.query(`${SORT} LIMIT 20 OFFSET 990`, { count: true })).body.total).toBe(10);
    expect((await dogear.query(`${SCAN} WHERE id < 0`, { count: true })).body).toMatchObject({ total: 0, data: [] });
  });

  test('the deadline gives a 303 that keeps the page options', async () => {
    const redirect = await dogear.query(SORT, { limit: 7, wait_ms: 0 }).expect(303);
    expect(nextPath(redirect)).toBe(`/v1/cursors/${redirect.body.next_cursor}?limit=7&wait_ms=0`);
    expect(redirect.body.progress).toBeLessThan(1);
    expect(ids(await dogear.fetch(redirect.body.next_cursor, { limit: 7 }))).toEqual(SORTED.slice(0, 7));
  });

  test('on_deadline=empty gives empty pages with progress instead', async () => {
    const pages = await dogear.follow(dogear.query(SORT, { wait_ms: 0, on_deadline: 'empty' }));
    expect(new Set(pages.map(({ status }) => status))).toEqual(new Set([200]));
    expect(pages[0].body).toMatchObject({ data: [], has_more: true, progress: expect.any(Number) });
    expect(ids(...pages)).toEqual(SORTED);
  });

  test('a page stops at 16 MB', async () => {
    const sql = 'SELECT id, $1::text AS filler FROM nums WHERE id < 20';
    const pages = await dogear.follow(dogear.query(sql, { params: ['x'.repeat(2 ** 20)] }));
    expect(pages.map(({ body }) => body.data.length)).toEqual([16, 4]);
    expect(ids(...pages)).toEqual(range(0, 20));
  });

  test('an earlier snapshot can be read, and a later one cannot', async () => {
    const { snapshot } = (await dogear.load('history', 'id\n1\n')).body;
    await dogear.write('DROP TABLE history').expect(200);
    const expected = { snapshot, data: [{ id: 1 }] };
    expect((await dogear.query('SELECT * FROM history', { snapshot })).body).toMatchObject(expected);
    expect((await dogear.get('/v1/tables/history/rows').query({ snapshot })).body).toMatchObject(expected);
    await dogear.get('/v1/tables/history/rows').expect(404);
    await dogear.query('SELECT 1', { snapshot: snapshot + 2 }).expect(400);
  });

  test('now() and random() are the same on every fetch', async () => {
    const first = await dogear.query('SELECT now(), random() FROM nums', { limit: 100 }).expect(200);
    const again = await dogear.fetch(first.body.next_cursor, { offset: 30, limit: 70 });
    expect(again.body.data).toEqual(first.body.data.slice(30));
  });
});
