import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { planRequest } from '../../src/cursors/plan-request.js';
import { presentCircumstances } from '../../src/sql/binding.js';
import { runStatements } from '../../src/tables/statements.js';
import { effort, oneOf } from '../sql/arbitraries.js';
import { BUDGETS } from '../support/engine.js';
import { openViews } from './viewing.js';

let views;
beforeAll(async () => (views = await openViews()));
afterAll(() => views.close());

const CITIES = `
  CREATE TABLE cities (name text PRIMARY KEY, state text, pop int);
  INSERT INTO cities VALUES ('LA', 'CA', 39), ('San Diego', 'CA', 14), ('San Jose', 'CA', 10), ('SF', 'CA', 8),
    ('Houston', 'TX', 23), ('Dallas', 'TX', 13);
  CREATE TABLE watched (id int, state text NOT NULL);`;
const TOP_CITIES = `CREATE MATERIALIZED VIEW top_cities AS SELECT w.id, w.state, c.name
  FROM watched w, LATERAL (SELECT name FROM cities WHERE state = w.state ORDER BY pop DESC LIMIT 3) c;`;

const failure = (sql) => views.write(sql).catch(({ message, details }) => `${details.sqlstate} ${message}`);
const stageSizes = async () =>
  [...(await views.snapshot()).tables.values()]
    .filter(({ name }) => name.startsWith('stage'))
    .map(({ segments }) => segments.reduce((rows, each) => rows + each.rows - (each.deleted?.count ?? 0), 0));
const indexesOf = async (name) => (await views.snapshot()).tables.get(name).indexes.map((index) => index.name);

async function explain(sql) {
  const { plan } = planRequest(`EXPLAIN ${sql}`, [], await views.snapshot(), BUDGETS, presentCircumstances());
  return plan.root.rows.join('\n');
}

describe('a view of bindings', () => {
  test('holds answers only for the bindings that are present, and once for each', async () => {
    await views.engine.load(CITIES + TOP_CITIES);
    expect(await stageSizes()).toEqual([0, 0]);
    await views.writeIncrementally("INSERT INTO watched SELECT i, 'CA' FROM generate_series(1, 50) i");
    expect(await stageSizes()).toEqual([1, 3]);
    expect(await views.rows('SELECT count(*) FROM top_cities')).toEqual([['150']]);
    await views.writeIncrementally("UPDATE cities SET pop = 11 WHERE name = 'SF'");
    expect(await views.rows('SELECT name FROM top_cities WHERE id = 7')).toEqual([['LA'], ['SF'], ['San Diego']]);
    await views.writeIncrementally("DELETE FROM cities WHERE name = 'LA'");
    expect(await views.rows('SELECT name FROM top_cities WHERE id = 7')).toEqual([['SF'], ['San Diego'], ['San Jose']]);
    await views.writeIncrementally('DELETE FROM watched');
    expect([await stageSizes(), await views.rows('TABLE top_cities')]).toEqual([[0, 0], []]);
  });

  test('makes the indexes that it needs, and takes them and its stages along when it is dropped', async () => {
    await views.engine.load(CITIES + TOP_CITIES);
    expect(await indexesOf('cities')).toEqual(['cities_pkey', 'cities_state_idx']);
    expect(await failure('DROP INDEX cities_state_idx')).toMatch(/^2BP01 .* a materialized view requires it/);
    await views.write('CREATE TABLE towns (LIKE cities INCLUDING INDEXES)');
    expect(await indexesOf('towns')).toEqual(['towns_pkey']);
    await views.write('DROP TABLE towns; DROP MATERIALIZED VIEW top_cities');
    expect([...(await views.snapshot()).tables.keys()]).toEqual(['cities', 'watched']);
    expect([await indexesOf('cities'), await indexesOf('watched')]).toEqual([['cities_pkey'], []]);
  });

  test('EXPLAIN tells how a view is kept current', async () => {
    await views.engine.load(CITIES + TOP_CITIES);
    expect(await explain('REFRESH MATERIALIZED VIEW top_cities')).toBe(await explain(TOP_CITIES));
    expect(await explain(TOP_CITIES)).toMatchInlineSnapshot(`
      "Materialized View top_cities
        Upkeep: incremental
        Indexes: cities (state), watched (state)
        ->  Stage 1: Totals
              Reads: watched
              Upkeep: adds and subtracts each changed row
        ->  Stage 2: TopK
              Reads: cities, stage 1
              Upkeep: merges each added row; reads a group again if it loses a row that decides its result
        ->  Stage 3: Rows
              Reads: stage 2, watched
              Upkeep: follows each changed row"
    `);
    for (const sql of [
      'SELECT name, rank() OVER (ORDER BY pop) FROM cities',
      'WITH RECURSIVE r (n) AS (SELECT id FROM watched UNION SELECT n / 2 FROM r) TABLE r',
    ])
      expect(await explain(`CREATE MATERIALIZED VIEW v AS ${sql}`)).toMatch(/^.*\n {2}Upkeep: recomputed and diffed/);
  });
});

