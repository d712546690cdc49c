import express, { type Express } from 'express';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { DogearError } from '../../src/types/errors.js';
import { answerMetrics } from './metrics.js';
import { addProbes, type Lifecycle } from './probes.js';
import { answerProblems } from './problems.js';

/** All that `dogear worker` serves. It shows no data, so it needs no access control. */
export function createWorkerApp(lifecycle: Lifecycle, registry: Registry, log: Logger): Express {
  const app = express().disable('x-powered-by').disable('etag');
  addProbes(app, lifecycle);
  app.get('/metrics', answerMetrics(registry));
  app.use(() => {
    throw new DogearError('not_found', 'a worker serves only /healthz, /readyz and /metrics');
  });
  return app.use(answerProblems(log));
}
