import { beforeAll, expect, test } from 'vitest';
import { range, rowsOf } from '../support/client.js';
import { filesIn, useInstances } from '../support/services.js';

const dogear = useInstances('LMDB', { budgets: { batchRows: 64, taskRows: 256, taskBytes: 8000 } });

const namesIn = (partitions) => partitions.flatMap(({ name, partitions = [] }) => [name, ...namesIn(partitions)]);
const find = async (table, query) =>
  namesIn((await dogear.get(`/v1/tables/${table}/partitions`).query(query)).body.data);
const failure = async (sql) => (await dogear.write(sql)).body.sqlstate;

beforeAll(() =>
  dogear
    .write(
      `CREATE TABLE orders (id int PRIMARY KEY, day date, shop text) PARTITION BY RANGE (day)
        WITH (partition_interval = '1 month', subpartition_by = 'list (shop)');
      CREATE TABLE lines (n int DEFAULT 1, order_id bigint DEFAULT 7 REFERENCES orders) WITH (partition_by = 'reference');
      INSERT INTO orders SELECT id, date '2024-01-01' + id::int % 60, CASE WHEN id % 60 < 9 THEN 'O''Neil' END FROM nums;
      INSERT INTO lines (order_id) SELECT id FROM nums`,
    )
    .expect(200),
);

test('partitions are listed with their bounds and row counts', async () => {
  const january = {
    name: 'orders_2024_01',
    bounds: "FOR VALUES FROM ('2024-01-01') TO ('2024-02-01')",
    from: ['2024-01-01'],
    to: ['2024-02-01'],
    row_count: 527,
    partitioned_by: 'LIST (shop)',
    partitions: [
      { name: 'orders_2024_01_o_neil', bounds: "FOR VALUES IN ('O''Neil')", values: ["O'Neil"], row_count: 153 },
      { name: 'orders_2024_01_null', bounds: 'FOR VALUES IN (NULL)', values: [null], row_count: 374 },
    ],
  };
  expect((await dogear.get('/v1/tables/orders')).body).toMatchObject({
    partitioned_by: 'RANGE (day)',
    partitions: [january, { name: 'orders_2024_02', row_count: 473 }],
  });
  await dogear.get('/v1/tables/orders/partitions/orders_2024_01').expect(200, january);
  expect((await dogear.get('/v1/tables/lines')).body).toMatchObject({
    partitioned_by: 'REFERENCE (order_id) TO orders',
    partitions: [{ name: 'lines_2024_01', bounds: january.bounds, row_count: 527 }, { row_count: 473 }],
  });
  await dogear.get('/v1/tables/lines/partitions/orders_2024_01').expect(404);
  await dogear.get('/v1/tables/nums/partitions').expect(200, { data: [] });
});

test('partitions are found by value and by bounds', async () => {
  const february = ['orders_2024_02', 'orders_2024_02_null'];
  expect(await find('orders', { 'where.day': '2024-02-29' })).toEqual(february);
  expect(await find('orders', { from: '2024-02-01', to: '2024-02-02' })).toEqual(february);
  expect(await find('orders', { to: '2024-01-01' })).toEqual([]);
  expect(await find('lines', { 'where.shop': "O'Neil" })).toEqual(['lines_2024_01', 'lines_2024_01_o_neil']);
  for (const query of ['where.id=1', 'where.day=soon', 'from=1&from=2'])
    await dogear.get(`/v1/tables/orders/partitions?${query}`).expect(400);
});

test('a cursor on a partition keeps its rows through a re-hash, a split and a drop', async () => {
  await dogear.write(`CREATE TABLE h WITH (partition_by = 'hash (id)', partitions = 3) AS TABLE nums`).expect(200);
  const open = () => dogear.get('/v1/tables/h/rows?partition=h_p1&limit=100&shape=arrays');
  const [before, first] = [rowsOf(await dogear.follow(open())), await open()];
  expect(before.length).toBeGreaterThan(250);
  for (const sql of [
    'ALTER TABLE h SET (partitions = 5)',
    'CREATE TABLE half PARTITION OF h FOR VALUES WITH (MODULUS 10, REMAINDER 6) WITH (split)',
  ]) {
    await dogear.write(sql).expect(200);
    expect(await dogear.rows('SELECT * FROM h ORDER BY id')).toEqual(await dogear.rows('TABLE nums'));
  }
  await dogear.write('DROP TABLE h_p1').expect(200);
  await open().expect(404);
  expect(rowsOf(await dogear.follow(first))).toEqual(before);
});

