import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { groupEarly } from '../../src/optimizer/group-early.js';
import { narrowComparisons } from '../../src/optimizer/narrow-comparisons.js';
import { RULES } from '../../src/optimizer/optimize.js';
import { orderConjuncts } from '../../src/optimizer/order-conjuncts.js';
import { orderJoins } from '../../src/optimizer/order-joins.js';
import { reduceBuildSides } from '../../src/optimizer/reduce-build-sides.js';
import { useNotNull } from '../../src/optimizer/use-not-null.js';
import { BUDGETS, define, Engine } from '../support/engine.js';
import { startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

// The rules that act on statistics need tables large enough to tell apart. No key column is in order but `day`.
const TABLES_SQL = `
  CREATE TABLE sales (id integer, buyer integer, shop bigint, day date, amount numeric(8, 2), note text);
  INSERT INTO sales SELECT n * 7919 % 60000, nullif(n * 31 % 3001, 7), (n * 17 % 101 - 3)::bigint * CASE WHEN n % 9 = 0 THEN 4294967296 ELSE 1 END,
    date '2024-01-01' + n / 200, n * 13 % 1000 / 4.0, nullif('note ' || n % 5, 'note 0') FROM generate_series(0, 59999) n;
  CREATE TABLE buyers (buyer integer, region integer, name text);
  INSERT INTO buyers SELECT n * 7 % 3000, n % 50, 'buyer ' || n FROM generate_series(0, 2999) n;
  CREATE TABLE shops (shop bigint, opened date);
  INSERT INTO shops SELECT n * 7 % 20 - 3, date '2024-03-01' + n * 7 % 20 FROM generate_series(0, 19) n;
  INSERT INTO shops VALUES (4294967296, NULL), (9223372036854775807, NULL), (NULL, NULL);`;

const SEGMENT_ROWS = 10_000;
const SMALL_BUDGETS = {
  ...BUDGETS,
  taskRows: 9000,
  threads: 3,
  taskBytes: 60_000,
  blockBytes: 2000,
  chunkBytes: 30_000,
  tableBytes: 20_000,
};

describe.skipIf(!hasProgram('postgres'))('plans from statistics', () => {
  let engine, oracle, snapshot;
  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
    [snapshot] = await Promise.all([engine.load(TABLES_SQL, SEGMENT_ROWS), oracle.load(`${TABLES_SQL} ANALYZE;`)]);
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  const nodesOf = (node) => [node, ...node.inputs.flatMap(nodesOf)];
  const planOf = (sql, rules = RULES) => define(sql, snapshot, { rules }).plan.root;

  function outline(node) {
    if (node.kind === 'Scan') return node.table;
    const inputs = node.inputs.map(outline).join(', ');
    if (['Project', 'Partition', 'Filter', 'Sort'].includes(node.kind)) return inputs;
    return `${node.kind === 'HashJoin' ? node.type : node.kind}(${inputs})`;
  }

  async function expectRightRows(sql) {
    const { rows } = await oracle.answer(sql);
    expect(rows.length).toBeGreaterThan(0);
    expect(await engine.run(define(sql, snapshot), { suspend: true })).toEqual(rows);
    expect(await engine.run(define(sql, snapshot, { budgets: SMALL_BUDGETS }))).toEqual(rows);
  }

  const without = (rule) => RULES.filter((other) => other !== rule);

  test.each([
    [orderJoins, 'SELECT count(*) FROM buyers JOIN sales USING (buyer)', 'Aggregate(inner(sales, buyers))'],
    [
      orderJoins,
      "SELECT sum(amount), min(name) FROM buyers, shops, sales WHERE buyers.buyer = sales.buyer AND shops.shop = sales.shop AND opened = '2024-03-05'",
      'Aggregate(inner(buyers, inner(sales, shops)))',
    ],
    [
      reduceBuildSides,
      'SELECT name FROM buyers b WHERE region = 3 AND EXISTS (SELECT FROM sales s WHERE s.buyer = b.buyer AND amount > b.buyer) ORDER BY 1',
      'With(semi(SpoolScan(), semi(sales, SpoolScan())), Spool(buyers))',
    ],
    [
      reduceBuildSides,
      'SELECT name, total FROM buyers LEFT JOIN (SELECT buyer, sum(amount) total FROM sales GROUP BY 1) s USING (buyer) WHERE region = 7 ORDER BY 1',
      'With(left(SpoolScan(), Aggregate(semi(sales, SpoolScan()))), Spool(buyers))',
    ],
    [
      groupEarly,
      'SELECT region, count(note), sum(amount), max(day) FROM buyers b LEFT JOIN sales s ON s.buyer = b.buyer AND s.buyer <> 9 GROUP BY 1 ORDER BY 1',
      'Aggregate(left(buyers, Aggregate(sales)))',
    ],
    [
      groupEarly,
      'SELECT name FROM buyers b WHERE NOT EXISTS (SELECT FROM sales s WHERE s.buyer = b.buyer)',
      'anti(buyers, Distinct(sales))',
    ],
  ])('%o changes %s', async (rule, sql, expected) => {
    expect(outline(planOf(sql))).toBe(expected);
    expect(outline(planOf(sql, without(rule)))).not.toBe(expected);
    await expectRightRows(sql);
  });

  test.each([
    [reduceBuildSides, 'SELECT name, amount FROM buyers LEFT JOIN sales USING (buyer)'],
    [
      reduceBuildSides,
      'SELECT name, amount FROM (SELECT * FROM buyers WHERE region = 3) b FULL JOIN sales USING (buyer)',
    ],
    [groupEarly, 'SELECT region, count(*) FROM buyers LEFT JOIN sales USING (buyer) GROUP BY 1'],
    [
      groupEarly,
      'SELECT region, sum(amount) FROM buyers b LEFT JOIN sales s ON s.buyer = b.buyer AND amount > region GROUP BY 1',
    ],
    [useNotNull, 'SELECT count(buyer) FROM sales WHERE note IS NULL'],
    [useNotNull, 'SELECT name FROM buyers LEFT JOIN sales USING (buyer) WHERE id IS NULL'],
    [narrowComparisons, "SELECT id FROM sales WHERE day < timestamp '2024-02-01 12:00'"],
    [orderConjuncts, 'SELECT id FROM sales WHERE id <> 0 AND 60 / id = 3'],
  ])('%o leaves %s', (rule, sql) => expect(planOf(sql)).toEqual(planOf(sql, without(rule))));

  test.each([
    [
      useNotNull,
      'SELECT count(id), count(amount), count(note) FROM sales',
      ({ aggregates }) => aggregates?.length === 2,
    ],
    [
      useNotNull,
      'SELECT count(*) FROM buyers a JOIN buyers b ON a.buyer IS NOT DISTINCT FROM b.region',
      ({ kind, nullSafe }) => kind === 'Partition' && nullSafe.length === 0,
    ],
    [
      narrowComparisons,
      "SELECT count(*) FROM sales WHERE day < date '2024-01-01' + interval '1 month'",
      ({ predicate }) => predicate?.args[0].type === 'date',
    ],
    [
      orderConjuncts,
      'SELECT count(*) FROM sales WHERE amount > 1 AND buyer = 5',
      ({ predicate }) => predicate?.args[0].name === '=',
    ],
  ])('%o simplifies %s', async (rule, sql, isSimplified) => {
    expect(nodesOf(planOf(sql)).some(isSimplified)).toBe(true);
    expect(nodesOf(planOf(sql, without(rule))).some(isSimplified)).toBe(false);
    await expectRightRows(sql);
  });

  test.each([
    // Keys that are negative, NULL, alike in their low 32 bits, or too large to be narrow.
    'SELECT shop, count(*) FROM sales JOIN shops USING (shop) GROUP BY 1 ORDER BY 1',
    'SELECT count(*), min(name) FROM sales JOIN buyers USING (buyer) JOIN shops USING (shop) WHERE region < 9 AND amount > region',
    'SELECT count(*) FROM sales WHERE buyer IN (SELECT shop FROM shops)',
    "SELECT upper(note), count(*), sum(length(note) / (length(note) - 5)) FROM sales WHERE coalesce(note, '') <> 'note 2' GROUP BY 1 ORDER BY 1",
  ])('%s', expectRightRows);

  test("a join's keys keep rows and whole segments from the operators above the scan", async () => {
    let rows;
    await engine.run(define('SELECT id FROM sales JOIN shops ON day = opened', snapshot), {
      suspend: true,
      onSuspend: ({ root }) => (rows = root.edges().map(({ operator, rows }) => `${operator.node.kind} ${rows}`)),
    });
    expect(rows.slice(2, 4)).toEqual(['Filter 4000', `Scan ${SEGMENT_ROWS}`]);
  });

  test('a filter that stops inside the first batch after skipped segments repeats no rows', async () => {
    // The text is too long for one step to filter a whole batch.
    const letters = await engine.load(
      `CREATE TABLE letters (id integer, body text);
       INSERT INTO letters SELECT n / 1000 * 1000 + n * 7 % 1000, repeat('x', 2000) FROM generate_series(0, 4999) n;
       CREATE TABLE wanted (id integer);
       INSERT INTO wanted VALUES (3014), (3000), (3007);`,
      1000,
    );
    const definition = define("SELECT id FROM letters JOIN wanted USING (id) WHERE body LIKE '%x'", letters);
    expect(nodesOf(definition.plan.root).some(({ sieves }) => sieves?.length > 0)).toBe(true);
    expect(await engine.run(definition, { suspend: true })).toEqual([['3000'], ['3007'], ['3014']]);
  });
});
