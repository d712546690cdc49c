import { setTimeout as sleep } from 'node:timers/promises';
import { type Journal, since } from './journal.js';

export interface Call {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string;
}

export interface Reply {
  readonly status: number;
  readonly body: Buffer;
}

const RETRIED = [429, 502, 503, 504];
/** A request that may be in a frozen server is sent again after this long, so the server wakes up to a stale copy. */
const PATIENCE_MS = 1500;
const GIVE_UP_MS = 120_000;

export function parsed<Body>({ status, body }: Reply, ...expected: number[]): Body {
  if (!expected.includes(status)) throw new Error(`unexpected ${status}: ${body.toString().slice(0, 500)}`);
  return JSON.parse(body.toString()) as Body;
}

function describe(failure: Reply | Error): string {
  if (failure instanceof Error) return `${failure.message} (${String(failure.cause)})`;
  return `${failure.status} ${String(failure.body).replace(/\s+/g, ' ')}`;
}

/** Retries as users should. A failure that no fault explains fails the run, and a rolling restart explains none. */
export class Client {
  constructor(
    private readonly url: string,
    private readonly journal: Journal,
  ) {}

  async send(path: string, call: Call = {}): Promise<Reply> {
    const { journal } = this;
    for (const first = performance.now(); ; await sleep(100)) {
      const start = performance.now();
      const reply = await this.attempt(path, call).catch((error: Error) => error);
      const faults = journal.inEffect(since(start));
      if (faults.delete('rolling restart') && faults.size === 0) journal.count('requests during rolling restarts');
      if (!(reply instanceof Error) && !RETRIED.includes(reply.status)) return reply;
      const failure = describe(reply);
      const request = `${call.method ?? 'GET'} ${path}`;
      if (faults.size === 0) throw new Error(`${request} failed, and no fault excuses it: ${failure}`);
      if (performance.now() - first > GIVE_UP_MS) throw new Error(`${request} keeps failing: ${failure}`);
      journal.count('requests retried');
    }
  }

  post(path: string, body: object, headers?: Record<string, string>): Promise<Reply> {
    return this.send(path, { method: 'POST', headers, body: JSON.stringify(body) });
  }

  private async attempt(path: string, call: Call): Promise<Reply> {
    const controller = new AbortController();
    const start = performance.now();
    const watch = setInterval(() => {
      const isFrozen = this.journal.inEffect(since(performance.now())).has('SIGSTOP');
      if (isFrozen || performance.now() - start > GIVE_UP_MS) controller.abort();
    }, PATIENCE_MS);
    try {
      const response = await fetch(this.url + path, { ...call, redirect: 'manual', signal: controller.signal });
      return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
    } finally {
      clearInterval(watch);
    }
  }
}
