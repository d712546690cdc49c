import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { LmdbStateStore } from '../../persistence/lmdb/lmdb-state-store.js';
import { RedisStateStore } from '../../persistence/redis/redis-state-store.js';
import { checkpointSlot } from '../../src/cursors/state-store.js';
import { newCursorId } from '../../src/cursors/token.js';
import { range } from '../support/client.js';
import { removeFolder, scratchFolder, startRedis } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';

const MINUTE = 60_000;
const at = (row, text = String(row), step = 0) => ({ row, step, text });

/** What every StateStore does. `a` and `b` are two connections to one store. */
function contract(connect) {
  let a, b, id;
  beforeAll(async () => {
    [a, b] = [await connect(), await connect()];
    return () => Promise.all([a.close(), b.close()]);
  });
  beforeEach(() => void (id = newCursorId()));

  const checkpointsFor = (rows) => Promise.all(rows.map(async (row) => (await b.read(id, row, false)).checkpoint));

  test('gives the definition only when asked', async () => {
    await a.create(id, 'définition 😀', MINUTE);
    expect(await b.read(id, 0, true)).toEqual({ definition: 'définition 😀' });
    expect(await b.read(id, 0, false)).toEqual({});
    expect(await b.read(newCursorId(), 0, true)).toBeUndefined();
  });

  test('gives the furthest checkpoint at or before a row', async () => {
    const far = 2 ** 48 - 1;
    await a.create(id, 'd', MINUTE, at(10));
    for (const row of [far, 100, 9]) expect(await a.save(id, at(row))).toBe(true);
    expect(await checkpointsFor([8, 9, 10, 99, far - 1, far])).toEqual([undefined, '9', '10', '10', '100', `${far}`]);
  });

  test('replaces the checkpoint of the same row, and no other', async () => {
    await a.create(id, 'd', MINUTE, at(0));
    for (const step of range(0, 20)) await a.save(id, at(5, `step ${step}`));
    expect(await checkpointsFor([0, 5])).toEqual(['0', 'step 19']);
  });

  test('keeps the later step of a row, whichever is saved last', async () => {
    await a.create(id, 'd', MINUTE, at(0, 'step 9', 9));
    await a.save(id, at(0, 'step 10', 10));
    await b.save(id, at(0, 'step 2', 2));
    expect(await checkpointsFor([0])).toEqual(['step 10']);
  });

  test('never thins out the checkpoint of row 0', async () => {
    await a.create(id, 'd', MINUTE, at(0));
    await Promise.all(range(1, 100).map((row) => a.save(id, at(row))));
    expect(await checkpointsFor([0])).toEqual(['0']);
  });

  test('keeps the last eight checkpoints, and of the older ones those that checkpointSlot says', async () => {
    const rows = range(1, 501);
    await a.create(id, 'd', MINUTE);
    await Promise.all(rows.map((row) => a.save(id, at(row))));
    const kept = [...new Set(await checkpointsFor(rows))].filter(Boolean).map(Number);
    expect(new Set(kept)).toEqual(new Set(new Map(rows.map((row) => [checkpointSlot(row), row])).values()));
    expect(kept.slice(-8)).toEqual(rows.slice(-8));
    expect(kept.length).toBeLessThanOrEqual(4 * Math.log2(rows.length));
  });

  test('discards checkpoints for good, and takes new ones', async () => {
    await a.create(id, 'd', MINUTE, at(1));
    await a.save(id, at(2));
    await b.discardCheckpoints(id);
    await a.save(id, at(3));
    expect(await checkpointsFor([2, 3])).toEqual([undefined, '3']);
    expect((await a.read(id, 0, true)).definition).toBe('d');
  });

  test('never brings a removed cursor back, and leaves the others', async () => {
    const other = newCursorId();
    await a.create(other, 'other', MINUTE, at(1));
    await a.create(id, 'd', MINUTE, at(1));
    await Promise.all([a.save(id, at(2)), b.remove(id), a.save(id, at(3))]);
    expect(await a.save(id, at(4))).toBe(false);
    await a.discardCheckpoints(id);
    await a.remove(id);
    expect([await a.read(id, 4, true), await a.exists(id)]).toEqual([undefined, false]);
    expect(await a.read(other, 1, true)).toEqual({ definition: 'other', checkpoint: '1' });
  });

  test('is renewed whole by read and by save, but not by exists', async () => {
    const [read, saved] = [newCursorId(), newCursorId()];
    for (const cursor of [id, read, saved]) await a.create(cursor, 'd', 2000, at(0));
    while (await b.exists(id)) await Promise.all([b.read(read, 0, false), b.save(saved, at(1)), sleep(100)]);
    await sleep(200);
    for (const cursor of [read, saved])
      expect(await a.read(cursor, 0, true)).toEqual({ definition: 'd', checkpoint: '0' });
    expect([await a.read(id, 0, true), await a.save(id, at(1))]).toEqual([undefined, false]);
  });
}

describe('LMDB', () => {
  const folder = scratchFolder();
  afterAll(() => removeFolder(folder));
  contract(() => new LmdbStateStore(`${folder}/shared`));

  test('frees the room of expired cursors only', async () => {
    const store = new LmdbStateStore(`${folder}/own`);
    await store.create('brief', 'd', 1, at(0));
    await store.create('lasting', 'd', MINUTE, at(0));
    await sleep(10);
    expect(await store.removeExpired()).toBe(1);
    expect(await store.read('lasting', 0, true)).toEqual({ definition: 'd', checkpoint: '0' });
    await store.close();
  });
});

describe.skipIf(!hasProgram('redis-server'))('Redis', () => {
  let redis;
  const connect = (storeId = 'one') => RedisStateStore.connect(redis.url, storeId, () => undefined);
  beforeAll(async () => {
    redis = await startRedis();
    return () => redis.stop();
  });
  contract(connect);

  test('keeps apart the services that share it', async () => {
    const stores = [await connect('one'), await connect('two')];
    await stores[0].create('id', 'd', MINUTE);
    expect(await Promise.all(stores.map((store) => store.exists('id')))).toEqual([true, false]);
    await Promise.all(stores.map((store) => store.close()));
  });
});
