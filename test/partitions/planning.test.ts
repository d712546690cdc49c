import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { explain } from '../../src/explain/explanation.js';
import type { Outline } from '../../src/explain/outline.js';
import { RULES } from '../../src/optimizer/optimize.js';
import { useIndexes } from '../../src/optimizer/indexes/use-indexes.js';
import { nodesOf, type PlanNode } from '../../src/plan/physical.js';
import { bindRequest, type Explained } from '../../src/sql/statements/bind-query.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { unordered } from '../support/answers.js';
import { BUDGETS, define, Engine, TINY_BUDGETS } from '../support/engine.js';
import { checkEveryMode, loadTables, type Tables } from '../support/modes.js';

const TABLES = `
  CREATE TABLE orders (id integer PRIMARY KEY, day date, shop integer) PARTITION BY RANGE (day)
    WITH (partition_interval = '1 month', subpartition_by = 'hash (shop)', subpartitions = 3);
  INSERT INTO orders SELECT n, date '2024-01-01' + n * 3, n % 7 FROM generate_series(0, 39) n;
  CREATE TABLE lines (id integer PRIMARY KEY, order_id integer NOT NULL REFERENCES orders) WITH (partition_by = 'reference');
  INSERT INTO lines SELECT n, n * 7 % 40 FROM generate_series(0, 49) n;
  CREATE TABLE notes (line_id integer NOT NULL REFERENCES lines) WITH (partition_by = 'reference');
  INSERT INTO notes SELECT n * 11 % 50 FROM generate_series(0, 29) n;
  CREATE TABLE visits (day date, shop bigint) PARTITION BY RANGE (day) WITH (partition_interval = '1 month');
  INSERT INTO visits SELECT date '2024-03-01' + n * 4, n % 5 FROM generate_series(0, 19) n ORDER BY n % 3;
  CREATE TABLE years (day date) PARTITION BY RANGE (day) WITH (partition_interval = '1 year');
  INSERT INTO years VALUES ('2024-01-04'), ('2024-01-01'), ('2024-03-01'), ('2025-01-01');
  CREATE TABLE shops (shop bigint, name text) PARTITION BY HASH (shop) WITH (partitions = 3);
  INSERT INTO shops SELECT nullif(n * 3 % 8, 7), 'shop' FROM generate_series(0, 7) n;
  CREATE TABLE colors (color varchar, n integer) PARTITION BY LIST (color);
  CREATE TABLE warm PARTITION OF colors FOR VALUES IN ('red', 'yellow');
  CREATE TABLE cold PARTITION OF colors FOR VALUES IN ('blue', NULL);
  CREATE TABLE other PARTITION OF colors DEFAULT;
  CREATE TABLE pairs (a integer, b integer) PARTITION BY RANGE (a, b);
  CREATE TABLE low PARTITION OF pairs FOR VALUES FROM (1, 0) TO (1, 10);
  CREATE TABLE middle PARTITION OF pairs FOR VALUES FROM (1, 10) TO (3, 5);
  CREATE TABLE high PARTITION OF pairs FOR VALUES FROM (3, 5) TO (5, MINVALUE);
  CREATE TABLE rest PARTITION OF pairs DEFAULT;
  INSERT INTO colors VALUES (NULL, 1);
  INSERT INTO pairs VALUES (1, NULL);
  CREATE TABLE grid (id integer PRIMARY KEY, x integer, y integer) PARTITION BY LIST (x)
    WITH (partition_per_value, subpartition_by = 'list (y)', subpartition_per_value);
  INSERT INTO grid VALUES (3, 1, 1), (1, 1, 2), (4, 2, 1), (2, 2, 2);
  CREATE TABLE plain (shop integer);
  INSERT INTO plain VALUES (3), (1), (2)`;

let engine: Engine;
let tables: Tables;
beforeAll(async () => {
  engine = await Engine.open();
  tables = await loadTables(engine, TABLES);
});
afterAll(() => engine.close());

