import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, describe } from 'vitest';
import { createApp } from '../../api/http/app.js';
import { openService } from '../../api/service.js';
import { createClient, range } from './client.js';
import { removeFolder, scratchFolder, startRedis } from './processes.js';
import { hasProgram } from './programs.js';

/** With these, a thousand rows make several segments, tasks and spills. */
const SMALL = { threads: 0, compacts: false, segmentRows: 300, budgets: { batchRows: 64, taskRows: 256 } };

/** `nums` has the ids 0 to 999, and `k`, which takes each value from 0 to 99 ten times. */
export const NUMS = range(0, 1000).map((id) => [id, (id * 37) % 100]);
export const NUMS_CSV = `id,k\n${NUMS.join('\n')}\n`;

export function filesIn(data, folder) {
  const root = path.join(data, folder);
  const entries = existsSync(root) ? readdirSync(root, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

/** A service in this process, listening on a free port. */
export async function startInstance(options, appOptions = {}) {
  const log = pino({ level: process.env.TEST_LOG ?? 'silent' });
  const service = await openService({ ...SMALL, log, ...options });
  const server = createServer(createApp(service, appOptions));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = async () => {
    server.close().closeAllConnections();
    await service.close();
  };
  return { service, stop, url: `http://127.0.0.1:${server.address().port}` };
}

/** For the enclosing suite: two instances on one data directory with the table `nums`, and a client that alternates. */
export function useInstances(store, options = {}) {
  const dogear = { instances: [], ...createClient(() => dogear.instances) };
  beforeAll(async () => {
    dogear.data = scratchFolder();
    dogear.redis = store === 'Redis' ? await startRedis(undefined, dogear.data) : undefined;
    dogear.options = { data: dogear.data, redis: dogear.redis?.url, ...options };
    dogear.instances = [await startInstance(dogear.options), await startInstance(dogear.options)];
    await dogear.load('nums', NUMS_CSV).expect(200);
  });
  afterAll(async () => {
    for (const instance of dogear.instances) await instance.stop();
    await dogear.redis?.stop();
    removeFolder(dogear.data);
  });
  return dogear;
}

/** Runs one suite against each state store. */
export function describeOnBothStores(name, suite, options = {}) {
  describe(`${name} with LMDB`, () => suite(useInstances('LMDB', options)));
  describe.skipIf(!hasProgram('redis-server'))(`${name} with Redis`, () => suite(useInstances('Redis', options)));
}
