import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Piscina } from 'piscina';
import type { Answer, WorkerThreads } from '../src/runtime/threads.js';
import { DogearError } from '../src/types/errors.js';
import type { Reply, WorkerSettings } from './worker.js';

/**
 * Queries make short-lived arrays so fast that V8 collects often. With these it frees them before they can set off a full
 * collection, keeps its optimized code through one, and inlines all the writers of a row. V8 reads each at every use, so
 * they can be set in a running process, which is not so for its other collector flags.
 */
const V8_FLAGS = ['--no-concurrent-array-buffer-sweeping', '--retain-maps-for-n-gc=1000'];

export function startWorkerThreads(count: number, settings: WorkerSettings): WorkerThreads & { stop(): Promise<void> } {
  V8_FLAGS.forEach((flag) => setFlagsFromString(flag));
  // A pool for each thread lets the scheduler choose among them.
  const pools = Array.from(
    { length: count },
    () =>
      new Piscina<object, Reply>({
        filename: createRequire(import.meta.url).resolve('#worker'),
        minThreads: 1,
        maxThreads: 1,
        workerData: settings,
        recordTiming: false,
        // An idle worker must keep its event loop running, to finish closing files and to collect its garbage.
        atomics: 'disabled',
      }),
  );
  return {
    count,
    async send<Value>(thread: number, message: object) {
      const reply = await pools[thread].run(message);
      if ('error' in reply) throw new DogearError(reply.error.code, reply.error.message, reply.error.details);
      return reply as Answer<Value>;
    },
    async stop() {
      await Promise.all(pools.map((pool) => pool.destroy()));
    },
  };
}
