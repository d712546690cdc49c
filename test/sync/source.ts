import path from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { syncPostgres } from '../../persistence/postgres/sync.js';
import { createClient } from '../support/client.js';
import { inAnyOrder, printedRowsSql, runOn } from '../support/copies.js';
import { removeFolder, scratchFolder, startPostgres } from '../support/processes.js';
import { startInstance } from '../support/services.js';

const TUNING = { intervalMs: 4, rangeBlocks: 2, chunkBytes: 20_000 };

/** None of these may show in a copy. */
const ODD_SETTINGS = `ALTER ROLE ALL SET DateStyle = 'German'; ALTER ROLE ALL SET IntervalStyle = 'sql_standard';
  ALTER ROLE ALL SET TimeZone = 'Asia/Tokyo'; ALTER ROLE ALL SET extra_float_digits = -3; ALTER ROLE ALL SET bytea_output = 'escape'`;
const PLAIN_SETTINGS = `SET DateStyle = 'ISO, MDY'; SET IntervalStyle = 'postgres'; SET TimeZone = 'UTC';
  SET extra_float_digits = 1; SET bytea_output = 'hex'`;

export const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 25 });

/** For the enclosing suite: a PostgreSQL, and for each test an empty schema there and an empty Dogear. */
export function useSource() {
  let postgres, folder;
  let tests = 0;
  const running = [];
  const world = {
    ...createClient(() => [world.instance]),
    said: [],
    source: (sql) => runOn(world.url, `${PLAIN_SETTINGS}; ${sql}`),

    sync(request = {}) {
      const observer = { say: (text) => world.said.push(text), ...request.observer };
      const tuning = { ...TUNING, ...request.tuning };
      return syncPostgres(world.instance.service.writes, {
        url: world.url,
        mode: 'copy',
        ...request,
        observer,
        tuning,
      });
    },

    /** `ended` gives the message with which it stopped by itself. */
    start(request = {}) {
      const interruption = new AbortController();
      const ended = world
        .sync({ mode: 'follow', signal: interruption.signal, ...request })
        .catch(({ message }) => message);
      const follower = { ended, stop: () => (interruption.abort(), ended) };
      running.push(follower);
      return follower;
    },

    async startFollowing(request = {}) {
      const from = world.said.length;
      const follower = world.start(request);
      const isFollowing = () => void expect(world.said.slice(from).join('\n')).toContain('through the slot');
      expect(await Promise.race([follower.ended, eventually(isFollowing)])).toBeUndefined();
      return follower;
    },

    describe: async (name) => (await world.get(`/v1/tables/${name}`).expect(200)).body,

    /** Once the table says that it is fresh, it must have the rows and columns of its source. */
    async expectEqual(name, from = name) {
      const columns =
        await world.source(`SELECT attname FROM pg_attribute WHERE attrelid = '${from.replace('ONLY ', '')}'::regclass
        AND attnum > 0 AND NOT attisdropped ORDER BY attnum`);
      const expected = inAnyOrder(await world.source(printedRowsSql(from, columns.flat())));
      const since = new Date().toISOString();
      const isFresh = ({ sync }) =>
        void expect(!sync.followed || sync.synced_at > since || sync.error !== null).toBe(true);
      await eventually(async () => isFresh(await world.describe(name)));
      expect((await world.describe(name)).sync.error).toBeNull();
      expect(inAnyOrder(await world.rows(printedRowsSql(name, columns.flat()), { limit: 10_000 })), name).toEqual(
        expected,
      );
    },
  };

  beforeAll(async () => {
    folder = scratchFolder();
    postgres = await startPostgres({ wal_level: 'logical', autovacuum: 'off', jit: 'off' });
    world.url = postgres.url;
    await world.source(ODD_SETTINGS);
    [[world.version]] = await world.source(`SELECT current_setting('server_version_num')::int / 10000`);
  });
  beforeEach(async () => {
    world.data = path.join(folder, String(tests++));
    world.instance = await startInstance({ data: world.data, compacts: true });
    world.said = [];
  });
  afterEach(async () => {
    for (const follower of running.splice(0)) await follower.stop();
    await world.instance.stop();
    await eventually(() => world.source('SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots'));
    const publications = (await world.source('SELECT pubname FROM pg_publication')).map(
      ([name]) => `DROP PUBLICATION ${name};`,
    );
    await world.source(`${publications.join('')} DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public`);
  });
  afterAll(async () => {
    await postgres.stop();
    removeFolder(folder);
  });
  return world;
}
