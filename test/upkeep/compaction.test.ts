import { afterAll, beforeAll, expect, test } from 'vitest';
import { Random } from '../../chaos/random.js';
import { longestRuns } from '../../src/storage/table-order.js';
import { runStatements } from '../../src/tables/statements.js';
import { Compaction } from '../../src/tables/upkeep/compaction.js';
import { Compactor } from '../../src/tables/upkeep/compactor.js';
import { commitMerges, writeMerge } from '../../src/tables/upkeep/merge.js';
import { range } from '../support/client.js';
import { define, Engine } from '../support/engine.js';

const SEEDS = Number(process.env.SEEDS ?? 1);

let engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

/** The table `t`, with a compactor that runs when told to. */
async function tableOf(sql, segmentRows) {
  await engine.load(sql, segmentRows);
  const environment = engine.writer(segmentRows);
  const { catalog } = environment.runtime;
  const merged = { rows: 0 };
  const compactor = new Compactor(environment, {
    finished: ({ committed }) => committed.forEach(({ added }) => added.forEach(({ rows }) => (merged.rows += rows))),
    failed: (error) => expect.fail(error.stack),
  });
  const table = async () => (await catalog.latest()).tables.get('t');
  return {
    environment,
    catalog,
    merged,
    table,
    sizes: async () => (await table()).segments.map(({ rows }) => rows),
    write: (statement) => runStatements(environment, statement, []),
    rows: async (query = 'TABLE t') => engine.run(define(query, await catalog.latest())),
    async compact() {
      for (let last, now = -1; last !== now; [last, now] = [now, (await catalog.latest()).number])
        await compactor.considerAll().then(() => compactor.settle());
    },
  };
}

const insert = (from, count) =>
  `INSERT INTO t SELECT n, n * 7919 % 50 FROM generate_series(${from}, ${from + count - 1}) n`;

test('small writes merge by tier, each row a few times, and the table still ascends', async () => {
  const t = await tableOf('CREATE TABLE t (id int PRIMARY KEY, k int)', 1024);
  for (const at of range(0, 160)) await t.write(insert(at * 7, 7)).then(t.compact);
  expect((await t.sizes()).length).toBeLessThan(12);
  expect(t.merged.rows).toBeLessThanOrEqual(3 * 1120);
  expect(await t.rows('SELECT id FROM t')).toEqual(range(0, 1120).map((id) => [String(id)]));
  expect(longestRuns(await t.table())[0]).toBe(1);
});

test('a segment is rewritten once much of it is deleted rows or dropped columns', async () => {
  const t = await tableOf(`CREATE TABLE t (id int, k int); ${insert(0, 300)}`, 100);
  await t.write('DELETE FROM t WHERE id < 10 OR id >= 260').then(t.compact);
  expect(await t.sizes()).toEqual([100, 100, 60]);
  await t.write('ALTER TABLE t DROP k').then(t.compact);
  expect(await t.sizes()).toEqual([90, 100, 60]);
  expect((await t.table()).segments.filter(({ droppedBytes }) => droppedBytes)).toEqual([]);
});

test("one key's rows come to lie together in a clustered table", async () => {
  const t = await tableOf(`CREATE TABLE t (id int, k int); CREATE INDEX i ON t (k DESC); CLUSTER t USING i`, 100);
  await t.write(insert(0, 1000)).then(t.compact);
  expect(await t.rows('SELECT k FROM t')).toEqual(await t.rows('SELECT k FROM t ORDER BY k + 0 DESC'));
  for (const at of range(10, 30)) await t.write(insert(at * 100, 100)).then(t.compact);
  const { segments } = await t.table();
  const holders = segments.filter(({ columns: [, { min, max }] }) => Number(min) <= 7 && Number(max) >= 7);
  expect(holders.length).toBeLessThanOrEqual(5);
  expect(t.merged.rows).toBeLessThan(5 * 3000);
});

