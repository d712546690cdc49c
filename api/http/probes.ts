import type { IRouter } from 'express';

/** An `unready` process still works as usual. In a `draining` one, requests for rows stop as at their deadline. */
export interface Lifecycle {
  phase: 'ready' | 'unready' | 'draining';
}

/** A store that is away does not make a process unready: it is away for all of them, and their 503 says more. */
export function addProbes(router: IRouter, lifecycle: Lifecycle): void {
  router.get('/healthz', (_, response) => void response.json({ status: 'ok' }));
  router.get('/readyz', (_, response) => {
    if (lifecycle.phase === 'ready') response.json({ status: 'ok' });
    else response.status(503).json({ status: 'draining' });
  });
}