describe('writes', () => {
  test('one that would make a view fail is refused whole, naming the view', async () => {
    await views.engine.load(`${CITIES} CREATE MATERIALIZED VIEW shares AS SELECT name, 100 / pop FROM cities`);
    const { number } = await views.snapshot();
    expect(await failure("INSERT INTO watched VALUES (1, 'CA'); UPDATE cities SET pop = 0 WHERE name = 'SF'")).toBe(
      '22012 materialized view "shares": division by zero',
    );
    expect((await views.snapshot()).number).toBe(number);
  });

  test('rows that never stand together cannot fail one', async () => {
    await views.engine.load(`CREATE TABLE a (k int, x int); CREATE TABLE b (k int, y int);
      INSERT INTO a VALUES (1, 1); INSERT INTO b VALUES (1, 2);
      CREATE MATERIALIZED VIEW v AS SELECT 6 / (x - y) FROM a JOIN b USING (k)`);
    await views.write('UPDATE a SET x = 2; UPDATE b SET y = 5');
    expect(await views.rows('TABLE v')).toEqual([['-2']]);
  });

  test('a statement sees in a view what those before it wrote, through other views too', async () => {
    await views.engine.load(`${CITIES} ${TOP_CITIES} CREATE VIEW plain AS SELECT id, name FROM top_cities;
      CREATE MATERIALIZED VIEW counts AS SELECT count(*) FROM plain`);
    await views.write(
      "INSERT INTO watched VALUES (1, 'TX'); CREATE TABLE seen AS TABLE counts; INSERT INTO watched VALUES (2, 'CA')",
    );
    expect([await views.rows('TABLE seen'), await views.rows('TABLE counts')]).toEqual([[['2']], [['5']]]);
  });

  test('large ones, which are kept in temporary tables or computed afresh, give the same rows', async () => {
    const wide = await openViews({ segmentRows: 4000 });
    const sql = 'SELECT k % 3000 AS g, max(t), sum(k) FROM big JOIN names ON n = k % 7 GROUP BY 1';
    await wide.write(`CREATE TABLE big AS SELECT k FROM generate_series(1, 20000) k;
      CREATE TABLE names AS SELECT n, 'name ' || n AS t FROM generate_series(0, 6) n; CREATE MATERIALIZED VIEW v AS ${sql}`);
    for (const write of [
      'DELETE FROM big WHERE k % 7 = 6',
      "UPDATE names SET t = 'z' WHERE n = 1",
      'UPDATE big SET k = k + 1',
      'TRUNCATE big',
    ]) {
      await wide.write(write);
      expect(await wide.rows('TABLE v'), write).toEqual(await wide.rows(sql));
    }
    await wide.close();
  });
});

