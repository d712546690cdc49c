import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import express, { type Express } from 'express';
import { DogearError } from '../../src/types/errors.js';
import type { Service } from '../service.js';
import { addExportRoutes } from './export-routes.js';
import { keepToLoopback } from './loopback.js';
import { answerProblems } from './problems.js';
import { addReadRoutes } from './read-routes.js';
import { addTableRoutes } from './table-routes.js';

export interface AppOptions {
  readonly publicUrl?: URL;
}

export function createApp(service: Service, { publicUrl }: AppOptions = {}): Express {
  const app = express().disable('x-powered-by').disable('etag');
  app.use(keepToLoopback(publicUrl));
  addReadRoutes(app, service, publicUrl);
  addTableRoutes(app, service);
  addExportRoutes(app, service);
  // The server listens only once it has started, and stops listening when it drains.
  app.get(['/healthz', '/readyz'], (_, response) => void response.json({ status: 'ok' }));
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
