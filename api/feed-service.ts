import type { Cursors } from '../src/cursors/cursors.js';
import type { StateStore } from '../src/cursors/state-store.js';
import { Feeds } from '../src/feeds/feeds.js';
import type { WriteEnvironment } from '../src/tables/environment.js';

export interface FeedSettings {
  readonly redis?: string;
  readonly feedPollMs?: number;
}

/** Without Redis the log is on a disk, where a look costs next to nothing, and nothing else tells of other processes. */
const POLL_MS = { withRedis: 1000, without: 20 };

/** Starts to announce this process's commits, and to hear of the others'. */
export async function openFeeds(
  { runtime, budgets }: WriteEnvironment,
  state: StateStore,
  cursors: Cursors,
  { redis, feedPollMs = redis === undefined ? POLL_MS.without : POLL_MS.withRedis }: FeedSettings,
  onRedisError: (error: Error) => void,
): Promise<{ feeds: Feeds; stop: () => void }> {
  const { catalog } = runtime;
  const feeds = new Feeds(runtime, state, cursors, budgets, feedPollMs);
  const connect = async (url: string) => {
    const { RedisAnnouncer } = await import('../persistence/redis/redis-announcer.js');
    return RedisAnnouncer.connect(url, catalog.storeId, (snapshot) => feeds.notice(snapshot), onRedisError);
  };
  const announcer = redis === undefined ? undefined : await connect(redis);
  catalog.commitListeners.add((_, { number }) => {
    announcer?.announce(number);
    feeds.notice(number);
  });
  return { feeds, stop: () => announcer?.close() };
}
