import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import type { Answer, WorkerThreads } from '../src/runtime/threads.js';
import { DogearError } from '../src/types/errors.js';
import type { Reply, WorkerSettings } from './worker.js';

export function startWorkerThreads(count: number, settings: WorkerSettings): WorkerThreads & { stop(): Promise<void> } {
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
