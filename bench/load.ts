import { deepStrictEqual } from 'node:assert';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { removeFolder, scratchFolder, startDogear, startPostgres } from '../test/support/processes.js';
import { fileOf, ORDERS, post, SCHEMAS, writeDataset } from './dataset.js';
import { figure, inRounds, median, printComparison, timed } from './report.js';
import { memoryOf } from './systems.js';

const ROUNDS = 5;

/** As durable as Dogear. With a minimal log, a table that is made and filled in one transaction is written only once. */
export const POSTGRES_SETTINGS = {
  fsync: 'on',
  wal_level: 'minimal',
  max_wal_senders: '0',
  shared_buffers: '2GB',
  maintenance_work_mem: '1GB',
  max_wal_size: '4GB',
};

export const TOTALS = `SELECT count(*)::text AS rows, sum(id * quantity + customer_id + length(product) + amount)::text AS sum,
  max(ordered_at)::text AS last FROM orders`;

function run(url: string, route: 'statements' | 'query', sql: string) {
  return post(`${url}/v1/${route}`, JSON.stringify({ sql })) as Promise<{ data: unknown[] }>;
}

function upload(url: string, file: string): Promise<unknown> {
  return post(`${url}/v1/tables/orders/rows?key=id`, createReadStream(file), 'text/csv');
}

async function loadDogear(url: string, file: string, declaresTypes: boolean): Promise<number> {
  await run(url, 'statements', 'DROP TABLE IF EXISTS orders');
  return timed(async () => {
    if (declaresTypes) await run(url, 'statements', `CREATE TABLE orders (${SCHEMAS.orders}, PRIMARY KEY (id))`);
    await upload(url, file);
  });
}

/** Adding the key afterwards is PostgreSQL's faster way. */
async function loadPostgres(client: pg.Client, file: string): Promise<number> {
  await client.query('DROP TABLE IF EXISTS orders');
  await client.query('CHECKPOINT');
  return timed(async () => {
    await client.query(`BEGIN; CREATE TABLE orders (${SCHEMAS.orders})`);
    await pipeline(
      createReadStream(file),
      client.query(copyFrom('COPY orders FROM STDIN (FORMAT csv, HEADER, FREEZE)')),
    );
    await client.query('ALTER TABLE orders ADD PRIMARY KEY (id); COMMIT');
  });
}

async function compareTimes(url: string, file: string): Promise<void> {
  const postgres = await startPostgres(POSTGRES_SETTINGS);
  const client = new pg.Client(postgres.url);
  try {
    await client.connect();
    const loaders = [
      () => loadDogear(url, file, false),
      () => loadDogear(url, file, true),
      () => loadPostgres(client, file),
    ];
    await loadPostgres(client, file);
    const { rows } = await client.query(TOTALS);
    for (const load of loaders.slice(0, 2)) {
      await load();
      deepStrictEqual((await run(url, 'query', TOTALS)).data, rows);
    }
    const names = ['Dogear, inferring the types', 'Dogear, into a declared table', 'PostgreSQL COPY and primary key'];
    const times = await inRounds(ROUNDS, loaders, (load) => load());
    printComparison(`Loading ${figure(ORDERS)} rows of CSV with a primary key, ms`, names, times, 'lower');
  } finally {
    await client.end();
    await postgres.stop();
  }
}

async function measurePages(url: string, file: string): Promise<void> {
  await post(`${url}/v1/tables/customers/rows`, createReadStream(fileOf(path.dirname(file), 'customers')), 'text/csv');
  const page = () => timed(() => run(url, 'query', 'SELECT * FROM customers LIMIT 100'));
  await page();
  const loading = loadDogear(url, file, false);
  const times: number[] = [];
  do times.push(await page());
  while (await Promise.race([loading.then(() => false), setTimeout(10, true)]));
  console.log(`\nA page during a load: median ${figure(median(times))} ms, longest ${figure(Math.max(...times))} ms`);
}

/** Uses a fresh process, and returns its peak memory. */
async function withDogear(data: string, use: (url: string) => Promise<unknown>): Promise<number> {
  const server = await startDogear(['--data', data]);
  try {
    await use(server.url);
    return memoryOf(server, 'VmHWM');
  } finally {
    await server.stop();
    removeFolder(data);
  }
}

export async function measureLoad(): Promise<void> {
  const folder = scratchFolder();
  const [data, file] = [path.join(folder, 'dogear'), fileOf(folder, 'orders')];
  try {
    await writeDataset(folder);
    await withDogear(data, (url) => compareTimes(url, file).then(() => measurePages(url, file)));
    const small = await withDogear(data, (url) => upload(url, file));
    await writeDataset(folder, 10 * ORDERS);
    const large = await withDogear(data, (url) => upload(url, file));
    console.log('\nPeak process memory of a load');
    console.log(
      `  ${figure(ORDERS)} rows ${figure(small)} MB; ${figure(10 * ORDERS)} rows ${figure(large)} MB: ${figure(large / small)}×`,
    );
  } finally {
    removeFolder(folder);
  }
}
