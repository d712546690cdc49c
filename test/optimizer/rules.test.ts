import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isTrue } from '../../src/expressions/expression.js';
import { limitWindows } from '../../src/optimizer/limit-windows.js';
import type { Rule } from '../../src/optimizer/optimize.js';
import { orderJoins } from '../../src/optimizer/order-joins.js';
import { pushFilters } from '../../src/optimizer/push-filters.js';
import { pushLimits } from '../../src/optimizer/push-limits.js';
import { useTopK } from '../../src/optimizer/use-top-k.js';
import type { PlanNode } from '../../src/plan/physical.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { TABLES_SQL } from '../sql/corpus.js';
import { define, Engine } from '../support/engine.js';

let engine: Engine;
let snapshot: Snapshot;
beforeAll(async () => {
  engine = await Engine.open();
  snapshot = await engine.load(TABLES_SQL, 4);
});
afterAll(() => engine.close());

/** The plan without the nodes that only rearrange columns or hold a join's sieve. */
function outline(node: PlanNode): string {
  if (node.kind === 'Scan') return node.table;
  const inputs = node.inputs.map(outline).join(', ');
  if (node.kind === 'Filter' && isTrue(node.predicate)) return inputs;
  if (node.kind === 'Project' || node.kind === 'Partition') return inputs;
  return `${node.kind === 'HashJoin' ? node.type : node.kind}(${inputs})`;
}

const planned = (sql: string, ...rules: Rule[]) => outline(define(sql, snapshot, { rules }).plan.root);

function describeRule(rule: Rule, cases: { fires: [sql: string, outline: string][]; mustNot: string[] }) {
  describe(rule.name, () => {
    test.each(cases.fires)('changes %s', (sql, expected) => {
      expect(planned(sql)).not.toBe(expected);
      expect(planned(sql, rule)).toBe(expected);
    });
    test.each(cases.mustNot)('leaves %s', (sql) => expect(planned(sql, rule)).toBe(planned(sql)));
  });
}

const JOINED = 'FROM orders o JOIN customers c ON o.cid = c.cid';
const joinedBy = (type: string) => JOINED.replace('JOIN', `${type} JOIN`);
const numbered =
  'SELECT * FROM (SELECT id, cid, amount, rank() OVER (PARTITION BY cid, amount ORDER BY day) FROM orders) o';
const expanded = 'SELECT * FROM (SELECT id, generate_series(1, cid) AS n FROM orders) o';

describeRule(pushFilters, {
  fires: [
    [`SELECT 1 ${JOINED} WHERE vip AND id > 1`, 'inner(Filter(orders), Filter(customers))'],
    [`SELECT 1 ${JOINED} WHERE o.cid = 2`, 'inner(Filter(orders), Filter(customers))'],
    [
      `SELECT 1 ${JOINED} WHERE (vip AND id = 1) OR (city = 'Oslo' AND id = 2)`,
      'inner(Filter(orders), Filter(customers))',
    ],
    [`SELECT 1 ${JOINED} WHERE (vip AND id = 1) OR (vip AND item = city)`, 'inner(orders, Filter(customers))'],
    [`SELECT 1 ${joinedBy('LEFT')} WHERE id > 1`, 'left(Filter(orders), customers)'],
    [`SELECT 1 ${joinedBy('LEFT')} AND vip`, 'left(orders, Filter(customers))'],
    [`SELECT 1 ${joinedBy('LEFT')} WHERE vip`, 'inner(orders, Filter(customers))'],
    [`SELECT 1 ${joinedBy('FULL')} WHERE id > 1`, 'left(Filter(orders), customers)'],
    [`SELECT 1 ${joinedBy('FULL')} WHERE vip`, 'left(Filter(customers), orders)'],
    ['SELECT 1 FROM orders WHERE cid IN (SELECT cid FROM customers)', 'semi(orders, customers)'],
    ['SELECT 1 FROM orders o WHERE NOT EXISTS (SELECT FROM customers WHERE cid = o.cid)', 'anti(orders, customers)'],
    [`SELECT 1 ${JOINED} WHERE false`, 'Values()'],
    ['SELECT count(*) FROM orders GROUP BY cid HAVING cid > 1', 'Aggregate(Filter(orders))'],
    ['SELECT * FROM (SELECT id FROM orders ORDER BY item) o WHERE id > 1', 'Sort(Filter(orders))'],
    [`${numbered} WHERE cid = 1`, 'Window(Sort(Filter(orders)))'],
    [`${expanded} WHERE id > 1`, 'Expand(Filter(orders))'],
    [
      'SELECT * FROM (SELECT 1, id FROM orders UNION ALL SELECT 2, id FROM words) u (k) WHERE k = 2 AND id > 1',
      'Append(Filter(words))',
    ],
  ],
  mustNot: [
    `SELECT 1 ${joinedBy('LEFT')} WHERE vip IS NULL`,
    `SELECT 1 ${joinedBy('LEFT')} WHERE coalesce(vip, true)`,
    `SELECT 1 ${joinedBy('LEFT')} AND o.cid = 1`,
    `SELECT 1 ${joinedBy('LEFT')} AND (vip OR id = 1)`,
    `SELECT 1 ${joinedBy('LEFT')} AND ((1 / c.cid = 1 AND id = 1) OR (1 / c.cid = 1 AND id = 2))`,
    `SELECT 1 ${joinedBy('FULL')} AND vip WHERE id > 1 OR vip`,
    'SELECT 1 FROM orders WHERE id = 1 OR cid IN (SELECT cid FROM customers)',
    'SELECT cid FROM orders GROUP BY cid HAVING count(*) > 1',
    "SELECT count(*) FROM orders GROUP BY weight HAVING weight::text = '0'",
    'SELECT * FROM (SELECT count(*), 1 FROM orders) o (n, one) WHERE n = one',
    `${numbered} WHERE id = 1`,
    `${numbered} WHERE amount::text = '1.0'`,
    `${expanded} WHERE n > 1`,
    `${expanded} WHERE 1 / id > 0`,
    'SELECT * FROM (SELECT id FROM orders LIMIT 3) o WHERE id > 1',
    `SELECT * FROM (SELECT id ${JOINED} OFFSET 0) o WHERE id > 1`,
    `WITH m AS MATERIALIZED (SELECT id ${JOINED}) SELECT * FROM m WHERE id > 1`,
    'SELECT * FROM (SELECT id, random() FROM (TABLE orders ORDER BY item) s) o WHERE id > 1',
    'SELECT 1 FROM orders, customers WHERE random() < id',
  ],
});

