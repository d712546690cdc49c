import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { runOn } from '../test/support/copies.js';
import {
  DOGEAR,
  removeFolder,
  scratchFolder,
  startDogear,
  startPostgres,
  startProcess,
} from '../test/support/processes.js';
import { postgresTool } from '../test/support/programs.js';
import { fileOf, ORDERS, post, SCHEMAS, writeDataset } from './dataset.js';
import { POSTGRES_SETTINGS, TOTALS } from './load.js';
import { figure, inRounds, printComparison, timed } from './report.js';

const ROUNDS = 5;
const RATE = 1000;
const WARM_UP_MS = 3000;

const run = promisify(execFile);

async function rowOf(server: string, sql: string): Promise<unknown[]> {
  return ((await post(`${server}/v1/query`, JSON.stringify({ sql, shape: 'arrays' }))) as { data: unknown[][] })
    .data[0];
}

async function fillSource(url: string, folder: string, orders: number): Promise<void> {
  await writeDataset(folder, orders);
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`CREATE TABLE orders (${SCHEMAS.orders}, PRIMARY KEY (id))`);
  await pipeline(
    createReadStream(fileOf(folder, 'orders')),
    client.query(copyFrom('COPY orders FROM STDIN (FORMAT csv, HEADER)')),
  );
  await client.query('VACUUM ANALYZE');
  await client.end();
}

/** Both times include starting the programs. In one transaction and with a minimal log, the peer writes its rows once. */
async function compareCopies(source: string, folder: string, orders: number): Promise<void> {
  const target = await startPostgres(POSTGRES_SETTINGS);
  const data = path.join(folder, 'copy');
  const copiers = [
    () => {
      removeFolder(data);
      return timed(() => run(process.execPath, [DOGEAR, 'sync-postgres', source, '--data', data]));
    },
    async () => {
      await runOn(target.url, 'DROP TABLE IF EXISTS orders');
      await runOn(target.url, 'CHECKPOINT');
      const script = '"$0" "$1" | "$2" -Xq1 -v ON_ERROR_STOP=1 -f - "$3"';
      return timed(() => run('sh', ['-c', script, postgresTool('pg_dump'), source, postgresTool('psql'), target.url]));
    },
  ];
  try {
    const times = await inRounds(ROUNDS, copiers, (copy) => copy());
    const [expected] = await runOn(source, TOTALS);
    const server = await startDogear(['--data', data]);
    deepStrictEqual(await rowOf(server.url, TOTALS).finally(() => server.stop()), expected);
    deepStrictEqual(await runOn(target.url, TOTALS), [expected]);
    printComparison(
      `First copy of ${figure(orders)} rows with a primary key, ms`,
      ['Dogear', 'pg_dump piped into psql'],
      times,
      'lower',
    );
  } finally {
    await target.stop();
  }
}

/** A transaction's lag runs from its start at the source to the reply of the first query that counts it. */
async function measureLag(source: string, data: string, seconds: number): Promise<void> {
  await runOn(source, 'DROP TABLE orders');
  await run(postgresTool('pgbench'), ['-i', '-q', '-s', '10', source]);
  await runOn(source, 'ALTER TABLE pgbench_history REPLICA IDENTITY FULL');
  const follower = await startProcess(
    process.execPath,
    [DOGEAR, 'sync-postgres', source, '--follow', '--data', data],
    /Following/,
  );
  const server = await startDogear(['--data', data]);
  try {
    const count = async () => Number((await rowOf(server.url, 'SELECT count(*) FROM pgbench_history'))[0]);
    const duration = String(seconds + WARM_UP_MS / 1000);
    let total = Infinity;
    const traffic = run(postgresTool('pgbench'), [
      '-n',
      '-M',
      'prepared',
      '-c',
      '8',
      '-R',
      String(RATE),
      '-T',
      duration,
      source,
    ]);
    const ended = traffic.then(
      async () => (total = Number((await runOn(source, 'SELECT count(*) FROM pgbench_history'))[0][0])),
    );
    const seenAt: number[] = [];
    for (; seenAt.length < total; await Promise.race([sleep(20), traffic.then(() => sleep(20))])) {
      if (follower.child.exitCode !== null) throw new Error(follower.output());
      for (let seen = await count(); seenAt.length < seen;) seenAt.push(Date.now());
    }
    await ended;
    const starts = (await runOn(source, 'SELECT extract(epoch FROM mtime) * 1000 FROM pgbench_history ORDER BY 1')).map(
      Number,
    );
    const lags = starts
      .flatMap((start, at) => (start < starts[0] + WARM_UP_MS ? [] : seenAt[at] - start))
      .sort((a, b) => a - b);
    const [middle, high] = [0.5, 0.99].map((share) => figure(lags[Math.floor(lags.length * share)]));
    console.log(`\nLag at ${figure(lags.length / seconds)} pgbench transactions a second`);
    console.log(`  median ${middle} ms, 99th percentile ${high} ms, longest ${figure(lags[lags.length - 1])} ms`);
  } finally {
    await Promise.all([follower.stop(), server.stop()]);
  }
}

export async function measureSync(orders = ORDERS, seconds = 30): Promise<void> {
  const folder = scratchFolder();
  const source = await startPostgres({ wal_level: 'logical', shared_buffers: '1GB' });
  try {
    await fillSource(source.url, folder, orders);
    await compareCopies(source.url, folder, orders);
    await measureLag(source.url, path.join(folder, 'followed'), seconds);
  } finally {
    await source.stop();
    removeFolder(folder);
  }
}
