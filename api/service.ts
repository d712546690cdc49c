import path from 'node:path';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { collectScratch } from '../src/cursors/collector.js';
import { Cursors } from '../src/cursors/cursors.js';
import type { StateStore } from '../src/cursors/state-store.js';
import type { Exports } from '../src/exports/exports.js';
import type { Feeds } from '../src/feeds/feeds.js';
import type { Catalog } from '../src/storage/catalog.js';
import { openWrites } from '../src/tables/open-writes.js';
import type { WriteEnvironment } from '../src/tables/environment.js';
import { openExports } from './export-service.js';
import { openFeeds } from './feed-service.js';
import { onceASecond } from './once-a-second.js';
import { type OpenRuntime, openRuntime } from './open-runtime.js';
import { repeat } from './repeat.js';
import { DEFAULTS, type ServiceOptions } from './settings.js';
import { observeSyncs } from './sync-status.js';
import { startUpkeep } from './upkeep-service.js';

/** The engine wired to its stores and threads. */
export interface Service {
  readonly cursors: Cursors;
  readonly feeds: Feeds;
  readonly exports: Exports;
  readonly writes: WriteEnvironment;
  readonly catalog: Catalog;
  readonly state: StateStore;
  readonly log: Logger;
  readonly metrics: Registry;
  /** Frees what no cursor, export or retained snapshot needs, and queues unfinished exports. This also runs by itself. */
  collect(): Promise<void>;
  /** Waits until this process has made the merges that are due. They also happen by themselves. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** Only the library of the store that is used is loaded. */
async function openStateStore(
  { data, redis }: ServiceOptions,
  storeId: string,
  onError: (error: Error) => void,
): Promise<StateStore> {
  if (redis !== undefined) {
    const { RedisStateStore } = await import('../persistence/redis/redis-state-store.js');
    return RedisStateStore.connect(redis, storeId, onError);
  }
  const { LmdbStateStore } = await import('../persistence/lmdb/lmdb-state-store.js');
  return new LmdbStateStore(path.join(data, 'state'));
}

export async function openService(options: ServiceOptions, opened?: OpenRuntime): Promise<Service> {
  const settings = { ...DEFAULTS, ...options };
  const { log, segmentRows } = settings;
  const { runtime, budgets, stopThreads } = opened ?? (await openRuntime(options));
  const { blobs, catalog } = runtime;
  const onRedisError = onceASecond(({ message }: Error) => log.warn(`Redis: ${message}`));
  const state = await openStateStore(options, catalog.storeId, onRedisError).catch(async (error: unknown) => {
    await stopThreads();
    throw error;
  });

  const { exports, sweeper, queue, metrics } = await openExports(runtime, budgets, settings);
  const everyMs = settings.collectEveryMs;
  const stopSweeping = repeat(
    async () => void (settings.collects && (await sweeper.sweep())),
    (err) => log.warn({ err }, 'sweeping exports failed'),
    { everyMs, firstMs: 0 },
  );

  const collect = async () => {
    if (!settings.collects) return;
    await state.removeExpired();
    await collectScratch(blobs, state);
  };
  const stopCollecting = repeat(collect, (err) => log.warn({ err }, 'collecting spills failed'), { everyMs });

  const writes = openWrites({ runtime, budgets, segmentRows });
  const upkeep = startUpkeep(writes, state, metrics, settings);
  const cursors = new Cursors(runtime, state, budgets);
  const { feeds, stop: stopAnnouncing } = await openFeeds(writes, state, cursors, settings, onRedisError);
  observeSyncs(metrics, runtime);

  return {
    cursors,
    feeds,
    writes,
    catalog,
    state,
    log,
    metrics,
    exports,
    async collect() {
      await collect();
      await sweeper.sweep(true);
      await upkeep.collector.collect();
    },
    compact: () => upkeep.compactor.considerAll().then(() => upkeep.compactor.settle()),
    async close() {
      await Promise.all([stopCollecting(), stopSweeping(), upkeep.stop()]);
      await queue.close();
      stopAnnouncing();
      await Promise.all([stopThreads(), state.close()]);
    },
  };
}