test('a load that scatters its rows leaves one segment for each partition, and no other file', async () => {
  await dogear.write('CREATE TABLE s (id int PRIMARY KEY, k int) PARTITION BY LIST (k) WITH (partition_per_value)');
  const files = filesIn(dogear.data, 'segments').length;
  const rows = range(0, 4000).map((id) => [id, id % 40]);
  await dogear.load('s', `id,k\n${rows.join('\n')}`).expect(200);
  expect((await dogear.instances[0].service.catalog.latest()).tables.get('s').segments).toHaveLength(40);
  expect(filesIn(dogear.data, 'segments')).toHaveLength(files);
  expect(await dogear.rows('TABLE s')).toEqual(rows.toSorted((a, b) => a[1] - b[1]));

  await dogear.load('s', 'id,k\n1,77\n', { mode: 'upsert' }).expect(200);
  expect(await dogear.rows('SELECT * FROM s WHERE id = 1')).toEqual([[1, 77]]);
  expect((await dogear.load('s_2', 'id,k\n1,2\n', { mode: 'upsert' })).body.sqlstate).toBe('23505');
  await dogear.load('s_2', 'id,k\n2,2\n', { mode: 'replace' }).expect(200);
  expect(await dogear.rows('SELECT count(*) FROM s')).toEqual([[3901]]);
});

test('children follow loads of their parents, by a key of two columns', async () => {
  await dogear
    .write(
      `CREATE TABLE shops (town char(4), id serial, zone int, note text, PRIMARY KEY (town, id)) WITH (partition_by = 'list (zone)');
      CREATE TABLE tills (shop int, town char(4), FOREIGN KEY (shop, town) REFERENCES shops (id, town) ON DELETE CASCADE)
        WITH (partition_by = 'reference');
      INSERT INTO shops (town, zone) VALUES ('a', 1), ('b', 2); INSERT INTO shops_1 (town, zone) VALUES ('c', 1);
      ALTER TABLE shops RENAME TO stores; ALTER TABLE stores ALTER note TYPE varchar`,
    )
    .expect(200);
  await dogear.load('tills', 'shop,town\n1,a\n2,b\n3,c\n').expect(200);
  await dogear.load('stores', 'town,id,note\na,1,lacks the zone\n', { mode: 'upsert' }).expect(200);
  expect(await find('stores', {})).toEqual(['shops_1', 'shops_2']);
  expect(await failure('UPDATE stores SET id = 9 WHERE id = 1')).toBe('23503');
  await dogear.load('stores', 'town,id,zone,note\na,1,2,\nc,3,1,\n', { mode: 'replace' }).expect(200);
  expect(await dogear.rows('SELECT shop FROM tills_1 UNION ALL SELECT -shop FROM tills_2')).toEqual([[3], [-1]]);
  await dogear.write('TRUNCATE shops_1, tills_1').expect(200);
  expect(await dogear.rows('SELECT shop FROM tills')).toEqual([[1]]);
  await dogear.write('TRUNCATE stores, tills; DROP TABLE stores, tills').expect(200);
});

test('a materialized view of one partition sees rows move in and out of it', async () => {
  await dogear
    .write(
      `CREATE TABLE q (id int PRIMARY KEY, k int) WITH (partition_by = 'range (k)', partition_interval = 50);
      CREATE TABLE r (id int REFERENCES q) WITH (partition_by = 'reference');
      INSERT INTO q TABLE nums; INSERT INTO r SELECT id FROM nums;
      CREATE MATERIALIZED VIEW parents AS SELECT count(*) FROM q_0;
      CREATE MATERIALIZED VIEW children AS SELECT count(*) FROM r_0`,
    )
    .expect(200);
  for (const [sql, count] of [
    ['CREATE TABLE q_40 PARTITION OF q FOR VALUES FROM (40) TO (50) WITH (split)', 400],
    ['UPDATE q SET k = 0 WHERE k = 99', 410],
  ] as const) {
    await dogear.write(sql).expect(200);
    expect(await dogear.rows('TABLE parents UNION ALL TABLE children')).toEqual([[count], [count]]);
  }
});

test('a commit that adds a partition does not repeat the others', async () => {
  const { catalog } = dogear.instances[0].service;
  await dogear.write(`CREATE TABLE many WITH (partition_by = 'range (id)', partition_interval = 5) AS TABLE nums`);
  await dogear.write('INSERT INTO many VALUES (-1, 0)').expect(200);
  const changes = await catalog.changesOf((await catalog.latest()).number);
  expect(JSON.stringify(changes).length).toBeLessThan(2500);
  expect(await dogear.rows('TABLE many_minus_5')).toEqual([[-1, 0]]);
});