describe('groups', () => {
  test.each([
    ['numeric', '1.0', '1.00'],
    ['float8', '-0', '0'],
  ])('a %s key looks as it does in the rows that are left', async (type, gone, left) => {
    await views.engine.load(`CREATE TABLE t (id int, k ${type}); INSERT INTO t VALUES (1, '${gone}'), (2, '${left}');
      CREATE MATERIALIZED VIEW keys AS SELECT DISTINCT k FROM t;
      CREATE MATERIALIZED VIEW totals AS SELECT k, count(*), max(id) FROM t GROUP BY k`);
    expect(await views.rows('SELECT count, max FROM totals')).toEqual([['2', '2']]);
    await views.writeIncrementally('DELETE FROM t WHERE id = 1');
    expect([await views.rows('TABLE keys'), await views.rows('TABLE totals')]).toEqual([[[left]], [[left, '1', '2']]]);
  });

  test('those of a primary key follow its other columns', async () => {
    const queries = ['count(*), min(x)', 'count(DISTINCT x), sum(x)'].map(
      (calls) => `SELECT a.*, ${calls} FROM a LEFT JOIN b ON k = id GROUP BY id`,
    );
    await views.engine.load(`CREATE TABLE a (id int PRIMARY KEY, i interval, j json, n numeric);
      CREATE TABLE b (k int, x int); INSERT INTO b VALUES (1, 1), (1, 2), (1, 2);
      ${queries.map((sql, at) => `CREATE MATERIALIZED VIEW v${at} AS ${sql};`).join('')}`);
    for (const write of [
      "INSERT INTO a VALUES (1, '1 day', '[1]', 1.0), (2, NULL, NULL, NULL)",
      "UPDATE a SET i = '24 hours'",
      "UPDATE a SET j = '[ 1]', n = 1.00; DELETE FROM b WHERE x = 1",
      'DELETE FROM a WHERE id = 1',
    ]) {
      await views.writeIncrementally(write);
      for (const [at, sql] of queries.entries())
        expect(await views.rows(`TABLE v${at}`), write).toEqual(await views.rows(sql));
    }
  });
});

describe('a one-row write reads few of the 30 segments of a table', () => {
  const SEGMENT_ROWS = 500;
  const terms = Array.from({ length: 60 }, (_, at) => `x * ${at + 2}`).join(' + ');
  const ONE = 'UPDATE one SET id = 7';
  const BIG = 'UPDATE big SET x = 0 WHERE id = 7';

  test.each([
    [
      'computed values on the right of a left join',
      'SELECT y FROM one LEFT JOIN (SELECT id, x + 1 AS y FROM big) b USING (id)',
      ONE,
    ],
    ['a large expression below a join', `SELECT y FROM one JOIN (SELECT id, ${terms} AS y FROM big) b USING (id)`, ONE],
    ['a view of nothing but json', "SELECT json_build_array(id + 100000, x, repeat('a', 130)) FROM big", BIG],
    ['groups by a primary key', 'SELECT one.*, sum(x) FROM one JOIN big ON k = one.id GROUP BY one.id', BIG],
  ])('for %s', async (_, sql, write) => {
    await views.engine.load(
      `CREATE TABLE big (id int PRIMARY KEY, k int, x int); CREATE TABLE one (id int PRIMARY KEY, name text);
      INSERT INTO big SELECT i, 1, i FROM generate_series(1, ${30 * SEGMENT_ROWS}) i; INSERT INTO one VALUES (1, 'a');
      CREATE MATERIALIZED VIEW v AS ${sql}`,
      SEGMENT_ROWS,
    );
    const cold = views.engine.writer(SEGMENT_ROWS);
    const reads = vi.spyOn(cold.runtime.blobs, 'get');
    await runStatements(cold, write, []);
    const files = new Set(reads.mock.calls.map(([key]) => key).filter((key) => key.startsWith('segments/')));
    reads.mockRestore();
    expect(files.size).toBeLessThan(10);
    await runStatements(cold, 'VACUUM FULL', []);
    expect(await views.rows('TABLE v')).toEqual(await views.rows(sql));
  });
});

