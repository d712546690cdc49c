import { availableParallelism } from 'node:os';
import path from 'node:path';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { LmdbStateStore } from '../persistence/lmdb/lmdb-state-store.js';
import { isS3, openBlobStore, requireConditionalWrites } from '../persistence/open-blob-store.js';
import { RedisStateStore } from '../persistence/redis/redis-state-store.js';
import { collectScratch } from '../src/cursors/collector.js';
import { Cursors } from '../src/cursors/cursors.js';
import type { StateStore } from '../src/cursors/state-store.js';
import type { Exports } from '../src/exports/exports.js';
import type { Feeds } from '../src/feeds/feeds.js';
import { type Budgets, budgetsFor } from '../src/plan/budgets.js';
import { Scheduler } from '../src/runtime/scheduler.js';
import { Cache } from '../src/storage/cache.js';
import { Catalog } from '../src/storage/catalog.js';
import { GRACE_MS } from '../src/storage/log/holds.js';
import { openWrites } from '../src/tables/open-writes.js';
import { SEGMENT_ROWS, type WriteEnvironment } from '../src/tables/environment.js';
import { openExports } from './export-service.js';
import { openFeeds } from './feed-service.js';
import { onceASecond } from './once-a-second.js';
import { repeat } from './repeat.js';
import { observeSyncs } from './sync-status.js';
import { startUpkeep } from './upkeep-service.js';
import { startWorkerThreads } from './worker-threads.js';

export const DEFAULTS = {
  threads: Math.min(availableParallelism(), 8),
  memoryBytes: 2 ** 30,
  maxRunMs: 3_600_000,
  maxSpillBytes: 32 * 2 ** 30,
  segmentRows: SEGMENT_ROWS,
  runsExports: true,
  retainMs: 3 * 86_400_000,
  graceMs: GRACE_MS,
  collectEveryMs: 5000,
  compacts: true,
  /** Whether it deletes what is no longer needed. */
  collects: true,
};

export interface ServiceOptions extends Partial<typeof DEFAULTS> {
  readonly data: string;
  readonly redis?: string;
  readonly orphanMs?: number;
  readonly feedPollMs?: number;
  readonly budgets?: Partial<Budgets>;
  readonly log: Logger;
}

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

/** The budgets stop growing below this, so a thread's tasks have no use for more. */
const MOST_TASK_BYTES = 2 ** 28;

export async function openService(options: ServiceOptions): Promise<Service> {
  const settings = { ...DEFAULTS, ...options };
  const { data, redis, log, threads, memoryBytes, maxRunMs, maxSpillBytes, segmentRows } = settings;
  // Each machine would have cursors of its own, and would collect the spills of the others'.
  if (isS3(data) && redis === undefined) throw new Error('--data in S3 needs --redis, to keep the cursors');
  const blobs = await openBlobStore(data);
  if (isS3(data)) await requireConditionalWrites(blobs);
  const catalog = await Catalog.open(blobs, settings);
  const onRedisError = onceASecond(({ message }: Error) => log.warn(`Redis: ${message}`));
  const state =
    redis === undefined
      ? new LmdbStateStore(path.join(data, 'state'))
      : await RedisStateStore.connect(redis, catalog.storeId, onRedisError);

  // A quarter of the memory is the main thread's cache. Tasks get up to half, and the rest is the workers' caches.
  const lanes = Math.max(1, threads);
  const taskBytes = Math.min(memoryBytes / 2 / lanes, MOST_TASK_BYTES);
  const cacheBytes = (memoryBytes * 0.75) / lanes - taskBytes;
  const workers = threads > 0 ? startWorkerThreads(threads, { data, cacheBytes }) : undefined;
  const budgets = { ...budgetsFor(taskBytes, lanes), cacheBytes: memoryBytes / 4, ...options.budgets };
  const runtime = {
    blobs,
    catalog,
    cache: new Cache(memoryBytes / 4),
    scheduler: workers && new Scheduler(workers),
    allowance: { runMs: maxRunMs, spillBytes: maxSpillBytes },
  };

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
      await Promise.all([workers?.stop(), state.close()]);
    },
  };
}
