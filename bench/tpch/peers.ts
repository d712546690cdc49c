import { totalmem } from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { version as duckDbVersion } from '@duckdb/node-api';
import { fits } from '../../conformance/compare.js';
import { DuckDb } from '../../conformance/record/duckdb.js';
import { postgresVersion, Session } from '../../conformance/record/session.js';
import { expectationOf } from '../../conformance/record/ties.js';
import { loadPostgres } from '../../conformance/record/tpc.js';
import { startPostgres } from '../../test/support/processes.js';
import { cachedFolder, type Peer, type Setting } from './contender.js';

const PRIMARY_KEYS = {
  region: 'r_regionkey',
  nation: 'n_nationkey',
  supplier: 's_suppkey',
  customer: 'c_custkey',
  part: 'p_partkey',
  partsupp: 'ps_partkey, ps_suppkey',
  orders: 'o_orderkey',
  lineitem: 'l_orderkey, l_linenumber',
};

/** Each has an index, unless the table's primary key starts with it. */
const FOREIGN_KEYS = [
  ['nation', 'n_regionkey', 'region'],
  ['supplier', 's_nationkey', 'nation'],
  ['customer', 'c_nationkey', 'nation'],
  ['partsupp', 'ps_partkey', 'part'],
  ['partsupp', 'ps_suppkey', 'supplier'],
  ['orders', 'o_custkey', 'customer'],
  ['lineitem', 'l_orderkey', 'orders'],
  ['lineitem', 'l_partkey, l_suppkey', 'partsupp'],
  ['lineitem', 'l_suppkey', 'supplier'],
] as const;

const KEYS = [
  ...Object.entries(PRIMARY_KEYS).map(([table, key]) => `ALTER TABLE ${table} ADD PRIMARY KEY (${key})`),
  ...FOREIGN_KEYS.flatMap(([table, key, target]) => [
    `ALTER TABLE ${table} ADD FOREIGN KEY (${key}) REFERENCES ${target}`,
    ...(PRIMARY_KEYS[table].startsWith(key) ? [] : [`CREATE INDEX ON ${table} (${key})`]),
  ]),
];

async function openPostgres({ tables, cache, threads }: Setting): Promise<Peer> {
  const version = postgresVersion();
  const { folder, fill } = cachedFolder(cache, `postgres-${parseInt(version)}`);
  const settings = {
    shared_buffers: `${Math.floor(totalmem() / 4 / 2 ** 20)}MB`,
    effective_cache_size: `${Math.floor(totalmem() / 2 / 2 ** 20)}MB`,
    work_mem: '256MB',
    maintenance_work_mem: '1GB',
    random_page_cost: '1.1',
    jit: 'off',
    max_parallel_workers_per_gather: String(threads),
    max_wal_size: '4GB',
  };
  const server = await startPostgres(settings, folder);
  const session = await Session.open(server.url);
  await fill(async () => {
    await loadPostgres(session, tables);
    for (const sql of [...KEYS, 'VACUUM (FREEZE, ANALYZE)', 'CHECKPOINT']) await session.rows(sql);
  });
  return {
    name: 'PostgreSQL',
    version,
    run: (sql) => session.rows(sql),
    async confirms(sql, rows) {
      const result = await session.result(sql);
      // Finding the ties takes two more runs, which equal rows make needless.
      return isDeepStrictEqual(rows, result.rows) || fits(rows, await expectationOf(sql, result, session.probe));
    },
    async stop() {
      await session.close();
      await server.stop();
    },
  };
}

async function openDuckDb({ tables, cache, threads }: Setting): Promise<Peer> {
  const { folder, fill } = cachedFolder(cache, 'duckdb');
  const file = path.join(folder, 'tpch.duckdb');
  await fill(async () => {
    const writer = await DuckDb.open(file);
    await writer.load(tables).finally(() => writer.close());
  });
  const duckDb = await DuckDb.open(file, { access_mode: 'READ_ONLY', threads: String(threads) });
  return {
    name: 'DuckDB',
    version: duckDbVersion(),
    run: (sql) => duckDb.read(sql),
    confirms: async (sql, rows) => fits(rows, await duckDb.expectation(sql)),
    stop: () => Promise.resolve(duckDb.close()),
  };
}

export const PEERS = { postgres: openPostgres, duckdb: openDuckDb };
