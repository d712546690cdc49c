import { equal, ok } from 'node:assert';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { request } from 'undici';
import { startDogear } from '../test/support/processes.js';
import { ORDERS, post } from './dataset.js';
import { figure } from './report.js';
import type { System } from './systems.js';

const COPIES = 10;

/** Sorts ten copies of the orders in a fresh process, reads every row, and reports the peak that Linux recorded. */
export async function measureMemory(dogear: System, data: string, redis: string): Promise<void> {
  const run = (sql: string) => post(`${dogear.servers[0].url}/v1/statements`, JSON.stringify({ sql }));
  await run(
    'CREATE TABLE large (amount numeric(10,2), id bigint, customer_id bigint, product text, quantity integer, ordered_at timestamp)',
  );
  for (let copy = 0; copy < COPIES; copy++) {
    await run(
      `INSERT INTO large SELECT amount, id + ${copy * ORDERS}, customer_id, product, quantity, ordered_at FROM orders`,
    );
  }

  const server = await startDogear(['--data', data, '--redis', redis, '--memory', '256MB']);
  const start = performance.now();
  const body = JSON.stringify({ sql: 'SELECT * FROM large ORDER BY amount, id', format: 'csv-raw', wait_ms: 300_000 });
  const response = await request(`${server.url}/v1/query`, { method: 'POST', body });
  const firstRowMs = performance.now() - start;
  let rows = -1;
  let previous = -1;
  for await (const line of createInterface(response.body)) {
    if (rows++ < 0) continue;
    const [amount, id] = line.split(',', 2);
    const key = Math.round(Number(amount) * 100) * 1e8 + Number(id);
    ok(key > previous, 'the rows are out of order');
    previous = key;
  }
  equal(rows, COPIES * ORDERS);
  const peakKb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, 'utf8'))?.[1]);
  await server.stop();
  console.log(`\nSorting ${figure(rows)} rows with --memory 256MB`);
  console.log(`  Peak process memory ${figure(peakKb / 1024)} MB; first row after ${figure(firstRowMs / 1000)} s`);
}
