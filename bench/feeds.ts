import { deepStrictEqual, equal } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { removeFolder, type Running, scratchFolder, startDogear, startRedis } from '../test/support/processes.js';
import { figure, median } from './report.js';

const BINDINGS = 1000;
const WARMING = 200;
const COMMITS = 300;

const dispatcher = new Agent({ bodyTimeout: 0 });

interface Changes {
  readonly data: { readonly snapshot: number; readonly diff: number }[];
  readonly next_cursor: string;
}

/** When the next two items have arrived, and what they are. */
type Reader = () => Promise<{ at: number; items: Changes['data'] }>;

async function send<Reply>(url: string, body?: object): Promise<Reply> {
  const response = await request(url, { dispatcher, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  const reply = await response.body.json();
  equal(response.statusCode, 200, JSON.stringify(reply));
  return reply as Reply;
}

function write({ url }: Running, sql: string, params: number[] = []) {
  return send<{ snapshot: number }>(`${url}/v1/statements`, { sql, params });
}

function feedUrl({ url }: Running, id: number, since: number): string {
  return `${url}/v1/tables/top_cities/changes?where.id=${id}&since=${since}`;
}

async function openStream(url: string) {
  const { body } = await request(url, { dispatcher, headers: { accept: 'text/event-stream' } });
  return body.on('error', () => undefined);
}

function longPoll(server: Running, since: number): Reader {
  let url = feedUrl(server, 0, since);
  return async () => {
    const { data, next_cursor } = await send<Changes>(url);
    url = `${server.url}/v1/cursors/${next_cursor}`;
    return { at: performance.now(), items: data };
  };
}

async function events(server: Running, since: number): Promise<Reader> {
  const chunks = (await openStream(feedUrl(server, 0, since)))[Symbol.asyncIterator]();
  return async () => {
    for (let text = ''; ;) {
      text += String((await chunks.next()).value);
      const items = [...text.matchAll(/^data: (.*"diff".*)\n/gm)].map(([, json]) => JSON.parse(json) as never);
      if (items.length >= 2) return { at: performance.now(), items };
    }
  };
}

class Cities {
  snapshot = 0;
  private largest: number;

  constructor(
    private readonly writer: Running,
    private readonly rows: number,
  ) {
    this.largest = rows;
  }

  async create(): Promise<void> {
    ({ snapshot: this.snapshot } = await write(
      this.writer,
      `CREATE TABLE cities (id int PRIMARY KEY, state int NOT NULL, pop int NOT NULL);
       INSERT INTO cities SELECT n, n % ${BINDINGS}, n FROM generate_series(1, ${this.rows}) n;
       CREATE TABLE watched AS SELECT n AS id, n AS state FROM generate_series(0, ${BINDINGS - 1}) n;
       CREATE MATERIALIZED VIEW top_cities AS SELECT w.id, c.id AS city
       FROM watched w, LATERAL (SELECT id FROM cities WHERE state = w.state ORDER BY pop DESC LIMIT 3) c`,
    ));
  }

  /** Each commit replaces one of the reader's rows. The commit lies between the sending of a write and its answer. */
  async measure(what: string, reader: Reader): Promise<void> {
    const [fromSending, fromAnswer]: number[][] = [[], []];
    for (let commit = 0; commit < WARMING + COMMITS; commit++) {
      const reading = reader();
      await sleep(5);
      const sent = performance.now();
      const { snapshot } = await write(this.writer, 'INSERT INTO cities VALUES ($1, 0, $1)', [++this.largest]);
      const answered = performance.now();
      const { at, items } = await reading;
      deepStrictEqual(
        items.map((item) => [item.snapshot, item.diff]),
        [
          [snapshot, -1],
          [snapshot, 1],
        ],
      );
      this.snapshot = snapshot;
      if (commit < WARMING) continue;
      fromSending.push(at - sent);
      fromAnswer.push(at - answered);
    }
    const figures = [fromAnswer, fromSending].map((times) => figure(median(times)).padStart(14));
    console.log(`  ${what.padEnd(44)}${figures.join('')}`);
  }
}

export async function measureFeeds(rows = 2_000_000, crowd = 10_000): Promise<void> {
  const [data, redis] = [scratchFolder(), await startRedis()];
  const servers: Running[] = [];
  try {
    for (let count = 0; count < 2; count++) servers.push(await startDogear(['--data', data, '--redis', redis.url]));
    const [writer, reading] = servers;
    const cities = new Cities(writer, rows);
    await cities.create();
    console.log('\nTo a waiting reader of a view on another process, median ms (floor 100, goal 10)');
    console.log(`  ${'From the write being'.padEnd(44)}${'answered'.padStart(14)}${'sent'.padStart(14)}`);
    await cities.measure('Long poll', longPoll(reading, cities.snapshot));
    await cities.measure('Server-sent events', await events(reading, cities.snapshot));
    for (let other = 0; other < crowd; other++)
      (await openStream(feedUrl(reading, 1 + (other % (BINDINGS - 1)), cities.snapshot))).resume();
    await cities.measure(`Long poll, with ${figure(crowd)} others waiting`, longPoll(reading, cities.snapshot));
  } finally {
    for (const server of [...servers, redis]) await server.stop();
    removeFolder(data);
  }
}
