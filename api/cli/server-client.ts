import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import type { Failure } from '../../src/exports/records.js';
import { delay, httpUrl } from './option-values.js';

export interface ServerOptions {
  readonly url: URL;
  readonly retryFor: number;
}

const DEFAULT_URL = 'http://127.0.0.1:4680';

export function serverOptions(): Option[] {
  return [
    new Option('--url <url>', 'the server').argParser(httpUrl).default(new URL(DEFAULT_URL), DEFAULT_URL),
    new Option('--retry-for <time>', 'how long to keep trying while the server is away or busy')
      .argParser(delay)
      .default(120_000, '2m'),
  ];
}

/** 502 and 504 are a proxy's words for a server that is away. */
const PASSING_STATUSES = [429, 502, 503, 504];
const FIRST_DELAY_MS = 50;
const LONGEST_DELAY_MS = 2000;
/** A silent server counts as a broken connection after the time allowed for retries, kept within these bounds. */
const SILENCE_MS = { least: 5000, most: 30_000 };
const GONE_SILENT = 'the server has gone silent';
const PROBE_MS = 1000;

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

export function describeFailure({ detail, sqlstate, hint }: Pick<Failure, 'detail' | 'sqlstate' | 'hint'>): string {
  return `${detail}${sqlstate ? ` (SQLSTATE ${sqlstate})` : ''}${hint ? `\nHint: ${hint}` : ''}`;
}

/** `fetch` by itself would wait five minutes for a frozen server. Only time spent waiting for the server counts. */
async function fetchPatiently(url: string, init: RequestInit | undefined, silenceMs: number): Promise<Response> {
  const controller = new AbortController();
  const heard = <T>(waiting: Promise<T>) => {
    const timer = setTimeout(() => controller.abort(new Setback(GONE_SILENT)), silenceMs);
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

/** Unlike `fetch`, this keeps no copy of the body, and waits as long as the server needs to take it in. */
function postStream(url: string, headers: Record<string, string>, body: Readable, signal: AbortSignal) {
  const request = (url.startsWith('https:') ? httpsRequest : httpRequest)(url, { method: 'POST', headers });
  request.setSocketKeepAlive(true, SILENCE_MS.most);
  return new Promise<Response>((resolve, reject) => {
    const broken = (error: NodeJS.ErrnoException) => reject(new Setback(error.message || String(error.code)));
    const answered = async (reply: IncomingMessage) =>
      new Response(await buffer(reply), { status: reply.statusCode, headers: reply.headers as Record<string, string> });
    request.on('error', broken).on('response', (reply) => void answered(reply).then(resolve, broken));
    signal.addEventListener('abort', () => broken(signal.reason as Setback));
    body.on('error', reject).pipe(request);
  }).finally(() => {
    body.destroy();
    request.destroy();
  });
}

async function successOf(response: Response): Promise<Response> {
  if (response.ok) return response;
  const problem = (await response.json().catch(() => undefined)) as Failure | undefined;
  const message = problem?.detail ? describeFailure(problem) : `the server answered ${response.status}`;
  if (!PASSING_STATUSES.includes(response.status)) throw new Error(message);
  throw new Setback(message, 1000 * (Number(response.headers.get('Retry-After')) || 0));
}

/** Calls the routes below one path of a server. An error with a cause is an outage, and any other a refusal. */
export class ServerClient {
  private readonly base: string;
  private readonly healthUrl: string;
  private readonly retryMs: number;
  private readonly silenceMs: number;

  constructor({ url, retryFor }: ServerOptions, path: string) {
    const root = url.href.replace(/\/$/, '');
    this.base = root + path;
    this.healthUrl = `${root}/healthz`;
    this.retryMs = retryFor;
    this.silenceMs = Math.min(Math.max(retryFor, SILENCE_MS.least), SILENCE_MS.most);
  }

  /** One attempt, which throws unless the reply is a success. */
  async send(path: string, init?: RequestInit): Promise<Response> {
    return successOf(await fetchPatiently(this.base + path, init, this.silenceMs));
  }

  /** The same for a POST of any size. It may take any time, as long as the server answers other requests meanwhile. */
  async upload(path: string, headers: Record<string, string>, body: Readable): Promise<Response> {
    const controller = new AbortController();
    const { signal } = controller;
    const watch = async () => {
      for (;;) {
        await sleep(PROBE_MS, undefined, { signal });
        const limit = AbortSignal.timeout(this.silenceMs);
        // A server that is draining refuses the connection, and still finishes the upload.
        await fetch(this.healthUrl, { method: 'HEAD', signal: AbortSignal.any([signal, limit]) }).catch(
          () => undefined,
        );
        if (limit.aborted) controller.abort(new Setback(GONE_SILENT));
      }
    };
    watch().catch(() => undefined);
    return successOf(await postStream(this.base + path, headers, body, signal).finally(() => controller.abort()));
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

  /** Persists until there is a reply, and reads that as JSON. */
  json<T>(attempt: () => Promise<Response>): Promise<T> {
    return this.persist(async () => {
      const response = await attempt();
      if (!response.headers.get('Content-Type')?.startsWith('application/json'))
        throw new Error(`${this.base} does not answer as a Dogear server does`);
      return (await response.json()) as T;
    });
  }
}