test.each([
  [
    'rows that take far more memory than file',
    "CREATE TABLE t AS SELECT repeat('x', 1000000) AS v FROM generate_series(1, 40); INSERT INTO t SELECT 'y' FROM generate_series(1, 1000)",
  ],
  [
    'keys that differ only after their first 128 characters',
    `CREATE TABLE t (v text PRIMARY KEY); CLUSTER t USING t_pkey; INSERT INTO t SELECT repeat('x', 200) || n FROM generate_series(1, 3000) n`,
  ],
])('compaction comes to rest on %s', async (_, sql) => {
  const t = await tableOf(sql, 1000);
  const query = 'SELECT count(*), sum(length(v)) FROM t';
  const before = await t.rows(query);
  await t.compact();
  expect(await t.rows(query)).toEqual(before);
});

const SHAPES = {
  plain: 'CREATE TABLE t (id int, k int)',
  clustered: 'CREATE TABLE t (id int, k int); CREATE INDEX i ON t (k); CLUSTER t USING i',
  partitioned: `CREATE TABLE t (id int PRIMARY KEY, k int) PARTITION BY RANGE (k);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (20); CREATE TABLE rest PARTITION OF t DEFAULT`,
};

test.each(Object.keys(SHAPES).flatMap((shape) => range(0, SEEDS).map((seed) => [shape, seed])))(
  'a merge in a %s table carries the writes that come while it runs (seed %i)',
  async (shape, seed) => {
    const random = new Random(seed, shape);
    const t = await tableOf(SHAPES[shape], 40);
    const { policy } = new Compaction(t.environment);
    let next = 0;
    const change = () => {
      const [from, count] = [random.between(0, next), random.between(1, 45)];
      const some = `id BETWEEN ${from} AND ${from + count} AND id % ${random.between(1, 3)} = 0`;
      if (random.oneIn(2)) return t.write(insert((next += count) - count, count));
      return t.write(random.oneIn(2) ? `DELETE FROM t WHERE ${some}` : `UPDATE t SET k = (k + 9) % 50 WHERE ${some}`);
    };
    let committed = 0;
    for (let round = 0; round < 8; round++) {
      await change().then(change);
      const [base, table] = [await t.catalog.latest(), await t.table()];
      const merges = policy.thorough(table, () => true, random.oneIn(2));
      const write = () => Promise.all(merges.map((sources) => writeMerge(t.environment, base, table, sources)));
      const [written, rival] = [await write(), await write()];
      await change().then(change);
      const query = shape === 'clustered' ? 'SELECT * FROM t ORDER BY id' : 'TABLE t';
      const before = await t.rows(query);
      committed += (await commitMerges(t.catalog, base, 't', written)).length;
      expect(await commitMerges(t.catalog, base, 't', rival)).toEqual([]);
      expect(await t.rows(query)).toEqual(before);
    }
    expect(committed).toBeGreaterThan(0);
  },
);

test.each([
  'ALTER TABLE t ADD v int',
  'ALTER TABLE t RENAME TO u; CREATE TABLE t (id int)',
  'TRUNCATE t',
  'DROP TABLE t',
])('a merge is given up after %s', async (sql) => {
  const t = await tableOf(`CREATE TABLE t (id int, k int); ${insert(0, 5)}; ${insert(5, 5)}`, 40);
  const [base, table] = [await t.catalog.latest(), await t.table()];
  const written = await writeMerge(t.environment, base, table, table.segments);
  await t.write(sql);
  expect(await commitMerges(t.catalog, base, 't', [written])).toEqual([]);
});

test('VACUUM merges what it can now, and with FULL rewrites everything', async () => {
  const t = await tableOf(`${SHAPES.partitioned}; ${insert(0, 50)}; ${insert(50, 50)}`, 100);
  const rows = await t.rows();
  expect((await t.write('VACUUM low')).results).toEqual([{ command: 'VACUUM', row_count: 0 }]);
  expect(await t.sizes()).toEqual([40, 30, 30]);
  const { snapshot } = await t.write('VACUUM ANALYZE');
  expect(await t.sizes()).toEqual([40, 60]);
  expect((await t.write('VACUUM t')).snapshot).toBe(snapshot);
  expect((await t.write('VACUUM FULL t')).snapshot).toBe(snapshot + 1);
  expect(await t.rows()).toEqual(rows);
  const refusals = { 'VACUUM nothing': '42P01', 'VACUUM; VACUUM': '25001', 'VACUUM (PARALLEL 2)': '0A000' };
  for (const [sql, sqlstate] of Object.entries(refusals))
    await expect(async () => t.write(sql)).rejects.toMatchObject({ details: { sqlstate } });
});
