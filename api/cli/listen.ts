import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { Lifecycle } from '../http/probes.js';
import type { Service } from '../service.js';
import type { ProcessOptions } from './process-options.js';

/** An upload may take any time, SQL in a URL may be long, and a proxy's idle connections must close from its side. */
const SETTINGS = { requestTimeout: 0, headersTimeout: 60_000, maxHeaderSize: 256 * 1024, keepAliveTimeout: 75_000 };

/** How long the stores may take to close after `--drain-timeout`. */
const CLOSE_MS = 4000;

/** Closing a port resets the connections that wait to be accepted, so this waits for a moment with none. */
async function acceptBacklog(server: Server): Promise<void> {
  const giveUpAt = performance.now() + 1000;
  let accepted = 0;
  server.on('connection', () => accepted++);
  for (let seen = -1; seen < accepted && performance.now() < giveUpAt;) {
    seen = accepted;
    await nextTurn();
    await nextTurn();
  }
}

function trackConnections(server: Server): ReadonlySet<Socket> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  return sockets;
}

async function finishReplies(server: Server): Promise<void> {
  await acceptBacklog(server);
  const closeIdle = setInterval(() => server.closeIdleConnections(), 100);
  await once(server.close(), 'close');
  clearInterval(closeIdle);
}

/** A second signal ends the process at once, which loses nothing either. SIGINT, from a terminal, has no delay. */
function drainOnSignal(server: Server, service: Service, lifecycle: Lifecycle, options: ProcessOptions): void {
  const { log } = service;
  const sockets = trackConnections(server);
  const drain = async (signal: NodeJS.Signals) => {
    lifecycle.phase = 'unready';
    log.info({ signal }, 'unready');
    if (signal === 'SIGTERM') await sleep(options.drainDelay);
    lifecycle.phase = 'draining';
    log.info('draining');
    setTimeout(() => {
      log.warn('breaking off the replies that outlast --drain-timeout');
      // In HTTP/1.0 an ordinary close would pass for the end of the body.
      for (const socket of sockets) socket.resetAndDestroy();
      // With a transaction of LMDB open, `process.exit` would wait for ever.
      setTimeout(() => process.kill(process.pid, 'SIGKILL'), CLOSE_MS);
    }, options.drainTimeout);
    await finishReplies(server);
    await service.close();
    log.info('stopped');
    process.exit(0);
  };
  const onSignal = (signal: NodeJS.Signals) => {
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
    void drain(signal);
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
}

/** Serves an app until a signal has drained the process. Returns its URL. */
export async function listen(
  service: Service,
  options: ProcessOptions,
  createApp: (lifecycle: Lifecycle, registry: Registry) => RequestListener,
): Promise<string> {
  const { host, port } = options;
  const lifecycle: Lifecycle = { phase: 'ready' };
  const registry = Registry.merge([service.metrics]);
  collectDefaultMetrics({ register: registry });
  const app = createApp(lifecycle, registry);
  const server = createServer(SETTINGS, (request, response) => {
    // Clients move to other processes before this one closes a connection under them.
    if (lifecycle.phase !== 'ready') response.setHeader('Connection', 'close');
    app(request, response);
  });
  await once(server.listen(port, host), 'listening');
  drainOnSignal(server, service, lifecycle, options);
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
