import { strictEqual } from 'node:assert';
import path from 'node:path';
import {
  removeFolder,
  type Running,
  scratchFolder,
  startDogear,
  startPostgres,
  startProcess,
} from '../test/support/processes.js';
import { fileOf, loadDogearTable, ORDERS, post, writeDataset } from './dataset.js';
import { CREATE_ORDERS, loadPostgres } from './lookups.js';
import { figure, inRounds, printComparison, timed } from './report.js';
import { type WriteName, WRITES } from './write-statements.js';

const ROUNDS = 3;
const SECONDS = 3;

interface Writer {
  readonly name: string;
  readonly urlOf: (write: WriteName) => string;
  readonly sendsSql: boolean;
  lastId: number;
}

/** Returns the number of rows changed. */
async function send({ urlOf, sendsSql }: Writer, write: WriteName, value: number): Promise<number> {
  const body = JSON.stringify({ sql: sendsSql ? WRITES[write] : undefined, params: [value] });
  return ((await post(urlOf(write), body)) as { results: [{ row_count: number }] }).results[0].row_count;
}

async function writesPerSecond(writer: Writer, write: WriteName, clients: number, orders: number): Promise<number> {
  const start = performance.now();
  let writes = 0;
  const client = async () => {
    for (; performance.now() - start < SECONDS * 1000; writes++) {
      const id = write === 'insert' ? ++writer.lastId : 1 + Math.floor(Math.random() * orders);
      strictEqual(await send(writer, write, id), 1);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return (writes * 1000) / (performance.now() - start);
}

async function compare(writers: readonly Writer[], orders: number): Promise<void> {
  const names = writers.map(({ name }) => name);
  const counts = new Set<number>();
  const times = await inRounds(ROUNDS, writers, (writer) =>
    timed(async () => counts.add(await send(writer, 'bulk', 1))),
  );
  strictEqual(counts.size, 1);
  printComparison(`UPDATE of ${figure([...counts][0])} of ${figure(orders)} rows, ms`, names, times, 'lower');
  for (const write of ['insert', 'update'] as const) {
    for (const writer of writers) await writesPerSecond(writer, write, 8, orders);
    for (const clients of [1, 8]) {
      const rates = await inRounds(ROUNDS, writers, (writer) => writesPerSecond(writer, write, clients, orders));
      printComparison(
        `One-row ${write.toUpperCase()} by key, ${clients} at a time, commits a second`,
        names,
        rates,
        'higher',
      );
    }
  }
}

/** Each system is one Express process, and syncs each commit to the same disk. */
export async function measureWrites(orders = ORDERS): Promise<void> {
  const folder = scratchFolder();
  const running: Running[] = [];
  const kept = async (starting: Promise<Running>) => running[running.push(await starting) - 1];
  try {
    await writeDataset(folder, orders);
    const dogear = await kept(startDogear(['--data', path.join(folder, 'data')]));
    await loadDogearTable(dogear.url, 'orders', CREATE_ORDERS, fileOf(folder, 'orders'));
    const postgres = await kept(startPostgres({ fsync: 'on', shared_buffers: '2GB', max_wal_size: '8GB', jit: 'off' }));
    await loadPostgres(postgres.url, fileOf(folder, 'orders'));
    const args = ['--import', 'tsx', path.join(import.meta.dirname, 'peers/write-server.ts'), postgres.url];
    const peer = await kept(startProcess(process.execPath, args, /listening on (\S+)\n/));
    const writers: Writer[] = [
      { name: 'Dogear', urlOf: () => `${dogear.url}/v1/statements`, sendsSql: true, lastId: orders },
      { name: 'Express over PostgreSQL', urlOf: (write) => `${peer.url}/${write}`, sendsSql: false, lastId: orders },
    ];
    await compare(writers, orders);
  } finally {
    for (const each of running.toReversed()) await each.stop();
    removeFolder(folder);
  }
}