describe('definitions', () => {
  test.each([
    ['CREATE MATERIALIZED VIEW v AS SELECT random() FROM cities', /^0A000 .*a random function in a materialized view/],
    ['CREATE MATERIALIZED VIEW v AS SELECT gen_random_uuid()', /^0A000 .*a random function/],
    ['CREATE VIEW p AS SELECT current_date; CREATE MATERIALIZED VIEW v AS TABLE p', /^0A000 .*reads the clock/],
    ['CREATE MATERIALIZED VIEW v AS TABLE information_schema.tables', /^0A000 .*a system catalog/],
    ['CREATE MATERIALIZED VIEW cities AS SELECT 1', /^42P07/],
    ["INSERT INTO top_cities VALUES (1, 'a', 'b')", /^42809/],
    ['DELETE FROM top_cities', /^42809/],
    ['TRUNCATE top_cities', /^42809/],
    ['ALTER TABLE top_cities ADD x int', /^42809/],
    ['DROP VIEW top_cities', /^42809/],
    ['DROP TABLE top_cities', /^42809/],
    ['CREATE OR REPLACE VIEW top_cities AS SELECT 1', /^42809/],
    ['REFRESH MATERIALIZED VIEW cities', /^42809/],
    ['DROP TABLE cities', /^2BP01/],
    ['ALTER TABLE cities DROP pop', /^2BP01/],
    [
      'CREATE VIEW p AS SELECT 1 AS id; CREATE MATERIALIZED VIEW v AS TABLE p; CREATE OR REPLACE VIEW p AS TABLE v',
      /^42P17/,
    ],
    [
      "CREATE UNIQUE INDEX ON top_cities (name); INSERT INTO watched VALUES (1, 'CA'), (2, 'CA')",
      /^23505 .*top_cities/,
    ],
  ])('%s is refused', async (sql, expected) => {
    await views.engine.load(CITIES + TOP_CITIES);
    expect(await failure(sql)).toMatch(expected);
  });

  test('a view follows renames, new and dropped columns, and a replaced view that it reads', async () => {
    await views.engine.load(`CREATE TABLE t (unused int, k int); INSERT INTO t VALUES (0, 1), (0, 2);
      CREATE VIEW p AS SELECT k FROM t; CREATE MATERIALIZED VIEW v AS SELECT sum(k) FROM p`);
    for (const [sql, sum] of [
      ['ALTER TABLE t ADD extra int DEFAULT 1; INSERT INTO t VALUES (0, 3)', '6'],
      ['ALTER TABLE t DROP unused', '6'],
      ['ALTER TABLE t RENAME k TO key; ALTER TABLE t RENAME TO u; DELETE FROM u WHERE key = 1', '5'],
      ['CREATE OR REPLACE VIEW p AS SELECT key * 10 AS k FROM u', '50'],
      ['ALTER MATERIALIZED VIEW v RENAME TO w; INSERT INTO u VALUES (4); ALTER TABLE w RENAME TO v', '90'],
      ['ALTER MATERIALIZED VIEW v RENAME sum TO total; REFRESH MATERIALIZED VIEW v', '90'],
      ['UPDATE u SET key = 1', '30'],
    ]) {
      await views.write(sql);
      expect(await views.rows('TABLE v'), sql).toEqual([[sum]]);
    }
    await views.write('DROP TABLE u CASCADE');
    expect((await views.snapshot()).tables.size).toBe(0);
  });

  test('views of a partitioned table and of one partition follow moved rows and dropped partitions', async () => {
    await views.engine.load(`CREATE TABLE t (k int) PARTITION BY RANGE (k);
      CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t DEFAULT;
      CREATE MATERIALIZED VIEW whole AS SELECT max(k) FROM t GROUP BY k % 1; CREATE MATERIALIZED VIEW part AS TABLE low`);
    await views.writeIncrementally('INSERT INTO t VALUES (1), (2), (30); UPDATE t SET k = 40 WHERE k = 1');
    expect([await views.rows('TABLE whole'), await views.rows('TABLE part')]).toEqual([[['40']], [['2']]]);
    await views.write('DROP TABLE high');
    expect(await views.rows('TABLE whole')).toEqual([['2']]);
  });

  test('the index of a view does not keep its table from being attached, and does not outlast the view', async () => {
    await views.engine.load(`CREATE TABLE t (k int, x int) PARTITION BY LIST (k); CREATE TABLE p (k int, x int);
      CREATE MATERIALIZED VIEW v AS SELECT k, max(x) FROM p GROUP BY k; INSERT INTO p VALUES (1, 1), (1, 2), (1, 3)`);
    await views.write('ALTER TABLE t ATTACH PARTITION p FOR VALUES IN (1)');
    await views.writeIncrementally('DELETE FROM t WHERE x = 3');
    expect(await views.rows('TABLE v')).toEqual([['1', '2']]);
    await views.write('ALTER TABLE t DETACH PARTITION p');
    await views.writeIncrementally('DELETE FROM p WHERE x = 2');
    expect(await views.rows('TABLE v')).toEqual([['1', '1']]);
    await views.write('DROP MATERIALIZED VIEW v');
    expect([await indexesOf('t'), await indexesOf('p')]).toEqual([[], []]);
  });
});

