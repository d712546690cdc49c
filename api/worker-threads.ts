import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import type { Answer, WorkerThreads } from '../src/runtime/threads.js';
import { DogearError } from '../src/types/errors.js';
import type { Reply, WorkerSettings } from './worker.js';

export function startWorkerThreads(count: number, settings: WorkerSettings): WorkerThreads & { stop(): Promise<void> } {
  const pool = new Piscina<object, Reply>({
    filename: createRequire(import.meta.url).resolve('#worker'),
    minThreads: count,
    maxThreads: count,
    workerData: settings,
    recordTiming: false,
    // An idle worker must keep its event loop running, to finish closing files and to collect its garbage.
    atomics: 'disabled',
  });
  return {
    count,
    async send<Value>(message: object) {
      const reply = await pool.run(message);
      if ('error' in reply) throw new DogearError(reply.error.code, reply.error.message, reply.error.details);
      return reply as Answer<Value>;
    },
    stop: () => pool.destroy(),
  };
}
