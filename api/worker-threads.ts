import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import type { WorkerThreads } from '../src/runtime/scheduler.js';
import type { TaskMessage, TaskReply } from '../src/runtime/task.js';
import type { WorkerSettings } from './worker.js';

export function startWorkerThreads(count: number, settings: WorkerSettings): WorkerThreads & { stop(): Promise<void> } {
  const pool = new Piscina<TaskMessage, TaskReply>({
    filename: createRequire(import.meta.url).resolve('#worker'),
    minThreads: count,
    maxThreads: count,
    workerData: settings,
    recordTiming: false,
    // An idle worker must keep its event loop running, to finish closing files and to collect its garbage.
    atomics: 'disabled',
  });
  return { count, send: (message) => pool.run(message), stop: () => pool.destroy() };
}