test('writers in two processes share the partitions that they make, and leave no child behind', async () => {
  await dogear.write(`CREATE TABLE p (id int PRIMARY KEY, k int) WITH (partition_by = 'list (k)');
    CREATE TABLE c (id int REFERENCES p ON DELETE CASCADE) WITH (partition_by = 'reference')`);
  await Promise.all(range(0, 12).map((id) => dogear.write(`INSERT INTO p VALUES (${id}, ${id % 3})`).expect(200)));
  const writes = range(0, 12).flatMap((id) => [
    `INSERT INTO c VALUES (${id})`,
    id % 2 ? `UPDATE p SET k = 3 WHERE id = ${id}` : `DELETE FROM p WHERE id = ${id}`,
  ]);
  for (const sqlstate of await Promise.all(writes.map(failure))) expect([undefined, '23503']).toContain(sqlstate);
  expect(await find('c', {})).toEqual(['c_0', 'c_1', 'c_2', 'c_3']);
  expect(await dogear.rows('SELECT id FROM c ORDER BY id')).toEqual(
    await dogear.rows('SELECT id FROM c_3 ORDER BY id'),
  );
  expect(await dogear.rows('SELECT count(*) FROM c_3')).toEqual([[6]]);
});

const withOptions = (options) => `CREATE TABLE x (k int, d date, f real) WITH (${options})`;
const follower = (column) => `CREATE TABLE x (${column}) WITH (partition_by = 'reference')`;

test.each([
  ['INSERT INTO lines VALUES (1, 1000)', '23503'],
  ['INSERT INTO lines VALUES (1, 4294967297)', '23503'],
  ['INSERT INTO lines VALUES (1, NULL)', '23502'],
  ['INSERT INTO lines_2024_02 VALUES (1, 1)', '23514'],
  ['DELETE FROM orders WHERE id = 5', '23503'],
  ['UPDATE orders SET id = -1 WHERE id = 5', '23503'],
  ['DROP TABLE orders_2024_01', '23503'],
  ['ALTER TABLE orders DETACH PARTITION orders_2024_01', '23503'],
  ['ALTER TABLE lines DROP CONSTRAINT lines_order_id_fkey', '0A000'],
  ['TRUNCATE orders', '0A000'],
  ['DROP TABLE orders', '2BP01'],
  ['DROP TABLE lines_2024_01', '42809'],
  ['ALTER TABLE orders DROP CONSTRAINT orders_pkey', '2BP01'],
  ["INSERT INTO orders VALUES (1, '2030-01-01')", '23505'],
  ['INSERT INTO orders VALUES (-1, NULL)', '23514'],
  ['DELETE FROM ONLY orders', '0A000'],
  ['ALTER TABLE orders SET (partitions = 2)', '22023'],
  ['CREATE TABLE x PARTITION OF orders_2024_01 DEFAULT PARTITION BY HASH (id)', '0A000'],
  ["CREATE TABLE x PARTITION OF orders FOR VALUES FROM ('2024-01-05') TO ('2024-01-06') WITH (split)", '42P17'],
  ['CREATE TABLE x (d date) PARTITION BY RANGE (extract(year FROM d))', '0A000'],
  [withOptions('partitions = 2'), '22023'],
  [withOptions("partition_by = 'hash (k)', partitions = 0"), '22023'],
  [withOptions("partition_by = 'hash (k)', partitions = 10001"), '54000'],
  [withOptions("partition_by = 'hash (k); SELECT 1 --'"), '22023'],
  [withOptions("partition_by = 'range (k)', partition_interval = 0.5"), '22023'],
  [withOptions("partition_by = 'range (d)', partition_interval = '1 month 1 day'"), '22023'],
  [withOptions("partition_by = 'range (d)', partition_interval = '36 hours'"), '22023'],
  [withOptions("partition_by = 'range (f)', partition_interval = 1"), '22023'],
  [follower('id int'), '22023'],
  [follower('id int REFERENCES nums'), '42809'],
  [follower('id text REFERENCES orders'), '42804'],
  [follower('id date REFERENCES orders (day)'), '0A000'],
  [follower('id int REFERENCES orders ON DELETE SET NULL'), '0A000'],
])('%s is refused', async (sql, sqlstate) => {
  expect(await failure(sql)).toBe(sqlstate);
});
