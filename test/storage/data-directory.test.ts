import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { STORE_FORMAT } from '../../src/storage/records.js';
import { createClient } from '../support/client.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { filesIn, startInstance } from '../support/services.js';

// Users' data outlives every release. A committed data directory must answer as one that this code has just written from
// the same statements. Once its format is released it never changes: raise STORE_FORMAT and keep reading it. To write
// the present format's anew, delete its folder and run this file with WRITE_FIXTURE=1.

const FIXTURE = path.join(import.meta.dirname, 'fixtures', `data-${STORE_FORMAT}`);
const CENTURY_MS = 100 * 365 * 86_400_000;

const VALUES = {
  boolean: ['true', 'false'],
  smallint: ['-32768', '7'],
  integer: ['2147483647', '0'],
  bigint: ['-9223372036854775808', '9007199254740993'],
  real: ['1.5', 'NaN'],
  'double precision': ['0.1', '-Infinity'],
  numeric: ['1.50', '-0.125'],
  'numeric(40,2)': ['12345678901234567890123.45', 'NaN'],
  text: ['né 😀', ''],
  'varchar(5)': ['a', 'a '],
  'char(3)': ['a', 'abc'],
  date: ['2024-02-29', 'infinity'],
  time: ['12:34:56.789012', '24:00'],
  timestamp: ['2024-02-29 12:34:56.789012', '-infinity'],
  timestamptz: ['2024-02-29 12:00+02', '9999-12-31 00:00Z'],
  interval: ['1 year 2 days 03:04:05.6', '-1 month'],
  uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '00000000-0000-0000-0000-000000000000'],
  bytea: ['\\x00ff', ''],
  json: ['{"b": 1,  "a": 2}', 'null'],
  jsonb: ['{"b": 1.0, "a": []}', '"x"'],
  'integer[]': ['{1,NULL}', '{}'],
  'text[]': ['{"a b",c}', '{""}'],
};
const TYPES = Object.keys(VALUES);
const rowOf = (at) => `(${TYPES.map((type) => (at < 2 ? `'${VALUES[type][at]}'` : 'NULL')).join()})`;

/** These end up in a base. */
const EARLIER = `
  CREATE TABLE kinds (${TYPES.map((type, at) => `c${at} ${type}`).join()});
  INSERT INTO kinds VALUES ${[0, 1, 2].map(rowOf).join()};
  CREATE TABLE orders (id serial PRIMARY KEY, tenant int NOT NULL CHECK (tenant >= 0), note text, old int);
  CREATE INDEX ON orders (tenant DESC, note);
  INSERT INTO orders (tenant, note, old) SELECT n * 37 % 11, 'note ' || n % 20, n FROM generate_series(1, 400) n;
  DELETE FROM orders WHERE id % 7 = 0;
  CREATE TABLE visits (id int PRIMARY KEY, day date) PARTITION BY RANGE (day)
    WITH (partition_interval = '1 month', subpartition_by = 'hash (id)', subpartitions = 2);
  INSERT INTO visits SELECT n, DATE '2024-01-20' + n FROM generate_series(1, 20) n;
  CREATE TABLE steps (visit int REFERENCES visits ON DELETE CASCADE, page text) WITH (partition_by = 'reference');
  INSERT INTO steps SELECT id, 'home' FROM visits;
  CREATE TABLE sorted (k text, n int) WITH (cluster_by = 'k');
  INSERT INTO sorted VALUES ('b', 1), ('d', 2);
  CREATE VIEW large AS SELECT id, note FROM orders WHERE tenant > 8;
  CREATE MATERIALIZED VIEW totals AS SELECT tenant, count(*), sum(id), max(id) FROM orders GROUP BY tenant`;

/** These stay in the log. */
const LATER = [
  `ALTER TABLE orders DROP old, ADD paid boolean DEFAULT false; ALTER TABLE orders RENAME note TO remark`,
  `UPDATE orders SET paid = true WHERE id % 50 = 1; INSERT INTO sorted VALUES ('c', 3), ('a', 4)`,
  `INSERT INTO visits VALUES (21, '2024-03-01'); CREATE TABLE brief (n int); DROP TABLE brief`,
  'VACUUM sorted',
];

