import { deepStrictEqual } from 'node:assert';
import path from 'node:path';
import pg from 'pg';
import { removeFolder, type Running, scratchFolder, startDogear, startPostgres } from '../test/support/processes.js';
import { post } from './dataset.js';
import { figure, inRounds, median, timed } from './report.js';

const [CITIES, STATES] = [2_000_000, 1000];
const [ROUNDS, WRITES, WARMING_ROUNDS] = [3, 100, 4];
const ROUND_MS = 3000;

const VIEW = `CREATE MATERIALIZED VIEW top_cities AS SELECT w.id, w.state, c.name
  FROM watched w, LATERAL (SELECT name FROM cities WHERE state = w.state ORDER BY pop DESC LIMIT 3) c`;

/** No two cities have one population, and each state's cities are spread over the whole table. */
function setUp(cities: number, watchers: number): string {
  return `CREATE TABLE cities (id int PRIMARY KEY, name text, state text, pop bigint);
    INSERT INTO cities SELECT i, 'city ' || i, 'state ' || i % ${STATES}, i * 7919::bigint % 100000007 * 100000
    FROM generate_series(1, ${cities}) i;
    CREATE TABLE watched (id int, state text NOT NULL);
    INSERT INTO watched SELECT i, 'state ' || i % ${STATES} FROM generate_series(1, ${watchers}) i;`;
}

const scattered = (turn: number, end: number) => (turn * 2_654_435_761) % end;
const insert = (id: number, turn: number, pop: number) =>
  `INSERT INTO cities VALUES (${id}, 'city ${id}', 'state ${scattered(turn, STATES)}', ${pop})`;

/** Each kind's nth write. The last takes back what the one before it inserted. */
const KINDS: Record<string, (turn: number, cities: number) => string> = {
  'INSERT of any city': (turn, cities) => insert(cities + turn, turn, scattered(turn, 1e8) * 1e5 + turn),
  'UPDATE of any city': (turn, cities) =>
    `UPDATE cities SET pop = ${scattered(turn, 1e8) * 1e5 + 5e4 + turn} WHERE id = ${1 + scattered(turn, cities)}`,
  'INSERT into a top three': (turn) => insert(-turn, turn, 1e14 + turn),
  'DELETE from a top three': (turn) => `DELETE FROM cities WHERE id = ${-turn}`,
};

interface Subject {
  readonly name: string;
  readonly cities: number;
  write(sql: string): Promise<unknown>;
  rows(sql: string): Promise<unknown[]>;
}

async function dogearSubject({ url }: Running, name: string, cities: number, watchers: number): Promise<Subject> {
  const write = (sql: string) => post(`${url}/v1/statements`, JSON.stringify({ sql }));
  await write(setUp(cities, watchers));
  console.log(`${name}: the view is made in ${figure(await timed(() => write(VIEW)))} ms`);
  const rows = async (sql: string) =>
    ((await post(`${url}/v1/query`, JSON.stringify({ sql, limit: 100_000 }))) as { data: unknown[] }).data;
  return { name, cities, write, rows };
}

/** It is reached with no HTTP in between, and its index answers each binding by itself. */
async function postgresSubject(client: pg.Client, cities: number): Promise<Subject> {
  await client.query(`${setUp(cities, STATES)} CREATE INDEX ON cities (state, pop DESC) INCLUDE (name); ${VIEW}`);
  await client.query('VACUUM ANALYZE');
  await client.query('CHECKPOINT');
  return {
    name: 'PostgreSQL, with REFRESH',
    cities,
    write: (sql) => client.query(`${sql}; REFRESH MATERIALIZED VIEW top_cities`),
    rows: async (sql) => (await client.query<object>(sql)).rows,
  };
}

async function compare(subjects: readonly Subject[]): Promise<void> {
  for (const [kind, sqlOf] of Object.entries(KINDS)) {
    const turns = new Map<Subject, number>();
    const measure = async (subject: Subject) => {
      const first = turns.get(subject) ?? 1;
      turns.set(subject, first + WRITES);
      // The first two must make the same writes, since their views are compared.
      const end = subjects.indexOf(subject) < 2 ? Infinity : performance.now() + ROUND_MS;
      const times = [];
      for (let turn = first; turn < first + WRITES && performance.now() < end; turn++)
        times.push(await timed(() => subject.write(sqlOf(turn, subject.cities))));
      return median(times);
    };
    await inRounds(WARMING_ROUNDS, subjects, measure);
    const times = await inRounds(ROUNDS, subjects, measure);
    console.log(`\n${kind} with its view, median ms, and against the first`);
    for (const [at, { name }] of subjects.entries())
      console.log(`  ${name.padEnd(42)}${figure(times[at]).padStart(9)}${figure(times[at] / times[0]).padStart(9)}×`);
    const [own, peers] = await Promise.all(
      subjects.slice(0, 2).map((each) => each.rows('TABLE top_cities ORDER BY id, name')),
    );
    deepStrictEqual(own, peers);
  }
}

/** Every system syncs each commit to the same disk. */
export async function measureViews(cities = CITIES): Promise<void> {
  const folder = scratchFolder();
  const postgres = await startPostgres({ fsync: 'on', shared_buffers: '2GB', max_wal_size: '8GB', jit: 'off' });
  const client = new pg.Client(postgres.url);
  const running = [postgres];
  const dogear = async (name: string, rows: number, watchers: number) => {
    running.push(await startDogear(['--data', path.join(folder, String(running.length))]));
    return dogearSubject(running[running.length - 1], name, rows, watchers);
  };
  try {
    await client.connect();
    await compare([
      await dogear('Dogear', cities, STATES),
      await postgresSubject(client, cities),
      await dogear('Dogear, ten times the cities', cities * 10, STATES),
      await dogear('Dogear, 100,000 rows asking', cities, 100_000),
    ]);
  } finally {
    await client.end();
    for (const each of running) await each.stop();
    removeFolder(folder);
  }
}
