import type { RequestHandler } from 'express';
import type { Logger } from 'pino';
import { Gauge, Histogram, type Registry } from 'prom-client';
import type { Admission } from './admission.js';

/** Counts each request, and at the level `debug` logs it. A route's pattern stands for the URL, which holds tokens. */
export function observeRequests(registry: Registry, log: Logger): RequestHandler {
  const durations = new Histogram({
    name: 'dogear_request_duration_seconds',
    help: 'Time from the arrival of a request to the end of its reply. The status 499 says that the reply was cut short.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.001, 0.005, 0.02, 0.1, 0.5, 2, 10, 30],
    registers: [registry],
  });
  return (request, response, next) => {
    const start = performance.now();
    response.on('close', () => {
      const seconds = (performance.now() - start) / 1000;
      const labels = {
        method: request.method,
        route: (request.route as { path: string } | undefined)?.path ?? 'none',
        status: response.writableFinished ? response.statusCode : 499,
      };
      durations.observe(labels, seconds);
      if (log.isLevelEnabled('debug')) log.debug({ ...labels, seconds }, 'request');
    });
    next();
  };
}

export function observeAdmission(registry: Registry, admission: Admission): void {
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers: [registry],
      collect() {
        this.set(read());
      },
    });
  gauge('dogear_requests_in_flight', 'Admitted requests whose reply has not ended.', () => admission.requests);
  gauge('dogear_feed_readers', 'Those of them that read or wait on a change feed.', () => admission.feedReaders.size);
  gauge('dogear_request_memory_bytes', 'Memory that admitted requests are taken to hold.', () => admission.heldBytes);
  gauge('dogear_request_memory_limit_bytes', 'What they may hold.', () => admission.budgetBytes);
}

export function answerMetrics(registry: Registry): RequestHandler {
  return async (_, response) => void response.type(registry.contentType).send(await registry.metrics());
}