function outlineOf(sql: string, params = []): Outline[] {
  const all = (outline: Outline): Outline[] => [outline, ...outline.inputs.flatMap(all)];
  return all(explain(bindRequest(`EXPLAIN ${sql}`, params, tables.usual) as Explained, BUDGETS).explanation.outline);
}

describe('pruning', () => {
  const partitionsRead = (sql: string, table: string, params = []) =>
    outlineOf(sql, params).find(({ fields }) => fields?.['Relation Name'] === table)?.properties.Partitions;

  test.each([
    ['orders', 'true', '12 of 12'],
    ['orders', "day = '2024-02-01'", '3 of 12'],
    ['orders', "day >= '2024-02-01' AND day < '2024-04-01'", '6 of 12'],
    ['orders', "day < timestamp '2024-02-01 00:00:01'", '6 of 12'],
    ['orders', "day = '2030-01-01'", '0 of 12'],
    ['orders', 'shop = 2', '4 of 12'],
    ['orders', 'shop = 2.0', '4 of 12'],
    ['orders', "shop = 2::bigint AND day IN ('2024-01-05', '2024-04-05')", '2 of 12'],
    ['orders', 'shop > 2', '12 of 12'],
    ['orders', 'shop + 0 = 2', '12 of 12'],
    ['orders', 'shop::float8 = 2', '12 of 12'],
    ['orders', "day = '2024-02-01' OR id = 3", '12 of 12'],
    ['shops', 'shop IS NULL', '1 of 3'],
    ['colors', "color = 'red'", '1 of 3'],
    ['colors', "color IN ('red', 'yellow') OR color IS NULL", '2 of 3'],
    ['colors', "color = 'green'", '1 of 3'],
    ['colors', "color > 'blue'", '2 of 3'],
    ['pairs', 'a = 1 AND b = 10', '1 of 4'],
    ['pairs', 'a = 1 AND b >= 0', '2 of 4'],
    ['pairs', 'a = 3 AND b < 5', '1 of 4'],
    ['pairs', 'a = 5', '1 of 4'],
    ['pairs', 'b IS NULL', '1 of 4'],
  ])('of %s where %s reads %s', (table, predicate, expected) => {
    expect(partitionsRead(`SELECT * FROM ${table} WHERE ${predicate}`, table)).toBe(expected);
  });

  test('uses parameters, and long lists', () => {
    expect(partitionsRead('SELECT * FROM orders WHERE day = $1 AND shop = $2', 'orders', ['2024-01-04', '1'])).toBe(
      '1 of 12',
    );
    const days = Array.from({ length: 20 }, (_, at) => `2024-0${1 + 2 * (at % 2)}-${10 + at}`);
    expect(partitionsRead('SELECT * FROM orders WHERE day = ANY ($1)', 'orders', [`{${days.join()}}`])).toBe('6 of 12');
  });

  const MARCH = "o.day BETWEEN '2024-03-01' AND '2024-03-31'";
  test.each([
    [`orders o JOIN visits v USING (day) WHERE o.day IN ('2024-03-01', '2024-03-04')`, 'visits', '1 of 3'],
    [`plain p JOIN orders o USING (shop) JOIN shops s ON s.shop = o.shop WHERE p.shop = 1`, 'shops', '1 of 3'],
    [`orders o LEFT JOIN visits v USING (day) WHERE ${MARCH}`, 'visits', '1 of 3'],
    [`visits v LEFT JOIN orders o ON o.day = v.day AND ${MARCH}`, 'visits', '3 of 3'],
    [`orders o JOIN lines l ON l.order_id = o.id WHERE ${MARCH}`, 'lines', '3 of 12'],
    [`notes n JOIN lines l ON n.line_id = l.id JOIN orders o ON l.order_id = o.id WHERE ${MARCH}`, 'notes', '3 of 12'],
    [`lines l WHERE order_id IN (SELECT id FROM orders o WHERE ${MARCH})`, 'lines', '3 of 12'],
    [`lines l WHERE NOT EXISTS (SELECT FROM orders o WHERE o.id = order_id AND ${MARCH})`, 'lines', '12 of 12'],
    [`orders o JOIN lines l ON l.order_id = o.shop WHERE ${MARCH}`, 'lines', '12 of 12'],
  ])('in %s reads of %s %s', async (from, table, expected) => {
    const sql = `SELECT * FROM ${from}`;
    expect(partitionsRead(sql, table)).toBe(expected);
    const rowsBy = async (rules) => unordered({ rows: await engine.run(define(sql, tables.usual, { rules })) });
    expect(await rowsBy(RULES)).toEqual(await rowsBy([]));
  });

  test('leaves estimates the partitions that are read', () => {
    expect(outlineOf("SELECT * FROM orders WHERE day >= '2024-04-01'").at(-1)?.estimate).toBe(9);
  });
});

