import { Agent, fetch } from 'undici';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { range } from '../support/client.js';
import { useFleet } from '../support/fleet.js';
import { startNginx } from '../support/nginx.js';
import { freePort } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';

describe.skipIf(!hasProgram('nginx') || !hasProgram('openssl'))('behind nginx, with TLS and a path prefix', () => {
  const dogear = useFleet('LMDB', ['--memory', '64MB']);
  beforeAll(async () => void (await dogear.load('nums', `id\n${range(0, 1000).join('\n')}`).expect(200)));

  /** Returns the way to fetch a path through the proxy. It leaves redirects to the caller. */
  async function proxy(port, servers, directives = '') {
    const nginx = await startNginx(port, servers, directives);
    const dispatcher = new Agent({ connect: { ca: nginx.ca } });
    onTestFinished(() => dispatcher.destroy().then(nginx.stop));
    return (address, query = undefined) => {
      const url = query ? `${nginx.url}${address}?${new URLSearchParams(query)}` : address;
      expect(url.slice(0, nginx.url.length + 1)).toBe(`${nginx.url}/`);
      return fetch(url, { dispatcher, redirect: 'manual' });
    };
  }

  /** The ids and the statuses that following links and redirects gives. */
  async function follow(get, path, query) {
    const [ids, statuses] = [[], new Set()];
    for (let response = await get(path, query); ;) {
      statuses.add(response.status);
      expect([200, 303]).toContain(response.status);
      ids.push(...((await response.json()).data ?? []).map(({ id }) => id));
      const next = response.headers.get('location') ?? /<(.+)>/.exec(response.headers.get('link'))?.[1];
      if (next === undefined) return { ids, statuses };
      response = await get(new URL(next, response.url).href);
    }
  }

  async function expectAllRows(get) {
    expect((await follow(get, '/v1/tables/nums/rows', { limit: 300 })).ids).toEqual(range(0, 1000));
    const sorted = await follow(get, '/v1/query', { sql: 'SELECT id FROM nums ORDER BY -id', limit: 300, wait_ms: 0 });
    expect(sorted).toEqual({ ids: range(0, 1000).reverse(), statuses: new Set([200, 303]) });
  }

  test.each([
    ['its defaults', ''],
    ['HTTP/1.1 and forwarding headers', 'proxy_http_version 1.1; proxy_set_header X-Forwarded-Proto $scheme;'],
  ])('links are right with %s', async (_, directives) => {
    await expectAllRows(await proxy(await freePort(), dogear.servers, directives));
  });

  test('links are right with --public-url when the proxy leaves no trace', async () => {
    const port = await freePort();
    const servers = await Promise.all(
      [0, 1].map(() => dogear.start(['--public-url', `https://127.0.0.1:${port}/dogear`])),
    );
    onTestFinished(() => Promise.all(servers.map((server) => server.stop())));
    await expectAllRows(await proxy(port, servers, 'proxy_http_version 1.1; proxy_set_header Host $http_host;'));
  });

  test('a sort that takes longer than the gateway waits comes through with wait_ms', async () => {
    const get = await proxy(await freePort(), dogear.servers, 'proxy_read_timeout 2s; proxy_next_upstream off;');
    const query = (millions) => ({
      sql: `SELECT a.id FROM nums a, nums b, nums c WHERE c.id < ${millions} ORDER BY c.id, b.id, a.id`,
      offset: millions * 1e6 - 1000,
      wait_ms: 200,
    });
    // The sort grows until it outlasts the gateway on this machine.
    for (let millions = 2, elapsed = 0; elapsed < 2000 && millions <= 32; millions *= 2) {
      const start = performance.now();
      expect((await follow(get, '/v1/query', query(millions))).ids).toEqual(range(0, 1000));
      elapsed = performance.now() - start;
    }
  });

  test('a stream that fails does not look complete, though HTTP/1.0 ends a body by closing', async () => {
    const get = await proxy(await freePort(), dogear.servers, 'proxy_http_version 1.0;');
    const sql = 'SELECT 1 / (a.id * 50 + b.id - 49999) FROM nums a, nums b WHERE b.id < 50';
    const read = async (query) => {
      const response = await get('/v1/query', { format: 'csv', ...query });
      if (response.status !== 200) throw new Error(await response.text());
      return response.text();
    };
    expect((await read({ sql: `${sql} LIMIT 30000` })).split('\n')).toHaveLength(30_002);
    await expect(read({ sql }).then(({ length }) => length)).rejects.toThrow();
  });
});
