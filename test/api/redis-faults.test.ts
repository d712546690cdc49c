import { Redis } from 'ioredis';
import { describe, expect, test, vi } from 'vitest';
import { decodeToken } from '../../src/cursors/token.js';
import { startRedis } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { filesIn, useInstances } from '../support/services.js';

const SORT = 'SELECT id FROM nums ORDER BY -id';

describe.skipIf(!hasProgram('redis-server'))('when Redis', () => {
  const dogear = useInstances('Redis');
  const open = async () => (await dogear.query(SORT, { limit: 1 }).expect(200)).body.next_cursor;

  async function withRedis(action) {
    const redis = new Redis(dogear.redis.url);
    return action(redis).finally(() => redis.disconnect());
  }

  async function expectOutage(token) {
    const replies = await Promise.all([dogear.fetch(token), dogear.fetch(token), dogear.query(SORT, { limit: 1 })]);
    expect(replies.map(({ status, body }) => `${status} ${body.code}`)).toEqual(Array(3).fill('503 store_unavailable'));
    await dogear.query('SELECT count(*) FROM nums').expect(200);
    await dogear.write('CREATE TABLE IF NOT EXISTS during (id int)').expect(200);
  }

  async function expectRecovery(token) {
    const fetch = () => dogear.fetch(token, { limit: 1 }).expect(200);
    const replies = await vi.waitFor(() => Promise.all([fetch(), fetch()]), 30_000);
    expect(replies.map(({ body }) => body.data)).toEqual([[{ id: 998 }], [{ id: 998 }]]);
  }

  test('is frozen, a fetch is a 503 and works afterwards', async () => {
    const token = await open();
    dogear.redis.child.kill('SIGSTOP');
    await expectOutage(token).finally(() => dogear.redis.child.kill('SIGCONT'));
    await expectRecovery(token);
  });

  test('is away, a fetch is a 503, no spill is collected, and the fetch works once it is back with its data', async () => {
    const token = await open();
    const spills = filesIn(dogear.data, `spills/${decodeToken(token).cursorId}`);
    await withRedis((redis) => redis.save());
    await dogear.redis.stop();
    await expectOutage(token);
    await expect(dogear.instances[0].service.collect()).rejects.toMatchObject({ code: 'store_unavailable' });
    expect(filesIn(dogear.data, 'spills')).toEqual(expect.arrayContaining(spills));
    dogear.redis = await startRedis(Number(new URL(dogear.redis.url).port), dogear.data);
    await expectRecovery(token);
  });

  test('is flushed, open cursors are gone and nothing else is', async () => {
    const token = await open();
    await withRedis((redis) => Promise.all([redis.flushall(), redis.script('FLUSH')]));
    await dogear.fetch(token).expect(410);
    await dogear.fetch(token).expect(410);
    await dogear.instances[0].service.collect();
    expect(filesIn(dogear.data, 'spills')).toEqual([]);
    expect(await dogear.rows(SORT, { limit: 400 })).toHaveLength(1000);
  });
});
