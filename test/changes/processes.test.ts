import { beforeAll, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { useFleet } from '../support/fleet.js';

const fleet = useFleet('LMDB');
beforeAll(async () => void fleet.servers.push(...(await Promise.all([fleet.start(), fleet.start()]))));

test('four processes that write at once all succeed, and lose nothing', async () => {
  await fleet
    .write('CREATE TABLE log (id serial PRIMARY KEY, k int UNIQUE); CREATE TABLE tally (k int PRIMARY KEY, n int)')
    .expect(200);
  const client = async (number) => {
    for (const step of range(0, 6)) {
      await fleet.write('INSERT INTO log (k) VALUES ($1)', [number * 6 + step]).expect(200);
      await fleet.write('INSERT INTO tally VALUES (0, 1) ON CONFLICT (k) DO UPDATE SET n = tally.n + 1').expect(200);
    }
  };
  await Promise.all(range(0, 8).map(client));
  expect(await fleet.rows('SELECT count(*), count(DISTINCT k), max(id) FROM log')).toEqual([[48, 48, 48]]);
  expect(await fleet.rows('TABLE tally')).toEqual([[0, 48]]);
});

test('of four who each leave only if another stays on call, one stays', async () => {
  await fleet
    .write('CREATE TABLE doctors AS SELECT g AS id, true AS on_call FROM generate_series(0, 19) g')
    .expect(200);
  const leave = `UPDATE doctors SET on_call = false
    WHERE id = $1 AND (SELECT count(*) FROM doctors WHERE on_call AND id / 4 = $1::int / 4) > 1`;
  await Promise.all(range(0, 20).map((id) => fleet.write(leave, [id]).expect(200)));
  const staying = await fleet.rows('SELECT id / 4 FROM doctors WHERE on_call ORDER BY id');
  expect(staying.flat()).toEqual(range(0, 5));
});

test('a cursor whose boundary row is deleted goes on with the rows as they were', async () => {
  await fleet.write(
    "CREATE TABLE six (id int PRIMARY KEY, v text); INSERT INTO six SELECT generate_series(1, 6), 'old'",
  );
  const { body } = await fleet.query('SELECT * FROM six ORDER BY id', { limit: 2 });
  await fleet
    .write("DELETE FROM six WHERE id = 2; INSERT INTO six VALUES (0); UPDATE six SET v = 'new' WHERE id = 5")
    .expect(200);
  const rest = await fleet.fetch(body.next_cursor);
  expect(rest.body.data).toEqual([3, 4, 5, 6].map((id) => ({ id, v: 'old' })));
});

test('RETURNING is encoded as a page is, answers a retry alike, and has a limit', async () => {
  await fleet.write('CREATE TABLE r (id bigserial, big bigint, doc json)').expect(200);
  const sql = `INSERT INTO r (big, doc) VALUES (9007199254740993, '[1.10]') RETURNING *`;
  const send = () => fleet.post('/v1/statements').set('Idempotency-Key', 'r').send({ sql }).expect(200);
  const { text } = await send();
  expect(text).toContain('"data":[{"id":1,"big":"9007199254740993","doc":[1.10]}]');
  expect((await send()).text).toBe(text);

  const tooMuch = await fleet.write("DELETE FROM r RETURNING repeat('x', 5000000)").expect(413);
  expect(tooMuch.body.detail).toContain('RETURNING');
  const { body } = await fleet
    .post('/v1/statements')
    .send({ sql: 'DELETE FROM r RETURNING id', shape: 'arrays', bigints: 'string' });
  expect(body.results).toEqual([
    { command: 'DELETE', row_count: 1, columns: [{ name: 'id', type: 'bigint' }], data: [['1']] },
  ]);
});
