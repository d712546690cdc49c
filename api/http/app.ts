import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import express, { type Express } from 'express';
import { Registry } from 'prom-client';
import { DogearError } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { DEFAULTS } from '../settings.js';
import { Admission } from './admission.js';
import { admitAnonymous, type Role } from './anonymous.js';
import { addExportRoutes } from './export-routes.js';
import { addLoadRoute } from './load-route.js';
import { keepToLoopback } from './loopback.js';
import { answerMetrics, observeAdmission, observeRequests } from './metrics.js';
import { addPartitionRoutes } from './partition-routes.js';
import { addProbes, type Lifecycle } from './probes.js';
import { answerProblems } from './problems.js';
import { addReadRoutes } from './read-routes.js';
import { addTableRoutes } from './table-routes.js';

export interface AppOptions {
  readonly publicUrl?: URL;
  /** Without a role, the server keeps to loopback. */
  readonly anonymous?: Role;
  readonly memoryBytes?: number;
  readonly lifecycle?: Lifecycle;
  readonly registry?: Registry;
}

export function createApp(service: Service, options: AppOptions = {}): Express {
  const {
    publicUrl,
    anonymous,
    lifecycle = { phase: 'ready' },
    registry = Registry.merge([service.metrics]),
  } = options;
  const admission = new Admission(options.memoryBytes ?? DEFAULTS.memoryBytes, lifecycle);
  observeAdmission(registry, admission);

  const app = express().disable('x-powered-by').disable('etag');
  addProbes(app, lifecycle);
  app.use(observeRequests(registry, service.log));
  if (anonymous) admitAnonymous(app, anonymous, publicUrl);
  else app.use(keepToLoopback(publicUrl));
  app.get('/metrics', answerMetrics(registry));
  app.use(admission.admit);
  addReadRoutes(app, service, publicUrl);
  addTableRoutes(app, service);
  addPartitionRoutes(app, service);
  addLoadRoute(app, service);
  addExportRoutes(app, service);
  app.get('/openapi.yaml', async (_, response) => {
    response.type('application/yaml').send(await readFile(createRequire(import.meta.url).resolve('#openapi'), 'utf8'));
  });
  app.use(({ method }) => {
    throw new DogearError('not_found', `there is no such route for ${method}`, {
      hint: 'GET /openapi.yaml lists the routes.',
    });
  });
  app.use(answerProblems(service.log));
  return app;
}
