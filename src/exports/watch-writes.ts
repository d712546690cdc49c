import type { Runtime } from '../runtime/execution.js';
import type { Scheduler } from '../runtime/scheduler.js';
import type { BlobStore } from '../storage/blob-store.js';

function overriding<T extends object>(original: T, methods: Partial<T>): T {
  return Object.assign(Object.create(original) as T, methods);
}

/** The same runtime, which calls `onSettled` after each put on this thread and each task on another. */
export function watchWrites(runtime: Runtime, onSettled: () => void): Runtime {
  const { blobs, scheduler } = runtime;
  return {
    ...runtime,
    blobs: overriding<BlobStore>(blobs, { put: (...args) => blobs.put(...args).finally(onSettled) }),
    scheduler:
      scheduler &&
      overriding<Scheduler>(scheduler, {
        run: <Value>(...args: Parameters<Scheduler['run']>) => scheduler.run<Value>(...args).finally(onSettled),
      }),
  };
}
