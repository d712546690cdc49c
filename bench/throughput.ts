import { Reader } from './reader.js';
import { checkSameRows, inRounds, printComparison } from './report.js';
import type { System } from './systems.js';

const CLIENTS = 8;
const ROUNDS = 3;
const SECONDS = 3;

async function firstPages(system: System, limit: number): Promise<string[][]> {
  const reader = new Reader(system, 'scan', limit);
  const rows = [];
  for (let page = 0; page < 10; page++) rows.push(await reader.nextRows());
  await reader.close();
  return rows.flat();
}

async function pagesPerSecond(system: System, limit: number, seconds: number): Promise<number> {
  const readers = Array.from({ length: CLIENTS }, (_, client) => new Reader(system, 'scan', limit, client));
  const start = performance.now();
  let pages = 0;
  await Promise.all(
    readers.map(async (reader) => {
      for (; performance.now() - start < seconds * 1000; pages++) await reader.next();
    }),
  );
  const rate = (pages * 1000) / (performance.now() - start);
  await Promise.all(readers.map((reader) => reader.close()));
  return rate;
}

/** Several clients each page the orders table. The first system is Dogear. */
export async function measureThroughput(systems: readonly System[]): Promise<void> {
  for (const limit of [1000, 100, 10_000]) {
    const expected = await firstPages(systems[0], limit);
    for (const system of systems) {
      checkSameRows(system.name, await firstPages(system, limit), expected);
      await pagesPerSecond(system, limit, 2);
    }
    const rates = await inRounds(ROUNDS, systems, (system) => pagesPerSecond(system, limit, SECONDS));
    const names = systems.map(({ name }) => name);
    printComparison(`Pages a second, ${limit} rows, ${CLIENTS} clients`, names, rates, 'higher');
  }
}
