import { Pool } from 'undici';
import type { QueryName } from './peers/peer.js';
import type { System } from './systems.js';

const pools = new Map<string, Pool>();

function poolFor(url: string): Pool {
  const pool = pools.get(url) ?? new Pool(url);
  pools.set(url, pool);
  return pool;
}

export async function closeConnections(): Promise<void> {
  await Promise.all([...pools.values()].map((pool) => pool.destroy()));
}

/** Receives a whole reply without parsing it, so that the client takes little of the machine. */
export function get(url: string, path: string, onHeaders?: (headers: Buffer[]) => void): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let status = 0;
  return new Promise((resolve, reject) => {
    poolFor(url).dispatch(
      { method: 'GET', path },
      {
        onConnect: () => undefined,
        onHeaders: (code, headers) => {
          status = code;
          onHeaders?.(headers);
          return true;
        },
        onData: (chunk) => chunks.push(chunk) > 0,
        onComplete: () =>
          status === 200 ? resolve(chunks) : reject(new Error(`${url}: ${status} ${chunks.join('')}`)),
        onError: reject,
      },
    );
  });
}

/** A page's rows, with numbers and times in one spelling for all systems. */
export function rowsOf(reply: readonly Buffer[]): string[][] {
  const { data } = JSON.parse(Buffer.concat(reply).toString()) as {
    data: Record<string, string | number>[];
  };
  const spell = ([name, value]: [string, string | number]) =>
    name === 'amount'
      ? Number(value).toFixed(2)
      : name === 'ordered_at'
        ? String(value).replace(' ', 'T')
        : String(value);
  return data.map((row) => Object.entries(row).map(spell));
}

/** A client that pages one query. Each page goes to the other process, unless the system pins its readers. */
export class Reader {
  token: string | undefined;

  constructor(
    private readonly system: System,
    private readonly query: QueryName,
    private readonly limit: number,
    private turn = 0,
  ) {}

  private get url(): string {
    const { servers, pinned } = this.system;
    return servers[(pinned ? this.turn : this.turn++) % servers.length].url;
  }

  /** After the last page it starts again. */
  next(): Promise<Buffer[]> {
    return get(this.url, this.system.pagePath(this.query, this.limit, this.token), (headers) => {
      const texts = headers.map(String);
      const at = texts.findIndex((text) => text.toLowerCase() === this.system.tokenHeader);
      this.token = at < 0 ? undefined : texts[at + 1];
    });
  }

  async nextRows(): Promise<string[][]> {
    return rowsOf(await this.next());
  }

  /** Mean milliseconds a page. */
  async time(pages: number): Promise<number> {
    const start = performance.now();
    for (let page = 0; page < pages; page++) await this.next();
    return (performance.now() - start) / pages;
  }

  async close(): Promise<void> {
    if (this.token === undefined) return;
    await (await poolFor(this.url).request({ method: 'DELETE', path: this.system.closePath(this.token) })).body.dump();
  }
}
