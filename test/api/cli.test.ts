import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createClient } from '../support/client.js';
import { DOGEAR, freePort, removeFolder, scratchFolder, startProcess } from '../support/processes.js';
import { filesIn, NUMS_CSV } from '../support/services.js';

let folder;
let servers;

beforeEach(() => {
  folder = scratchFolder();
  servers = [];
});

afterEach(async () => {
  for (const server of servers) await server.stop();
  removeFolder(folder);
});

async function serve(args, variables = {}) {
  const env = { ...process.env, DOGEAR_PORT: '0', DOGEAR_THREADS: '0', DOGEAR_DRAIN_DELAY: '0', ...variables };
  const server = await startProcess(process.execPath, [DOGEAR, 'serve', ...args], /listening on (\S+)\n/, {
    cwd: folder,
    env,
  });
  servers.push(server);
  return { ...server, ...createClient(() => [server]) };
}

const writeFile = (name, text) => writeFileSync(path.join(folder, name), text);

test('a file is loaded once, again when it has changed, and never over other rows', async () => {
  const start = () => serve(['Sales 2024.csv']);
  const read = async (server) => (await server.get('/v1/tables/sales_2024/rows')).body;
  writeFile('Sales 2024.csv', 'id\n1\n');
  expect(await read(await start())).toMatchObject({ snapshot: 1, data: [{ id: 1 }] });
  expect(await read(await start())).toMatchObject({ snapshot: 1, data: [{ id: 1 }] });

  writeFile('Sales 2024.csv', 'name\nx\n');
  const server = await start();
  expect(await read(server)).toMatchObject({ snapshot: 2, data: [{ name: 'x' }] });

  await server.write("INSERT INTO sales_2024 VALUES ('y')").expect(200);
  writeFile('Sales 2024.csv', 'name\nz\n');
  await expect(start()).rejects.toThrow('did not come from this file');
  expect((await read(server)).data).toHaveLength(2);
});

test('a file that is loaded again keeps its indexes, and its materialized views follow', async () => {
  writeFile('sales.csv', 'id,shop,n,old\n1,a,5,x\n');
  writeFile('shops.csv', 'shop,gone\na,1\n');
  const first = await serve(['sales.csv', 'shops.csv']);
  const indexes = 'CREATE UNIQUE INDEX by_id ON sales (id DESC); CREATE INDEX by_gone ON shops (gone)';
  const view = 'CREATE MATERIALIZED VIEW sums AS SELECT shop, sum(n) AS n, max(old) FROM sales GROUP BY shop';
  await first.write(`${indexes}; CLUSTER sales USING by_id; ${view}`).expect(200);

  writeFile('sales.csv', 'id,shop,n,old,new\n1,b,1,x,0\n2,b,2,y,0\n3,c,7,z,0\n');
  writeFile('shops.csv', 'shop\na\n');
  const server = await serve(['sales.csv', 'shops.csv']);
  expect(await server.rows('SELECT id FROM sales')).toEqual([[3], [2], [1]]);
  expect((await server.write('INSERT INTO sales (id) VALUES (1)')).body.sqlstate).toBe('23505');
  expect((await server.write('DROP INDEX by_gone')).body.sqlstate).toBe('42704');
  await server.write("DELETE FROM sales WHERE old = 'y'").expect(200);
  expect(await server.rows('SELECT * FROM sums ORDER BY shop')).toEqual([
    ['b', '1', 'x'],
    ['c', '7', 'z'],
  ]);
});

test('a file of any format is loaded again when its options change', async () => {
  writeFile('Zip Codes.json.gz', gzipSync('[{"zip": 501}]'));
  const read = async (...args) => (await serve(['Zip Codes.json.gz', ...args])).rows('TABLE zip_codes');
  expect(await read()).toEqual([[501]]);
  expect(await read('--types', 'zip:text')).toEqual([['501']]);
});

test('a bad file stops the start, and is named with its line', async () => {
  writeFile('bad.csv', 'a,b\n1\n');
  await expect(serve(['bad.csv'])).rejects.toThrow('dogear: bad.csv: line 2, column 2');
});

test.each([
  // An address reserved for documentation, which no machine has.
  [['--host', '192.0.2.1'], 'not a loopback address'],
  [['--memory', 'lots'], 'such as 256MB'],
  [['--redis', './no-such-socket'], 'such as redis://'],
  [['--data', 's3://'], 'a directory or s3://'],
  [['--data', 's3://bucket'], 'needs --redis'],
  [['--anonymous', 'root'], 'read, write, admin'],
  [['a.csv', 'A.csv'], 'both be the table a'],
])('%j is refused before anything is opened', async (args, message) => {
  await expect(serve(args)).rejects.toThrow(message);
  expect(existsSync(path.join(folder, 'dogear-data'))).toBe(false);
});

test('options come from the environment, unless they are empty or given as flags', async () => {
  const port = String(await freePort());
  const variables = {
    DOGEAR_PORT: port,
    DOGEAR_DATA: 'unused',
    DOGEAR_PUBLIC_URL: 'https://data.example/api',
    DOGEAR_MEMORY: '',
  };
  const server = await serve(['--data', 'used'], variables);
  const { headers } = await server.query('VALUES (1), (2)', { limit: 1 });
  expect(server.url).toBe(`http://127.0.0.1:${port}`);
  expect(headers.link).toMatch('<https://data.example/api/v1/cursors/');
  expect(['used', 'unused'].map((name) => existsSync(path.join(folder, name)))).toEqual([true, false]);
});

test('the spills of an expired cursor are collected without being asked', async () => {
  const server = await serve(['--data', '.']);
  await server.load('nums', NUMS_CSV).expect(200);
  const { body } = await server.query('SELECT * FROM nums ORDER BY k', { limit: 1, ttl_s: 2 });
  expect(filesIn(folder, 'spills')).not.toEqual([]);
  await vi.waitFor(() => expect(readdirSync(path.join(folder, 'spills'))).toEqual([]), 50_000);
  await server.fetch(body.next_cursor).expect(410);
});

test('SIGTERM stops listening, lets a running request finish, and exits with 0', async () => {
  const server = await serve(['--threads', '1']);
  const headers = { 'Content-Type': 'text/csv', Expect: '100-continue' };
  const upload = request(`${server.url}/v1/tables/t/rows`, { method: 'POST', headers });
  await once(upload, 'continue');
  const stopped = server.stop('SIGTERM');
  await vi.waitFor(() => expect(server.get('/readyz')).rejects.toThrow('ECONNREFUSED'), 20_000);
  const [response] = await once(upload.end('id\n1\n2\n'), 'response');
  expect(await json(response)).toMatchObject({ row_count: 2 });
  await stopped;
  expect(server.child.exitCode).toBe(0);
});