describeRule(pushLimits, {
  fires: [
    [
      '(SELECT id FROM orders ORDER BY item) UNION ALL SELECT id FROM words LIMIT 2',
      'Limit(Append(Limit(Sort(orders)), words))',
    ],
    ['SELECT id FROM orders OFFSET 0', 'orders'],
  ],
  mustNot: [
    '(SELECT id FROM orders ORDER BY item) UNION ALL SELECT id FROM words OFFSET 2',
    '(SELECT id FROM orders ORDER BY item) UNION SELECT id FROM words LIMIT 2',
  ],
});

test('a LIMIT meets a sort through a projection, unless that calls random()', () => {
  const limited = (value: string) =>
    planned(`SELECT ${value} FROM (TABLE orders ORDER BY item) o LIMIT 2`, pushLimits, useTopK);
  expect([limited('id + 1'), limited('random()')]).toEqual(['TopK(orders)', 'Limit(Sort(orders))']);
});

/** For the steps that every plan goes through. */
function describeStep(name: string, cases: [what: string, sql: string, outline: string][]) {
  describe(name, () => test.each(cases)('%s', (_, sql, expected) => expect(planned(sql)).toBe(expected)));
}

const twice = (query: string) => `WITH q AS (${query}) TABLE q UNION ALL TABLE q`;

describeStep('inlineShared', [
  ['inlines for one reader', 'WITH q AS (SELECT DISTINCT cid FROM orders) TABLE q', 'Distinct(orders)'],
  ['copies a plain scan', twice('SELECT cid FROM orders'), 'Append(orders, orders)'],
  [
    'spools a filter for two readers',
    twice('SELECT cid FROM orders WHERE id > 1'),
    'With(Append(SpoolScan(), SpoolScan()), Spool(Filter(orders)))',
  ],
  [
    'spools random() for two readers',
    twice('SELECT random() FROM orders'),
    'With(Append(SpoolScan(), SpoolScan()), Spool(orders))',
  ],
  [
    'spools for a reader in each round',
    'WITH RECURSIVE q AS (SELECT DISTINCT cid FROM orders), r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r, q WHERE n = cid) TABLE r',
    'With(Recursive(Spool(Values()), Spool(Filter(inner(SpoolScan(), SpoolScan())))), Spool(Distinct(orders)))',
  ],
]);

const perOrder = (value: string) => `SELECT ${value} FROM orders o`;
const ITS_CUSTOMERS = 'FROM customers c WHERE c.cid = o.cid';
const BOUND = 'Filter(inner(customers, SpoolScan()))';
const withBindings = (join: string) => `With(${join}, Spool(orders), Spool(Distinct(SpoolScan())))`;