const VALUES = {
  k: ['1', '2', '3'],
  n: ['1', '1.0', '2.50', '-2.5', "'NaN'", "'Infinity'", "'-Infinity'", '12345678901234567890.1'],
  f: ['0', "'-0'", '0.5', "'NaN'"],
  c: ["'a'", "'b'"],
  v: ["'a'", "'a '"],
  i: ["'1 day'", "'2 days'"],
  j: ["'[1]'", "'[ 1]'"],
  u: ["'00000000000000000000000000000001'", "'00000000000000000000000000000002'"],
};

/** What the grammar of nested queries lacks: other types, and aggregates that depend on scales and order. */
const QUERIES = [
  'SELECT k, n, f, c, v, i, j, u FROM t',
  'SELECT sum(n), avg(n), count(n), sum(k) AS total, min(c), max(i), bool_and(k > 1) FROM t',
  'SELECT c, sum(n), sum(f + 0) AS floats, count(DISTINCT v), var_pop(k) FROM t GROUP BY c',
  'SELECT v, u, i, max(k), count(*) FROM t GROUP BY ROLLUP (v, u, i)',
  'SELECT k % 2 AS odd, min(v), percentile_disc(0.5) WITHIN GROUP (ORDER BY k) FROM t GROUP BY 1',
  "SELECT c, string_agg(k::text, ',' ORDER BY k DESC) FROM t GROUP BY c",
  'SELECT u, ARRAY(SELECT k FROM t WHERE u = o.u ORDER BY k DESC LIMIT 2) FROM t o',
  'SELECT j, (SELECT count(*) FROM t WHERE length(o.j::text) > k + 1 AND c = o.c) FROM t o',
  'SELECT DISTINCT ON (v) v, k FROM t ORDER BY v, k DESC',
  'SELECT k FROM t ORDER BY k FETCH FIRST 2 ROWS WITH TIES',
  'SELECT k FROM t ORDER BY k DESC OFFSET 1 LIMIT 2',
  'SELECT c, k, sum(k) OVER (PARTITION BY c ORDER BY k ROWS 1 PRECEDING), lag(k) OVER (PARTITION BY c ORDER BY k) FROM t',
  'SELECT a.k, b.v FROM t a FULL JOIN t b ON a.k + 1 = b.k AND a.i = b.i',
  'SELECT k, step FROM t, generate_series(1, k) step WHERE EXISTS (SELECT FROM t WHERE k = step LIMIT 1)',
];

test(
  'views of every kind of type and aggregate equal their queries after every commit',
  { timeout: 3_600_000 },
  async () => {
    const value = (column) => oneOf(...VALUES[column], 'NULL');
    const columns = Object.keys(VALUES);
    const write = fc.oneof(
      { weight: 3, arbitrary: fc.tuple(...columns.map(value)).map((row) => `INSERT INTO t VALUES (${row})`) },
      oneOf(...columns).chain((column) =>
        fc
          .tuple(value(column), value('k'))
          .map(([to, k]) => `UPDATE t SET ${column} = ${to} WHERE k IS NOT DISTINCT FROM ${k}`),
      ),
      value('n').map((n) => `DELETE FROM t WHERE n IS NOT DISTINCT FROM ${n}`),
    );
    const property = fc.asyncProperty(fc.array(write, { minLength: 20, maxLength: 20 }), async (writes) => {
      await views.engine
        .load(`CREATE TABLE t (k int, n numeric, f float8, c char(2), v varchar, i interval, j json, u uuid);
      ${QUERIES.map((sql, at) => `CREATE MATERIALIZED VIEW v${at} AS ${sql};`).join('')}`);
      for (const each of writes) {
        await views.writeIncrementally(each);
        for (const [at, sql] of QUERIES.entries())
          expect(await views.answer(`TABLE v${at}`), sql).toEqual(await views.answer(sql));
      }
    });
    await fc.assert(property, { ...effort(1), endOnFailure: true });
  },
);
