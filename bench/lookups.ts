import { createReadStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import {
  removeFolder,
  type Running,
  scratchFolder,
  startDogear,
  startPostgres,
  startProcess,
  startRedis,
} from '../test/support/processes.js';
import { fileOf, loadDogearTable, ORDERS, post, SCHEMAS, writeDataset } from './dataset.js';
import { BY_KEY, BY_TENANT, PAGE_ROWS, TENANT_TABLE, TENANTS } from './lookup-queries.js';
import { closeConnections, get, rowsOf } from './reader.js';
import { checkSameRows, figure, inRounds, printComparison } from './report.js';
import { dogearPath } from './systems.js';

const CLIENTS = 8;
const ROUNDS = 3;
const SECONDS = 3;

export const CREATE_ORDERS = `CREATE TABLE orders (${SCHEMAS.orders}, PRIMARY KEY (id))`;

type Lookup = 'key' | 'tenant';

interface Contender {
  readonly name: string;
  readonly servers: readonly Running[];
  readonly pathOf: (lookup: Lookup, value: number) => string;
}

/** A tenant's page leaves a cursor in Redis for the next one, unless the SQL has the peers' LIMIT. */
function dogear(name: string, servers: readonly Running[], tenantSql: string): Contender {
  const paths = { key: dogearPath(BY_KEY, PAGE_ROWS), tenant: dogearPath(tenantSql, PAGE_ROWS) };
  return { name, servers, pathOf: (lookup, value) => `${paths[lookup]}&params=[${value}]` };
}

function ask({ servers, pathOf }: Contender, lookup: Lookup, value: number, turn: number): Promise<Buffer[]> {
  return get(servers[turn % servers.length].url, pathOf(lookup, value));
}

async function requestsPerSecond(contender: Contender, lookup: Lookup, values: number): Promise<number> {
  const start = performance.now();
  let requests = 0;
  const client = async (turn: number) => {
    for (; performance.now() - start < SECONDS * 1000; requests++)
      await ask(contender, lookup, 1 + Math.floor(Math.random() * values), turn++);
  };
  await Promise.all(Array.from({ length: CLIENTS }, (_, turn) => client(turn)));
  return (requests * 1000) / (performance.now() - start);
}

/** The first contender is Dogear. */
async function compare(title: string, contenders: readonly Contender[], lookup: Lookup, values: number): Promise<void> {
  for (const contender of contenders) {
    for (const value of [1, values >> 1, values]) {
      const [expected, rows] = await Promise.all([contenders[0], contender].map((each) => ask(each, lookup, value, 0)));
      checkSameRows(contender.name, rowsOf(rows), rowsOf(expected));
    }
    for (let round = 0; round < 2; round++) await requestsPerSecond(contender, lookup, values);
  }
  const rates = await inRounds(ROUNDS, contenders, (contender) => requestsPerSecond(contender, lookup, values));
  const names = contenders.map(({ name }) => name);
  printComparison(`${title}, ${CLIENTS} clients, requests a second`, names, rates, 'higher');
}

export async function loadPostgres(url: string, file: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(CREATE_ORDERS);
  await pipeline(createReadStream(file), client.query(copyFrom('COPY orders FROM STDIN (FORMAT csv, HEADER)')));
  for (const sql of [TENANT_TABLE, 'VACUUM (FREEZE, ANALYZE)', 'CHECKPOINT']) await client.query(sql);
  await client.end();
}

/** Random keys and tenants, each system behind two Express processes. */
export async function measureLookups(orders = ORDERS): Promise<void> {
  const folder = scratchFolder();
  const running: Running[] = [];
  const kept = async (starting: Promise<Running>) => running[running.push(await starting) - 1];
  const two = async (start: () => Promise<Running>) => [await kept(start()), await kept(start())];
  try {
    await writeDataset(folder, orders);
    const redis = await kept(startRedis());
    const servers = await two(() => startDogear(['--data', path.join(folder, 'data'), '--redis', redis.url]));
    await loadDogearTable(servers[0].url, 'orders', CREATE_ORDERS, fileOf(folder, 'orders'));
    await post(`${servers[0].url}/v1/statements`, JSON.stringify({ sql: TENANT_TABLE }));
    const postgres = await kept(startPostgres({ shared_buffers: '2GB', random_page_cost: '1.1', jit: 'off' }));
    await loadPostgres(postgres.url, fileOf(folder, 'orders'));

    const peer = async (name: string, json: string): Promise<Contender> => {
      const args = ['--import', 'tsx', path.join(import.meta.dirname, 'peers/lookup-server.ts'), postgres.url, json];
      const start = () => startProcess(process.execPath, args, /listening on (\S+)\n/);
      return { name, servers: await two(start), pathOf: (lookup, value) => `/${lookup}/${value}` };
    };
    const contenders: Contender[] = [
      dogear('Dogear', servers, BY_TENANT),
      await peer('PostgreSQL, JSON in Node', 'node'),
      await peer('PostgreSQL, json_agg', 'postgres'),
    ];
    await compare(`One of ${figure(orders)} rows by its primary key`, contenders, 'key', orders);
    contenders.push(dogear('Dogear, with LIMIT and so no cursor', servers, `${BY_TENANT} LIMIT ${PAGE_ROWS}`));
    await compare(`The latest ${PAGE_ROWS} rows of one of ${figure(TENANTS)} tenants`, contenders, 'tenant', TENANTS);
  } finally {
    await closeConnections();
    for (const each of running.toReversed()) await each.stop();
    removeFolder(folder);
  }
}
