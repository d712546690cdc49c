import { deepStrictEqual, equal } from 'node:assert';
import { randomUUID } from 'node:crypto';
import { request } from 'undici';
import { removeFolder, type Running, scratchFolder, startDogear, startRedis } from '../test/support/processes.js';
import { figure, median, timed } from './report.js';

const FEW = 10;
const WARMING = 2000;
const OPENINGS = 1000;
/** The young store ages while it is measured, so these are few. They include one summary and several merges. */
const COMMITS = 100;

async function send({ url }: Running, path: string, body: object, hasKey = false): Promise<unknown> {
  const headers = { 'content-type': 'application/json', ...(hasKey && { 'idempotency-key': randomUUID() }) };
  const response = await request(url + path, { method: 'POST', body: JSON.stringify(body), headers });
  const reply = await response.body.json();
  equal(response.statusCode, 200, JSON.stringify(reply));
  return reply;
}

/** A data store with one table, which has had a commit for each row. */
class Store {
  readonly data = scratchFolder();
  server!: Running;
  private rows = 0;

  constructor(
    private readonly redis: string,
    private readonly hasKeys: boolean,
  ) {}

  async start(): Promise<void> {
    this.server = await startDogear(['--data', this.data, '--redis', this.redis]);
  }

  async age(commits: number): Promise<void> {
    await this.start();
    await send(this.server, '/v1/statements', { sql: 'CREATE TABLE events (id bigint PRIMARY KEY, note text)' });
    while (this.rows < commits) await this.commit();
    await this.server.stop();
  }

  commit(): Promise<unknown> {
    const params = [++this.rows, `event ${this.rows}`];
    return send(this.server, '/v1/statements', { sql: 'INSERT INTO events VALUES ($1, $2)', params }, this.hasKeys);
  }

  /** Runs most of a commit's code without making one. */
  rehearse(): Promise<unknown> {
    return send(this.server, '/v1/statements', { sql: "INSERT INTO events VALUES (1, '') ON CONFLICT DO NOTHING" });
  }

  open(): Promise<unknown> {
    return send(this.server, '/v1/query', { sql: 'SELECT * FROM events', limit: 5, ttl_s: 10 });
  }

  async check(): Promise<void> {
    const reply = await send(this.server, '/v1/query', { sql: 'SELECT count(*) FROM events', shape: 'arrays' });
    deepStrictEqual((reply as { data: unknown }).data, [[this.rows]]);
  }
}

/** The mean time in each store, which take turns. A mean counts the requests that meet a merge or write a summary. */
async function inTurns(stores: readonly Store[], times: number, work: (store: Store) => Promise<unknown>) {
  const totals = stores.map(() => 0);
  for (let time = 0; time < times; time++) {
    for (const [at, store] of stores.entries()) totals[at] += await timed(() => work(store));
  }
  return totals.map((total) => total / times);
}

function print(what: string, [young, old]: readonly number[]): void {
  const columns = [figure(young), figure(old), `${figure(old / young)}×`].map((text) => text.padStart(9));
  console.log(`  ${what.padEnd(24)}${columns.join('')}`);
}

async function compare(redis: string, many: number, hasKeys: boolean): Promise<void> {
  const stores = [new Store(redis, hasKeys), new Store(redis, hasKeys)];
  try {
    await stores[0].age(FEW);
    await stores[1].age(many);
    const starts = stores.map((): number[] => []);
    for (let round = 0; round < 3; round++) {
      for (const [at, store] of stores.entries()) {
        await store.server.stop();
        starts[at].push(await timed(() => store.start()));
      }
    }
    await inTurns(stores, Math.min(WARMING, many), (store) => store.open().then(() => store.rehearse()));
    console.log(`\nAfter ${FEW} and after ${figure(many)} commits${hasKeys ? ' with idempotency keys' : ''}, ms`);
    print('Starting a process', starts.map(median));
    print('Opening a cursor', await inTurns(stores, Math.min(OPENINGS, many), (store) => store.open()));
    print('A one-row commit', await inTurns(stores, Math.min(COMMITS, many), (store) => store.commit()));
    for (const store of stores) await store.check();
  } finally {
    for (const store of stores) {
      await (store.server as Running | undefined)?.stop();
      removeFolder(store.data);
    }
  }
}

export async function measureCommits(many: number): Promise<void> {
  const redis = await startRedis();
  try {
    for (const hasKeys of [false, true]) await compare(redis.url, many, hasKeys);
  } finally {
    await redis.stop();
  }
}
