import { createReadStream, createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { beforeAll, describe, expect, test } from 'vitest';
import { decodeToken } from '../../src/cursors/token.js';
import { nextPath, range } from '../support/client.js';
import { useFleet } from '../support/fleet.js';
import { removeFolder, scratchFolder, startPostgres } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { filesIn } from '../support/services.js';

const ROWS = Number(process.env.MAIN_JOB_ROWS ?? 600_000);
const CUSTOMERS = 20_000;
const PAGE = 20_000;
const TIMEOUT = Math.max(120_000, ROWS / 5);

const SQL = `SELECT o.id, c.name, o.amount, o.placed, o.note
  FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY o.amount DESC, c.name, o.id`;

/** Some orders have no amount, and some no customer. Amounts and names have many ties. */
function order(id) {
  const mixed = Math.imul(id, 0x9e3779b1) >>> 0;
  const amount = id % 997 === 0 ? '' : (((mixed % 50_000) - 5000) / 100).toFixed(2);
  const placed = `2024-0${1 + (id % 9)}-${10 + (id % 19)} 12:${10 + (id % 49)}:00.${mixed % 1_000_000}`;
  return [
    id,
    (mixed >>> 7) % (CUSTOMERS + 100),
    amount,
    placed,
    ['', '""', 'gift', '"a, ""b"""', 'née'][id % 5],
  ].join();
}

const TABLES = [
  ['orders', 'id bigint,customer_id bigint,amount numeric,placed timestamp,note text', ROWS, order],
  [
    'customers',
    'id bigint,name text',
    CUSTOMERS,
    (id) => `${id},${['Zoë', 'adam', 'Émile', '李'][id % 4]} ${id % 1009}`,
  ],
];

function* csvOf(columns, rows, line) {
  yield `${columns.replace(/ \w+/g, '')}\n`;
  for (let from = 0; from < rows; from += 10_000)
    yield `${range(from, Math.min(rows, from + 10_000))
      .map(line)
      .join('\n')}\n`;
}

describe.skipIf(!hasProgram('postgres') || !hasProgram('redis-server'))('the main job', () => {
  const dogear = useFleet('Redis', ['--threads', '2', '--memory', '256MB']);
  let postgres;

  async function loadBoth(folder, [name, columns, rows, line]) {
    const file = path.join(folder, `${name}.csv`);
    await pipeline(csvOf(columns, rows, line), createWriteStream(file));
    await postgres.query(`CREATE UNLOGGED TABLE ${name} (${columns})`);
    const copy = postgres.query(copyFrom(`COPY ${name} FROM STDIN (FORMAT csv, HEADER)`));
    const upload = { method: 'POST', body: createReadStream(file), duplex: 'half' };
    const [response] = await Promise.all([
      fetch(`${dogear.servers[0].url}/v1/tables/${name}/rows?format=csv`, upload),
      pipeline(createReadStream(file), copy),
    ]);
    const loaded = await response.json();
    expect(loaded.row_count).toBe(rows);
    expect(loaded.columns.map(({ name, type }) => `${name} ${type}`).join()).toBe(columns);
  }

  beforeAll(async () => {
    const server = await startPostgres({ work_mem: '256MB' });
    const folder = scratchFolder();
    const parsers = { 20: Number, 1114: (text) => text.replace(' ', 'T') };
    postgres = new pg.Client({
      connectionString: server.url,
      types: { getTypeParser: (oid) => parsers[oid] ?? String },
    });
    await postgres.connect();
    for (const table of TABLES) await loadBoth(folder, table);
    removeFolder(folder);
    return () => postgres.end().then(() => server.stop());
  }, TIMEOUT);

  test("a sorted join outlives its servers, and gives PostgreSQL's rows", { timeout: TIMEOUT }, async () => {
    await postgres.query(`BEGIN; DECLARE answer NO SCROLL CURSOR FOR ${SQL}`);
    const expectedPage = async () =>
      (await postgres.query({ text: `FETCH ${PAGE} FROM answer`, rowMode: 'array' })).rows;

    // The first kill comes in the middle of the sort, and the second in the middle of the result and of a fetch.
    let reply = await dogear.query(SQL, { wait_ms: 0 }).expect(303);
    const spills = () => filesIn(dogear.data, `spills/${decodeToken(reply.body.next_cursor).cursorId}`);
    while (spills().length < 3) reply = await dogear.get(nextPath(reply)).expect(303);
    await dogear.replace(2);

    const spillsInSort = spills().length;
    let spillsAtKill;
    let next = `/v1/cursors/${reply.body.next_cursor}?limit=${PAGE}&shape=arrays`;
    for (let rows = 0; next !== undefined; next = nextPath(reply)) {
      if (rows >= ROWS / 2 && dogear.servers.length === 2) {
        spillsAtKill = spills().length;
        await Promise.all([dogear.get(next).catch(() => undefined), dogear.replace(1)]);
      }
      reply = await dogear.get(next);
      if (reply.status === 303) continue;
      const expected = await expectedPage();
      // Comparing text is much faster, and comparing rows explains a difference better.
      if (JSON.stringify(reply.body.data) !== JSON.stringify(expected)) expect(reply.body.data).toEqual(expected);
      expect(reply.body.offset).toBe(rows);
      rows += expected.length;
    }
    expect(await expectedPage()).toEqual([]);
    expect(spillsAtKill).toBeGreaterThan(spillsInSort);
  });
});
