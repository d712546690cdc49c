import { Redis } from 'ioredis';
import { request } from 'undici';
import { join, ORDERS } from './dataset.js';
import { Reader } from './reader.js';
import { checkSameRows, figure, inRounds, median, printComparison } from './report.js';
import { dogearPath, type System } from './systems.js';

const LIMIT = 1000;
const DEPTH = 1_000_000;
const ROUNDS = 5;

/** Dogear merges a sort's output a chunk at a time. A mean over this many pages includes its share of that work. */
const PAGES = 200;

async function readerAfter(system: System, pages: number): Promise<Reader> {
  const reader = new Reader(system, 'sorted join', LIMIT);
  await reader.time(pages);
  return reader;
}

async function firstPage(system: System): Promise<number> {
  const reader = new Reader(system, 'sorted join', LIMIT);
  const time = await reader.time(1);
  await reader.close();
  return time;
}

/** Checks the first page and the one at `DEPTH` in every system, and returns the keyset token for that depth. */
async function checkRows([dogear, ...peers]: readonly System[]): Promise<string> {
  const reader = new Reader(dogear, 'sorted join', LIMIT);
  const first = await reader.nextRows();
  await reader.time(DEPTH / LIMIT - 2);
  const [id, , , , amount] = (await reader.nextRows())[LIMIT - 1];
  const deep = await reader.nextRows();
  await reader.close();
  for (const peer of peers) {
    const other = new Reader(peer, 'sorted join', LIMIT);
    checkSameRows(peer.name, await other.nextRows(), first);
    if (peer.pinned) await other.time(DEPTH / LIMIT - 1);
    else other.token = `${amount}_${id}`;
    checkSameRows(peer.name, await other.nextRows(), deep);
    await other.close();
  }
  return `${amount}_${id}`;
}

/** The first system is Dogear. */
export async function measureSortedJoin(systems: readonly System[]): Promise<void> {
  const [dogear] = systems;
  const names = systems.map(({ name }) => name);
  const keysetToken = await checkRows(systems);
  await inRounds(3, [dogear], firstPage);
  printComparison('Sorted join: first page, ms', names, await inRounds(ROUNDS, systems, firstPage), 'lower');

  const early: number[] = [];
  const depthRatios: number[] = [];
  const deepPages = await inRounds(ROUNDS, systems, async (system) => {
    if (system !== dogear && !system.pinned) {
      const reader = new Reader(system, 'sorted join', LIMIT);
      reader.token = keysetToken;
      // As many pages as Dogear's, where that takes no more than a second.
      return reader.time(Math.min(PAGES, Math.ceil(1000 / (await reader.time(1)))));
    }
    const reader = await readerAfter(system, 1);
    const shallow = await reader.time(PAGES);
    await reader.time(DEPTH / LIMIT - PAGES - 1);
    const deep = await reader.time(PAGES);
    await reader.close();
    if (system === dogear) {
      early.push(shallow);
      depthRatios.push(deep / shallow);
    }
    return deep;
  });
  printComparison(`Sorted join: a page at row ${figure(DEPTH)}, ms`, names, deepPages, 'lower');
  console.log(
    `  Dogear from its second page: ${figure(median(early))} ms; deep against that: ${figure(median(depthRatios))}×`,
  );
}

async function printState(title: string, dogear: System, redis: Redis): Promise<void> {
  const reader = await readerAfter(dogear, ORDERS / LIMIT - 1);
  const token = String(reader.token);
  await reader.next();
  const response = await request(`${dogear.servers[0].url}/v1/cursors/${token}/state`);
  const { checkpoint_bytes: checkpoint } = (await response.body.json()) as { checkpoint_bytes: number };
  const keys = await redis.keys('*');
  const sizes = await Promise.all(keys.map((key) => redis.memory('USAGE', key, 'SAMPLES', 0)));
  const total = sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
  console.log(`  ${title.padEnd(20)}checkpoint ${figure(checkpoint)} bytes; in Redis ${figure(total)} bytes`);
  await redis.flushall();
}

/** The unsorted join cannot seek, so it saves a checkpoint with every page. */
export async function measureState(dogear: System, redisUrl: string): Promise<void> {
  const redis = new Redis(redisUrl);
  await redis.flushall();
  console.log(`\nOne cursor after ${figure(ORDERS / LIMIT)} pages`);
  await printState('Sorted join', dogear, redis);
  await printState(
    'Unsorted join',
    { ...dogear, pagePath: (_, limit, token) => dogearPath(join(), limit, token) },
    redis,
  );
  redis.disconnect();
}