describeStep('decorrelate', [
  [
    'joins a subquery that reads no outer column',
    perOrder('(SELECT max(cid) FROM customers)'),
    'left(orders, Aggregate(customers))',
  ],
  ['runs a function on the outer rows', 'SELECT n FROM orders, generate_series(1, cid) n', 'Expand(orders)'],
  ['makes a filter the condition of a join', perOrder(`EXISTS (SELECT ${ITS_CUSTOMERS})`), 'mark(orders, customers)'],
  [
    'binds first where a column can fail',
    `${perOrder('id')} WHERE id IN (SELECT 1 / c.cid ${ITS_CUSTOMERS})`,
    withBindings(`Filter(mark(SpoolScan(), ${BOUND}))`),
  ],
  [
    'groups by binding',
    perOrder(`(SELECT count(*) ${ITS_CUSTOMERS})`),
    withBindings(`left(SpoolScan(), left(SpoolScan(), Aggregate(${BOUND})))`),
  ],
  [
    'numbers the rows of each binding for LIMIT',
    perOrder(`(SELECT name ${ITS_CUSTOMERS} LIMIT 1)`),
    withBindings(`left(SpoolScan(), Filter(Window(Sort(${BOUND}))))`),
  ],
  [
    'holds back a guarded subquery that can fail',
    perOrder('coalesce(cid, (SELECT max(1 / cid) FROM customers))'),
    'With(left(SpoolScan(), semi(Aggregate(customers), Limit(Filter(SpoolScan())))), Spool(orders))',
  ],
  [
    'does not hold back one that cannot',
    perOrder('coalesce(cid, (SELECT max(cid) FROM customers))'),
    'left(orders, Aggregate(customers))',
  ],
]);

describeRule(orderJoins, {
  fires: [
    ['SELECT 1 FROM customers JOIN orders USING (cid)', 'inner(orders, customers)'],
    // The smallest table waits, since no equality ties it to the largest.
    [
      'SELECT 1 FROM customers c JOIN words w ON c.name = w.t JOIN orders o ON o.id = w.id',
      'inner(inner(words, orders), customers)',
    ],
  ],
  mustNot: [
    'SELECT 1 FROM customers LEFT JOIN orders USING (cid)',
    'SELECT 1 FROM customers FULL JOIN orders USING (cid)',
  ],
});

const ranked = (calls: string, condition: string) =>
  `SELECT * FROM (SELECT ${calls} FROM orders WINDOW w AS (PARTITION BY cid ORDER BY day)) o (n) WHERE ${condition}`;

describeRule(limitWindows, {
  fires: [
    [ranked('row_number() OVER w', 'n <= 3'), 'Filter(Window(TopK(orders)))'],
    [ranked('row_number() OVER w, dense_rank() OVER w', '1 = n'), 'Filter(Window(TopK(orders)))'],
    [ranked('rank() OVER w', 'n BETWEEN 2 AND 3'), 'Filter(Window(TopK(orders)))'],
    [ranked('row_number() OVER ()', 'n < 3'), 'Filter(Window(Spool(Limit(orders))))'],
  ],
  mustNot: [
    ranked('row_number() OVER w', 'n > 3'),
    ranked('row_number() OVER w', 'n < 3 OR n = 9'),
    ranked('-row_number() OVER w', 'n < 3'),
    ranked('dense_rank() OVER w', 'n < 3'),
    ranked('row_number() OVER w, lead(id) OVER w', 'n < 3'),
    ranked('row_number() OVER w, count(*) OVER ()', 'n < 3'),
  ],
});

test('windows whose keys begin alike share one sort', () => {
  const sql = 'SELECT rank() OVER (PARTITION BY cid), rank() OVER (ORDER BY cid, day), count(*) OVER () FROM orders';
  expect(planned(sql)).toBe('Window(Sort(orders))');
});

describeRule(useTopK, {
  fires: [
    ['SELECT id FROM orders ORDER BY item LIMIT 3', 'TopK(orders)'],
    ['SELECT id FROM orders ORDER BY item LIMIT 3 OFFSET 2', 'Limit(TopK(orders))'],
  ],
  mustNot: [
    'SELECT id FROM orders ORDER BY item OFFSET 3',
    'SELECT id FROM orders ORDER BY item LIMIT 3 OFFSET 1000000',
    'SELECT * FROM (SELECT id FROM orders ORDER BY item) o WHERE id > 5 LIMIT 3',
  ],
});

describe('a scan', () => {
  test('reads only the columns that are used', () => {
    const { root } = define('SELECT item FROM (SELECT * FROM orders) o WHERE cid = 1', snapshot).plan;
    expect(root.inputs).toMatchObject([{ kind: 'Scan', columns: [1, 5] }]);
  });

  // The 18 orders lie in segments of 4, by id.
  test.each([
    ['id = 6', 4],
    ['id > 4 AND 12 >= id', 8],
    ['id > 16.5', 2],
    ['id < 0', 0],
    ['day IS NULL', 4],
    ["day < timestamp '2024-01-04'", 4],
    ['id = 1 OR id = 18', 6],
    ['id + 0 = 6', 18],
    ['amount::integer = 100', 18],
  ])('with the filter %s reads %i rows', async (predicate, expected) => {
    let scanned = 0;
    await engine.run(define(`SELECT id FROM orders WHERE ${predicate}`, snapshot), {
      suspend: true,
      onSuspend: ({ root }) => (scanned = root.edges().at(-1)!.rows),
    });
    expect(scanned).toBe(expected);
  });
});
