// Follows a PostgreSQL under pgbench's traffic, while the follower is killed and the source restarted.
import { deepStrictEqual, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { openBlobStore } from '../persistence/open-blob-store.js';
import { Catalog } from '../src/storage/catalog.js';
import { rowCount } from '../src/storage/table.js';
import { inAnyOrder, printedRowsSql, runOn } from '../test/support/copies.js';
import {
  DOGEAR,
  freePort,
  removeFolder,
  type Running,
  scratchFolder,
  startDogear,
  startPostgres,
  startProcess,
} from '../test/support/processes.js';
import { obtainPrograms, postgresTool } from '../test/support/programs.js';
import { until } from './until.js';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '20' }, scale: { type: 'string', default: '7' } },
});
const kills = Number(values.kills);
const LIMIT_MS = 300_000 + kills * 15_000;

const TABLES = {
  pgbench_accounts: ['aid', 'bid', 'abalance', 'filler'],
  pgbench_tellers: ['tid', 'bid', 'tbalance', 'filler'],
  pgbench_branches: ['bid', 'bbalance', 'filler'],
  pgbench_history: ['tid', 'bid', 'aid', 'delta', 'mtime', 'filler'],
};

/** Each transaction adds one amount to all four. */
const SUMS = `SELECT (SELECT sum(abalance) FROM pgbench_accounts) AS a, (SELECT sum(tbalance) FROM pgbench_tellers) AS t,
  (SELECT sum(bbalance) FROM pgbench_branches) AS b, (SELECT coalesce(sum(delta), 0) FROM pgbench_history) AS h`;
const BALANCES = 'SELECT aid, abalance FROM pgbench_accounts ORDER BY abalance, aid';

const folder = scratchFolder();
const [data, cluster] = ['dogear', 'postgres'].map((name) => path.join(folder, name));
let follower: Running | undefined;

function say(text: string): void {
  console.log(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${text}`);
}

function fail(error: unknown): never {
  console.error(`The end of the follower's output:\n${follower?.output().slice(-1000) ?? ''}\n`, error);
  say('FAILED');
  process.exit(1);
}

async function fetchPage(url: string) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  const next = /^<(.+)>; rel="next"$/.exec(response.headers.get('link') ?? '')?.[1];
  const { data: rows, snapshot } = (await response.json()) as { data: unknown[][]; snapshot: number };
  return { rows, next, snapshot };
}

async function readOn({ rows, next }: Awaited<ReturnType<typeof fetchPage>>): Promise<unknown[][]> {
  return next === undefined ? rows : [...rows, ...(await readOn(await fetchPage(next)))];
}

async function run(): Promise<void> {
  if (obtainPrograms(['postgres']).length > 0) throw new Error('install PostgreSQL first');
  chmodSync(folder, 0o755);
  mkdirSync(cluster);
  const settings = { wal_level: 'logical', port: String(await freePort()) };
  let postgres = await startPostgres(settings, cluster);
  const { url } = postgres;
  execFileSync(postgresTool('pgbench'), ['-i', '-q', '-s', values.scale, url], { stdio: 'pipe' });
  await runOn(url, 'ALTER TABLE pgbench_history REPLICA IDENTITY FULL');
  const startTraffic = () =>
    startProcess(postgresTool('pgbench'), ['-n', '-c', '4', '-R', '300', '-T', '3600', '-P', '1', url], /progress/);
  const startFollower = (ready: RegExp) =>
    startProcess(process.execPath, [DOGEAR, 'sync-postgres', url, '--follow', '--data', data, '--threads', '1'], ready);
  const server = await startDogear(['--data', data, '--threads', '1']);
  const query = (sql: string, limit = 50_000) =>
    fetchPage(`${server.url}/v1/query?shape=arrays&ttl=3600&limit=${limit}&sql=${encodeURIComponent(sql)}`);
  let traffic = await startTraffic();

  const catalog = await Catalog.open(await openBlobStore(data));
  follower = await startFollower(/Copying/);
  await until('a range to be copied', async () => [...(await catalog.latest()).tables.values()].some(rowCount));
  await follower.stop();
  follower = await startFollower(/Following/);
  say(
    `the follower was killed early. ${/Resuming.*/.exec(follower.output())?.[0] ?? 'Its first copy was whole by then.'}`,
  );

  const cursor = await query(BALANCES, 10_000);
  const original = await readOn(cursor);
  const snapshots = new Set<unknown>();
  const calm = new AbortController();
  const watch = async () => {
    for (; !calm.signal.aborted; await sleep(50)) {
      const { rows, snapshot } = await query(SUMS);
      ok(new Set(rows[0].map(String)).size === 1, `snapshot ${snapshot} has the sums ${rows[0].join(', ')}`);
      snapshots.add(snapshot);
    }
  };
  const progress = async () => {
    const applied = async () => (await query('SELECT count(*) FROM pgbench_history')).rows[0][0];
    const before = await applied();
    await until('the follower to go on', async () => (await applied()) !== before);
  };
  const restartSource = async (signal: NodeJS.Signals) => {
    await postgres.stop(signal);
    await traffic.stop();
    postgres = await startPostgres(settings, cluster);
    traffic = await startTraffic();
    await progress();
    say(`the source was ${signal === 'SIGINT' ? 'restarted' : 'crashed and restarted'}, and the same follower went on`);
  };
  const disturb = async () => {
    for (let kill = 1; kill <= kills; kill++) {
      // Most kills fall among commits, and every fourth while it is starting.
      if (kill % 4 > 0) await progress();
      await sleep((kill * 617) % 700);
      ok(follower?.child.exitCode === null, 'the follower has ended by itself');
      await follower.stop('SIGKILL');
      follower = await startFollower(/Following/);
      if (kill === Math.ceil(kills / 3)) await restartSource('SIGINT');
      if (kill === Math.ceil((kills * 2) / 3)) await restartSource('SIGQUIT');
    }
    say(`the follower was killed ${kills} times`);
    await traffic.stop();
    await until(
      'pgbench to leave',
      async () => (await runOn(url, `SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'`)).length === 0,
    );
    const quietAt = new Date().toISOString();
    await until('the copy to catch up', async () => {
      const table = (await (await fetch(`${server.url}/v1/tables/pgbench_history`)).json()) as {
        sync: { synced_at: string };
      };
      return table.sync.synced_at > quietAt;
    });
    calm.abort();
  };
  await Promise.all([watch(), disturb()]);
  ok(snapshots.size > kills / 2, 'too few snapshots were read to show anything');
  say(`the balances agreed in all ${snapshots.size} snapshots that were read`);

  for (const [table, columns] of Object.entries(TABLES)) {
    const sql = printedRowsSql(table, columns);
    const rows = inAnyOrder(await readOn(await query(sql)));
    deepStrictEqual(rows, inAnyOrder(await runOn(url, sql)));
    say(`${table} equals its source: ${rows.length.toLocaleString('en-US')} rows`);
  }
  deepStrictEqual(await readOn(cursor), original);
  say(`a cursor opened before the kills gave its original ${original.length.toLocaleString('en-US')} rows`);
  await Promise.all([follower.stop(), server.stop()]);
  await postgres.stop();
}

// The processes are killed on exit, by a listener that is already there.
process.once('exit', () => removeFolder(folder));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => fail(new Error(`ended by ${signal}`)));
void sleep(LIMIT_MS).then(() => fail(new Error(`the run took more than ${LIMIT_MS / 1000} s`)));

await run().catch(fail);
say('PASSED');
process.exit(0);