const QUERIES = [
  ...['kinds', 'orders', 'visits', 'steps', 'sorted', 'large', 'visits_2024_02'].map((name) => `TABLE ${name}`),
  'SELECT * FROM totals ORDER BY tenant',
  'SELECT * FROM orders WHERE id = 123',
  "SELECT id FROM orders WHERE tenant = 3 AND remark = 'note 9'",
  'SELECT tenant, remark FROM orders ORDER BY tenant DESC, remark LIMIT 50',
  'SELECT * FROM visits JOIN steps ON visit = id WHERE id = 17',
];

const AFTERWARDS = `INSERT INTO orders (tenant) VALUES (9); DELETE FROM visits WHERE id < 4;
  INSERT INTO visits VALUES (22, '2024-01-01'); INSERT INTO sorted VALUES ('bb', 5)`;

async function open(data, options = {}) {
  const instance = await startInstance({ data, retainMs: CENTURY_MS, collectEveryMs: 60_000, ...options });
  return { ...createClient(() => [instance]), ...instance };
}

const sendLater = (dogear, at) => dogear.write(LATER[at]).set('Idempotency-Key', `later ${at}`).expect(200);

async function write(data) {
  const forgetful = await open(data, { retainMs: 0, graceMs: 0 });
  await forgetful.write(EARLIER).expect(200);
  await forgetful.service.collect();
  await forgetful.stop();
  const dogear = await open(data);
  for (const at of LATER.keys()) await sendLater(dogear, at);
  const { body } = await dogear.post('/v1/exports').send({ sql: 'TABLE large', format: 'csv' }).expect(202);
  await vi.waitFor(
    async () => expect((await dogear.get(`/v1/exports/${body.id}`)).body.status).toBe('succeeded'),
    20_000,
  );
  await dogear.stop();
  removeFolder(path.join(data, 'state'));
}

const folders = [scratchFolder(), scratchFolder()];
let fresh, stored;
beforeAll(async () => {
  await write(folders[0]);
  if (process.env.WRITE_FIXTURE && !existsSync(FIXTURE)) cpSync(folders[0], FIXTURE, { recursive: true });
  cpSync(FIXTURE, folders[1], { recursive: true });
  [fresh, stored] = await Promise.all(folders.map((data) => open(data)));
});
afterAll(async () => {
  await Promise.all([fresh.stop(), stored.stop()]);
  folders.forEach(removeFolder);
});

async function expectSame(ask) {
  const expected = await ask(fresh);
  expect(expected.length).toBeGreaterThan(0);
  expect(await ask(stored)).toEqual(expected);
}

test('it has each kind of file', () => {
  expect(new Set(filesIn(FIXTURE, 'segments').map(path.extname))).toEqual(new Set(['.arrow', '.keys']));
  for (const folder of ['log', 'summaries', 'bases', 'exports']) expect(filesIn(FIXTURE, folder)).not.toEqual([]);
});

test.each(QUERIES)('%s', (sql) => expectSame((dogear) => dogear.rows(sql)));

test('its definitions, earlier snapshots, idempotency keys and export are there', async () => {
  await expectSame(async (dogear) => (await dogear.get('/v1/tables')).body.data);
  await expectSame((dogear) => dogear.rows('TABLE orders', { snapshot: 1 }));
  expect((await sendLater(stored, 0)).body.snapshot).toBe(3);
  await expectSame(async (dogear) => {
    const [{ id }] = (await dogear.get('/v1/exports')).body.data;
    return (await dogear.get(`/v1/exports/${id}/download`).expect(200)).text;
  });
});

test('it takes further writes', async () => {
  for (const dogear of [fresh, stored]) {
    await dogear.write(AFTERWARDS).expect(200);
    await dogear.write('INSERT INTO orders (id, tenant) VALUES (2, 0)').expect(400);
    await dogear.write('VACUUM FULL').expect(200);
  }
  for (const sql of QUERIES) await expectSame((dogear) => dogear.rows(sql));
});
