import { isS3, openBlobStore, requireConditionalWrites } from '../persistence/open-blob-store.js';
import { type Budgets, budgetsFor } from '../src/plan/budgets.js';
import type { Runtime } from '../src/runtime/execution.js';
import { Scheduler } from '../src/runtime/scheduler.js';
import { Cache } from '../src/storage/cache.js';
import { Catalog } from '../src/storage/catalog.js';
import { DEFAULTS, type ServiceOptions } from './settings.js';
import { startWorkerThreads } from './worker-threads.js';

export interface OpenRuntime {
  readonly runtime: Runtime;
  readonly budgets: Budgets;
  readonly stopThreads: () => Promise<void>;
}

/** The budgets stop growing below this, so a thread's tasks have no use for more. */
const MOST_TASK_BYTES = 2 ** 28;

/** Opens the data store and starts the worker threads. It imports little, so they can start while the rest is loaded. */
export async function openRuntime(options: ServiceOptions): Promise<OpenRuntime> {
  const settings = { ...DEFAULTS, ...options };
  const { data, redis, threads, memoryBytes, maxRunMs, maxSpillBytes } = settings;
  // Each machine would have cursors of its own, and would collect the spills of the others'.
  if (isS3(data) && redis === undefined) throw new Error('--data in S3 needs --redis, to keep the cursors');
  const blobs = await openBlobStore(data);
  if (isS3(data)) await requireConditionalWrites(blobs);
  const catalog = await Catalog.open(blobs, settings);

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
  return { runtime, budgets, stopThreads: async () => workers?.stop() };
}
