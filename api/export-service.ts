import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import { LocalQueue } from '../persistence/queue/local-queue.js';
import { ExportStore } from '../src/exports/export-store.js';
import { Exports } from '../src/exports/exports.js';
import type { StepQueue } from '../src/exports/step-queue.js';
import { Stepper } from '../src/exports/stepper.js';
import { Sweeper } from '../src/exports/sweeper.js';
import type { Budgets } from '../src/plan/budgets.js';
import type { Runtime } from '../src/runtime/execution.js';
import { ExportMetrics } from './export-metrics.js';
import { onceASecond } from './once-a-second.js';

export interface ExportSettings {
  readonly redis?: string;
  readonly runsExports: boolean;
  readonly retainMs: number;
  readonly log: Logger;
}

export interface ExportService {
  readonly exports: Exports;
  readonly sweeper: Sweeper;
  readonly queue: StepQueue;
  readonly metrics: Registry;
}

/** Wires exports to BullMQ if there is a Redis, and otherwise to a queue in this process. */
export async function openExports(
  runtime: Runtime,
  budgets: Budgets,
  settings: ExportSettings,
): Promise<ExportService> {
  const { redis, runsExports, retainMs, log } = settings;
  const onError = onceASecond((err: unknown) => log.warn({ err }, 'work on exports failed and will be tried again'));
  const queue =
    redis === undefined
      ? new LocalQueue(onError)
      : await (
          await import('../persistence/queue/bull-queue.js')
        ).BullQueue.connect(redis, runtime.catalog.storeId, onError);
  const store = new ExportStore(runtime.blobs);
  const metrics = new Registry();
  if (runsExports) {
    const observer = new ExportMetrics(metrics, log);
    const stepper = new Stepper(runtime, store, queue, observer);
    // More steps than threads, so that some can upload while others encode.
    await queue.work((lane) => observer.timeStep(() => stepper.step(lane)), runtime.scheduler?.window ?? 1);
  }
  return {
    exports: new Exports(store, queue, runtime.catalog, budgets, retainMs),
    sweeper: new Sweeper(store, queue, retainMs),
    queue,
    metrics,
  };
}
