import { equal } from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { request } from 'undici';
import type { Running } from '../test/support/processes.js';
import { LARGE_ROWS, post, SCAN } from './dataset.js';
import { Export } from './export-client.js';
import { Reader } from './reader.js';
import { figure } from './report.js';
import { dogearSystem, memoryOf, type StartServer } from './systems.js';

const LARGE_SORT = 'SELECT * FROM large ORDER BY amount, id';
const CURSORS = 100_000;

/** One reader pages through the process that also runs a large sort and a large export, for as long as both last. */
async function measureLatency(server: Running): Promise<void> {
  const reader = new Reader(dogearSystem([server]), 'scan', 100);
  await reader.time(2000);
  const running = await Export.start(server.url, 'SELECT * FROM large', 'ndjson');
  let busy = true;
  const body = JSON.stringify({ sql: LARGE_SORT, limit: 1, wait_ms: 300_000 });
  const sorting = post(`${server.url}/v1/query`, body).finally(() => (busy = false));
  const times: number[] = [];
  for (; busy; await setTimeout(5)) times.push(await reader.time(1));
  const { next_cursor: token } = (await sorting) as { next_cursor: string };
  equal((await running.until(() => true)).status, 'running');
  await running.remove();
  await (await request(`${server.url}/v1/cursors/${token}`, { method: 'DELETE' })).body.dump();
  times.sort((a, b) => a - b);
  const percentile = (share: number) => figure(times[Math.floor(times.length * share)]);
  console.log(`\nA 100-row page during a large sort and an export, ${figure(times.length)} pages`);
  console.log(`  Median ${percentile(0.5)} ms; 99th percentile ${percentile(0.99)} ms`);
}

/** Each cursor is opened and fetched from once, and the first must still work at the end. */
async function measureOpenCursors(server: Running): Promise<void> {
  const newReader = () => new Reader(dogearSystem([server]), 'scan', 10);
  const first = newReader();
  await first.next();
  const sizes = [];
  for (let opened = 0; opened < CURSORS; opened += CURSORS / 4) {
    const client = async () => {
      for (let count = 0; count < CURSORS / 4 / 8; count++) await newReader().time(2);
    };
    await Promise.all(Array.from({ length: 8 }, client));
    sizes.push(figure(memoryOf(server, 'VmRSS')));
  }
  equal((await first.nextRows())[0][0], '11');
  console.log(
    `\nProcess memory after each quarter of ${figure(CURSORS)} open cursors on ${SCAN}\n  ${sizes.join(', ')} MB`,
  );
}

/** A crash loses what was done since progress was last saved, so the longest gap between saves bounds what is redone. */
async function measureCrash(start: StartServer): Promise<void> {
  const [worker, watcher] = [await start(), await start('--no-worker')];
  const running = await Export.start(watcher.url, LARGE_SORT, 'csv');
  let last = { progress: 0, time: performance.now() };
  let longestGap = 0;
  await running.until(({ progress }) => {
    if (progress === last.progress) return false;
    longestGap = Math.max(longestGap, performance.now() - last.time);
    last = { progress, time: performance.now() };
    return progress > 0.7;
  });
  await worker.stop('SIGKILL');
  const killed = performance.now();
  const { rows } = await running.until(() => true);
  const successor = await start();
  // Lanes that were waiting move at once. Those that the dead worker held move when their locks have expired.
  await running.until((status) => status.rows > rows);
  const moved = performance.now() - killed;
  equal((await running.finish()).rows, LARGE_ROWS);
  const finished = performance.now() - killed;
  await running.remove();
  await Promise.all([watcher.stop(), successor.stop()]);
  console.log(`\nA sorted export of ${figure(LARGE_ROWS)} rows, with its only worker killed at 70%`);
  console.log(`  Longest time between saves ${figure(longestGap / 1000)} s`);
  console.log(
    `  A new worker moved it on after ${figure(moved / 1000)} s, and finished it after ${figure(finished / 1000)} s`,
  );
}

export async function measureOperation(start: StartServer): Promise<void> {
  for (const measure of [measureLatency, measureOpenCursors]) {
    const server = await start();
    await measure(server);
    await server.stop();
  }
  await measureCrash(start);
}
