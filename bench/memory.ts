import { equal, ok } from 'node:assert';
import { createInterface } from 'node:readline';
import { request } from 'undici';
import { LARGE_ROWS, ORDERS } from './dataset.js';
import { Export } from './export-client.js';
import { figure } from './report.js';
import { memoryOf, type StartServer } from './systems.js';

/** Reads every row, and checks their order. */
async function measureSort(start: StartServer): Promise<void> {
  const server = await start('--memory', '256MB');
  const began = performance.now();
  const sql = 'SELECT amount, id, customer_id, product, quantity, ordered_at FROM large ORDER BY amount, id';
  const body = JSON.stringify({ sql, format: 'csv-raw', wait_ms: 300_000 });
  const response = await request(`${server.url}/v1/query`, { method: 'POST', body });
  const firstRowMs = performance.now() - began;
  let rows = -1;
  let previous = -1;
  for await (const line of createInterface(response.body)) {
    if (rows++ < 0) continue;
    const [amount, id] = line.split(',', 2);
    const key = Math.round(Number(amount) * 100) * 1e8 + Number(id);
    ok(key > previous, 'the rows are out of order');
    previous = key;
  }
  equal(rows, LARGE_ROWS);
  console.log(`\nSorting ${figure(rows)} rows with --memory 256MB`);
  console.log(
    `  Peak process memory ${figure(memoryOf(server, 'VmHWM'))} MB; first row after ${figure(firstRowMs / 1000)} s`,
  );
  await server.stop();
}

async function exportPeak(start: StartServer, table: string, rows: number): Promise<number> {
  const server = await start();
  const running = await Export.start(server.url, `SELECT * FROM ${table}`, 'csv');
  equal((await running.finish()).rows, rows);
  const peak = memoryOf(server, 'VmHWM');
  await running.remove();
  await server.stop();
  return peak;
}

/** Each measurement has a fresh process. */
export async function measureMemory(start: StartServer): Promise<void> {
  await measureSort(start);
  const small = await exportPeak(start, 'orders', ORDERS);
  const large = await exportPeak(start, 'large', LARGE_ROWS);
  console.log('\nPeak process memory of a CSV export');
  console.log(
    `  ${figure(ORDERS)} rows ${figure(small)} MB; ${figure(LARGE_ROWS)} rows ${figure(large)} MB: ${figure(large / small)}×`,
  );
}
