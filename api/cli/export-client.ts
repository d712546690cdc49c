import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure, Part } from '../../src/exports/records.js';

export interface RemoteFile {
  readonly bytes: number;
  readonly parts: readonly Pick<Part, 'bytes' | 'sha256'>[];
}

/** An export as the API describes it. */
export interface RemoteExport extends RemoteFile {
  readonly id: string;
  readonly status: string;
  readonly rows: number;
  readonly progress: number;
  readonly partition_by?: string;
  readonly partitions_of?: string;
  readonly error?: Failure;
}

export interface Manifest {
  readonly id: string;
  readonly files: readonly (RemoteFile & { readonly name: string })[];
}

/** 502 and 504 are a proxy's words for a server that is away. */
const PASSING_STATUSES = [429, 502, 503, 504];
const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 2000;
/** A silent server counts as a broken connection after the time allowed for retries, kept within these bounds. */
const SILENCE_MS = { least: 5000, most: 30_000 };

/** A failure that another attempt may not meet. */
export class Setback extends Error {
  constructor(
    message: string,
    readonly waitMs = 0,
  ) {
    super(message);
  }
}

/** `fetch` reports a connection that is refused or broken as a TypeError with a cause. */
function asSetback(error: unknown): Setback | undefined {
  if (error instanceof Setback) return error;
  if (!(error instanceof TypeError && error.cause instanceof Error)) return undefined;
  return new Setback(error.cause.message || error.message);
}

export function describeFailure({ detail, sqlstate, hint }: Failure): string {
  return `${detail}${sqlstate ? ` (SQLSTATE ${sqlstate})` : ''}${hint ? `\nHint: ${hint}` : ''}`;
}

/** `fetch` by itself would wait five minutes for a frozen server. Only time spent waiting for the server counts. */
async function fetchPatiently(url: string, init: RequestInit | undefined, silenceMs: number): Promise<Response> {
  const controller = new AbortController();
  const heard = <T>(waiting: Promise<T>) => {
    const timer = setTimeout(() => controller.abort(new Setback('the server has gone silent')), silenceMs);
    return waiting.finally(() => clearTimeout(timer));
  };
  const response = await heard(fetch(url, { ...init, signal: controller.signal }));
  const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
  if (!reader) return response;
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const chunk = await heard(reader.read());
      if (chunk.done) stream.close();
      else stream.enqueue(chunk.value);
    },
    cancel: () => reader.cancel(),
  });
  return new Response(body, response);
}

/** Calls the export routes of a server. */
export class ExportClient {
  private readonly base: string;

  constructor(
    url: URL,
    private readonly retryMs: number,
  ) {
    this.base = `${url.href.replace(/\/$/, '')}/v1/exports`;
  }

  /** The key makes it safe to send the request again. */
  create(request: object, key: string): Promise<RemoteExport> {
    const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
    return this.describe('', { method: 'POST', headers, body: JSON.stringify(request) });
  }

  get(id: string): Promise<RemoteExport> {
    return this.describe(`/${encodeURIComponent(id)}`);
  }

  manifest(id: string): Promise<Manifest> {
    return this.describe(`/${encodeURIComponent(id)}/manifest`);
  }

  /** One attempt, which throws unless the reply is a success. */
  async send(path: string, init?: RequestInit): Promise<Response> {
    const silenceMs = Math.min(Math.max(this.retryMs, SILENCE_MS.least), SILENCE_MS.most);
    const response = await fetchPatiently(this.base + path, init, silenceMs);
    if (response.ok) return response;
    const problem = (await response.json().catch(() => undefined)) as Failure | undefined;
    const message = problem?.detail ? describeFailure(problem) : `the server answered ${response.status}`;
    if (!PASSING_STATUSES.includes(response.status)) throw new Error(message);
    throw new Setback(message, 1000 * (Number(response.headers.get('Retry-After')) || 0));
  }

  /** Repeats `attempt` through setbacks, and gives up once `position` has stood still for the time allowed. */
  async persist<T>(attempt: () => Promise<T>, position = () => 0): Promise<T> {
    let stuck: { readonly at: number; readonly since: number; delay: number } | undefined;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const setback = asSetback(error);
        if (!setback) throw error;
        if (!stuck || position() > stuck.at) {
          stuck = { at: position(), since: performance.now(), delay: FIRST_DELAY_MS };
          console.error(`dogear: ${setback.message}; trying again`);
        }
        const left = stuck.since + this.retryMs - performance.now();
        if (left <= 0) throw new Error(`gave up on ${new URL(this.base).origin}: ${setback.message}`, { cause: error });
        await sleep(Math.min(left, Math.max(setback.waitMs, stuck.delay)));
        stuck.delay = Math.min(stuck.delay * 2, LONGEST_DELAY_MS);
      }
    }
  }

  private describe<T>(path: string, init?: RequestInit): Promise<T> {
    return this.persist(async () => {
      const response = await this.send(path, init);
      if (!response.headers.get('Content-Type')?.startsWith('application/json'))
        throw new Error(`${this.base} does not answer as a Dogear server does`);
      return (await response.json()) as T;
    });
  }
}