describe('partition by partition', () => {
  const rules = RULES.filter((rule) => rule !== useIndexes);

  /** The joins and aggregates, with brackets around those that are divided, and how each table is. */
  function shape(node: PlanNode): string {
    const inputs = node.inputs.map(shape).join(', ');
    if (node.kind === 'Scan') return node.cut ? `${node.table} ${node.cut}` : node.table;
    if (node.kind === 'Partitionwise') return `[${inputs}]`;
    if (/Join/.test(node.kind)) return `join(${node.inputs.map(shape).sort().join(', ')})`;
    return /Aggregate|Distinct/.test(node.kind) ? `group(${inputs})` : inputs;
  }

  test.each([
    ['SELECT day, count(*) FROM orders GROUP BY day', '[group(orders first)]'],
    ['SELECT DISTINCT shop FROM orders', '[group(orders second)]'],
    ['SELECT day, shop, count(*) FROM orders GROUP BY 1, 2', '[group(orders leaves)]'],
    ['SELECT order_id, count(*) FROM lines GROUP BY 1', '[group(lines leaves)]'],
    ['SELECT count(DISTINCT shop) FROM shops', 'group([group(shops first)])'],
    ['SELECT * FROM orders JOIN lines ON order_id = orders.id', '[join(lines leaves, orders leaves)]'],
    ['SELECT * FROM orders FULL JOIN visits USING (day)', '[join(orders first, visits first)]'],
    [
      'SELECT day, count(*) FROM orders o JOIN lines ON order_id = o.id GROUP BY 1',
      '[group(join(lines first, orders first))]',
    ],
    [
      'SELECT day, count(p.shop) FROM orders o LEFT JOIN plain p ON p.shop > o.shop GROUP BY 1',
      '[group(join(orders first, plain))]',
    ],
    [
      'SELECT v.day, count(*) FROM orders LEFT JOIN visits v USING (day) GROUP BY 1',
      'group([join(orders first, visits first)])',
    ],
    ['SELECT a.id FROM grid a JOIN grid b ON a.x = b.y', '[join(grid first, grid second)]'],
    ['SELECT b.y, count(*) FROM grid a JOIN grid b USING (id) GROUP BY 1', '[group(join(grid second, grid second))]'],
    ['SELECT count(*) FROM orders', 'group(orders)'],
    ['SELECT shop % 2, count(*) FROM orders GROUP BY 1', 'group(orders)'],
    ['SELECT day, count(random()) FROM orders GROUP BY 1', 'group(orders)'],
    ['SELECT DISTINCT day FROM (SELECT * FROM orders LIMIT 50) o', 'group(orders)'],
    ["SELECT DISTINCT day FROM visits WHERE day < '2024-04-01'", 'group(visits)'],
    ['SELECT * FROM orders JOIN years USING (day)', 'join(orders, years)'],
    ['SELECT * FROM orders JOIN shops USING (shop)', 'join(orders, shops)'],
    ['SELECT * FROM orders JOIN lines USING (id)', 'join(lines, orders)'],
  ])('%s is %s', async (sql, expected) => {
    const definition = define(sql, tables.usual, { rules });
    expect(shape(definition.plan.root)).toBe(expected);
    const plain = define(sql, tables.usual, { rules: [] });
    expect(unordered({ rows: await engine.run(definition) })).toEqual(unordered({ rows: await engine.run(plain) }));
  });

  test.each([
    'SELECT day, count(p.shop), sum(shop_share) FROM (SELECT *, shop / 3.0::float8 AS shop_share FROM orders) o LEFT JOIN plain p USING (shop) GROUP BY 1 ORDER BY 2, 1',
    'WITH busy AS MATERIALIZED (SELECT DISTINCT shop FROM visits) SELECT day, count(*) FROM orders JOIN busy a USING (shop) LEFT JOIN busy b ON b.shop = a.shop + 1 GROUP BY 1',
    'WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up, (SELECT DISTINCT shop FROM shops) s WHERE shop = n) SELECT * FROM up',
  ])('holds in every mode: %s', async (sql) => {
    await checkEveryMode(engine, tables, { sql });
  });

  test('gives its first rows before it reads the later partitions', async () => {
    const sql = "SELECT day, sum(1 / (day - '2024-04-03')) FROM orders GROUP BY day";
    const run = (text: string) => engine.run(define(text, tables.usual, { budgets: TINY_BUDGETS }));
    await expect(run(sql)).rejects.toThrow('division by zero');
    expect(await run(`${sql} LIMIT 3`)).toHaveLength(3);
  });

  test('is not used where one thread would get most of the rows', async () => {
    const budgets = { ...TINY_BUDGETS, threads: 16 };
    expect(shape(define('SELECT DISTINCT shop FROM orders', tables.usual, { budgets }).plan.root)).toBe(
      'group(orders)',
    );
  });
});

