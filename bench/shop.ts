import path from 'node:path';
import { version as duckDbVersion } from '@duckdb/node-api';
import {
  removeFolder,
  type Running,
  scratchFolder,
  startDogear,
  startPostgres,
  startRedis,
} from '../test/support/processes.js';
import { createLargeTable, loadDogear, loadDuckDb, loadPostgres, writeDataset } from './dataset.js';
import { measureExports } from './exports.js';
import { measureMemory } from './memory.js';
import { measureOperation } from './operation.js';
import { closeConnections } from './reader.js';
import { measureSortedJoin, measureState } from './sorted-join.js';
import { startDogearSystem, startPeer, type System } from './systems.js';
import { measureThroughput } from './throughput.js';

export const SHOP_PARTS = ['throughput', 'join', 'state', 'exports', 'operation', 'memory'];

/** Everything fits in memory, sorts included. Without synchronized scans, each cursor starts at the table's first row. */
const POSTGRES_SETTINGS = {
  shared_buffers: '2GB',
  work_mem: '1GB',
  random_page_cost: '1.1',
  jit: 'off',
  synchronize_seqscans: 'off',
  cursor_tuple_fraction: '1',
  max_wal_size: '4GB',
};

const running: Running[] = [];

async function kept<T extends Running | System>(starting: Promise<T>): Promise<T> {
  const started: Running | System = await starting;
  running.push(...('servers' in started ? started.servers : [started]));
  return starting;
}

async function compareWithPeers(parts: readonly string[], folder: string, dogear: System): Promise<void> {
  const { url } = await kept(startPostgres(POSTGRES_SETTINGS));
  const duckDbFile = path.join(folder, 'shop.duckdb');
  console.log(`PostgreSQL ${await loadPostgres(folder, url)}, DuckDB ${duckDbVersion()}`);
  await loadDuckDb(folder, duckDbFile);
  if (parts.includes('exports')) await measureExports(dogear, url, duckDbFile, folder);
  if (!parts.includes('throughput') && !parts.includes('join')) return;
  const systems = [
    dogear,
    await kept(startPeer('PostgreSQL, keyset with json_agg', 'keyset', url)),
    await kept(startPeer('PostgreSQL cursor, JSON in Node', 'cursor, JSON in Node', url)),
    await kept(startPeer('PostgreSQL cursor, JSON in PostgreSQL', 'cursor, JSON in PostgreSQL', url)),
    await kept(startPeer('DuckDB, keyset', 'duckdb', duckDbFile)),
  ];
  if (parts.includes('throughput')) await measureThroughput(systems);
  if (parts.includes('join')) {
    await measureSortedJoin([
      ...systems,
      await kept(startPeer('PostgreSQL, keyset, sort key indexed', 'indexed keyset', url)),
    ]);
  }
}

/** Runs the parts that use the made-up shop. */
export async function measureShop(parts: readonly string[]): Promise<void> {
  const folder = scratchFolder();
  const data = path.join(folder, 'dogear');
  try {
    await writeDataset(folder);
    const redis = await kept(startRedis());
    const dogear = await kept(startDogearSystem(data, redis.url));
    await loadDogear(folder, dogear.servers[0].url);
    if (parts.some((part) => ['throughput', 'join', 'exports'].includes(part)))
      await compareWithPeers(parts, folder, dogear);
    if (parts.includes('state')) await measureState(dogear, redis.url);
    if (parts.includes('operation') || parts.includes('memory')) {
      await createLargeTable(dogear.servers[0].url);
      // These parts start processes of their own, whose exports the others would share in.
      for (const server of dogear.servers) await server.stop();
      const start = (...more: string[]) => kept(startDogear(['--data', data, '--redis', redis.url, ...more]));
      if (parts.includes('operation')) await measureOperation(start);
      if (parts.includes('memory')) await measureMemory(start);
    }
  } finally {
    await closeConnections();
    for (const process of running.reverse()) await process.stop();
    removeFolder(folder);
  }
}
