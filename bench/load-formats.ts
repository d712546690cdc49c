import { deepStrictEqual } from 'node:assert';
import { createReadStream, createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { request } from 'undici';
import { removeFolder, scratchFolder, startDogear } from '../test/support/processes.js';
import { fileOf, ORDERS, post, SCHEMAS, writeDataset } from './dataset.js';
import { figure, inRounds, printComparison, timed } from './report.js';

const ROUNDS = 3;

const TOTALS = `SELECT count(*)::text AS n, round(sum(id * quantity + customer_id + length(product) + amount::numeric(10,2)))::text AS sum
  FROM orders`;

/** DuckDB writes each file with these options. It has no Arrow of its own, so there it reads the same rows as Parquet. */
const FILES = [
  { format: 'parquet', name: 'orders.parquet', options: 'FORMAT parquet' },
  { format: 'arrow', name: 'orders.arrows', peerReads: 'orders.parquet' },
  { format: 'ndjson', name: 'orders.ndjson', options: 'FORMAT json' },
  { format: 'json', name: 'orders.json', options: 'FORMAT json, ARRAY true' },
  { format: 'csv', name: 'orders.csv.gz', options: 'FORMAT csv, COMPRESSION gzip' },
];

async function loadDogear(url: string, file: string, format: string): Promise<number> {
  await post(`${url}/v1/statements`, JSON.stringify({ sql: 'DROP TABLE IF EXISTS orders' }));
  return timed(() =>
    post(`${url}/v1/tables/orders/rows?format=${format}`, createReadStream(file), 'application/octet-stream'),
  );
}

/** Into a database on disk, which is durable at the commit. */
async function loadDuckDb(duckDb: DuckDBConnection, file: string): Promise<number> {
  await duckDb.run('DROP TABLE IF EXISTS orders; CHECKPOINT');
  return timed(() => duckDb.run(`CREATE TABLE orders AS FROM '${file}'`));
}

async function compare(url: string, duckDb: DuckDBConnection, folder: string, rows: number): Promise<void> {
  await duckDb.run(`CREATE TABLE source (${SCHEMAS.orders}); COPY source FROM '${fileOf(folder, 'orders')}'`);
  for (const { format, name, options, peerReads = name } of FILES) {
    const file = path.join(folder, name);
    if (options) await duckDb.run(`COPY source TO '${file}' (${options})`);
    else await pipeline((await request(`${url}/v1/query?format=arrow&sql=TABLE+orders`)).body, createWriteStream(file));
    const loaders = [() => loadDogear(url, file, format), () => loadDuckDb(duckDb, path.join(folder, peerReads))];
    for (const load of loaders) await load();
    const { data } = (await post(`${url}/v1/query`, JSON.stringify({ sql: TOTALS }))) as { data: unknown };
    deepStrictEqual(data, (await duckDb.runAndReadAll(TOTALS)).getRowObjects());
    const times = await inRounds(ROUNDS, loaders, (load) => load());
    const names = ['Dogear, over HTTP', `DuckDB, in process, from ${peerReads}`];
    printComparison(`Loading ${figure(rows)} rows from ${name} into a new table, ms`, names, times, 'lower');
  }
}

export async function measureLoadFormats(rows = ORDERS): Promise<void> {
  const folder = scratchFolder();
  await writeDataset(folder, rows);
  const server = await startDogear(['--data', path.join(folder, 'dogear')]);
  const instance = await DuckDBInstance.create(path.join(folder, 'duck.db'));
  const duckDb = await instance.connect();
  try {
    await compare(server.url, duckDb, folder, rows);
  } finally {
    duckDb.closeSync();
    instance.closeSync();
    await server.stop();
    removeFolder(folder);
  }
}