test('UPDATE and DELETE find their rows through pruned and divided joins', async () => {
  const changes = `
    UPDATE visits v SET shop = o.id FROM (SELECT day, min(id) AS id FROM orders GROUP BY day) o WHERE o.day = v.day;
    DELETE FROM visits v USING orders o WHERE o.day = v.day AND o.day >= '2024-04-10'`;
  const plain = `
    CREATE TABLE orders AS SELECT n AS id, date '2024-01-01' + n * 3 AS day FROM generate_series(0, 39) n;
    CREATE TABLE visits AS SELECT date '2024-03-01' + n * 4 AS day, n % 5 AS shop FROM generate_series(0, 19) n`;
  const visitsAfter = async (setUp: string) =>
    engine.run(define('TABLE visits ORDER BY 1', await engine.load(`${setUp}; ${changes}`)));
  const expected = await visitsAfter(plain);
  expect(expected.length).toBeLessThan(20);
  expect(await visitsAfter(TABLES)).toEqual(expected);
});

test('plans and checkpoints do not grow with the number of partitions', async () => {
  const sizesWith = async (count: number) => {
    const snapshot: Snapshot = await engine.load(`
      CREATE TABLE p (id integer PRIMARY KEY, k integer) PARTITION BY LIST (k) WITH (partition_per_value);
      INSERT INTO p SELECT n, n % ${count} FROM generate_series(1, 400) n;
      CREATE TABLE f (up integer NOT NULL REFERENCES p) WITH (partition_by = 'reference');
      INSERT INTO f SELECT id FROM p`);
    const sql = 'SELECT k, count(*) FROM p JOIN f ON up = id WHERE k > 1 GROUP BY k';
    const definition = define(sql, snapshot, {
      rules: RULES.filter((rule) => rule !== useIndexes),
      budgets: { ...BUDGETS, taskRows: 256 },
    });
    expect(nodesOf(definition.plan.root).map(({ kind }) => kind)).toContain('Partitionwise');
    let checkpoint = 0;
    await engine.run(definition, {
      suspend: true,
      onSuspend: (_, text) => (checkpoint = Math.max(checkpoint, text.length)),
    });
    return [JSON.stringify(definition.plan).length, checkpoint];
  };
  const [few, many] = [await sizesWith(10), await sizesWith(200)];
  many.forEach((size, at) => expect(size).toBeLessThan(few[at] * 1.1));
});
