import { afterAll, beforeAll } from 'vitest';
import { createClient } from './client.js';
import { removeFolder, scratchFolder, startDogear, startRedis } from './processes.js';

/** For the enclosing suite: two `dogear serve` processes that are one service, and a client that alternates. */
export function useFleet(store, args = []) {
  const fleet = {
    servers: [],
    ...createClient(() => fleet.servers),
    start: (more = []) => {
      const redis = fleet.redis ? ['--redis', fleet.redis.url] : [];
      return startDogear(['--data', fleet.data, ...redis, '--threads', '1', ...args, ...more]);
    },
    /** Kills every process with SIGKILL, then starts `count` new ones. */
    async replace(count = 2) {
      await Promise.all(fleet.servers.map((server) => server.stop('SIGKILL')));
      fleet.servers = await Promise.all(Array.from({ length: count }, () => fleet.start()));
    },
  };
  beforeAll(async () => {
    fleet.data = scratchFolder();
    fleet.redis = store === 'Redis' ? await startRedis(undefined, fleet.data) : undefined;
    await fleet.replace();
  });
  afterAll(async () => {
    await fleet.replace(0);
    await fleet.redis?.stop();
    removeFolder(fleet.data);
  });
  return fleet;
}
