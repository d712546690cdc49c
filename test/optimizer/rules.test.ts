import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { limitWindows } from '../../src/optimizer/limit-windows.js';
import type { Rule } from '../../src/optimizer/optimize.js';
import { orderJoins } from '../../src/optimizer/order-joins.js';
import { pushFilters } from '../../src/optimizer/push-filters.js';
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

/** The plan without the nodes that only rearrange columns. */
function outline(node: PlanNode): string {
  if (node.kind === 'Scan') return node.table;
  const inputs = node.inputs.map(outline).join(', ');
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

describeRule(pushFilters, {
  fires: [
    [
      'SELECT 1 FROM orders JOIN customers USING (cid) WHERE vip AND id > 1',
      'inner(Filter(orders), Filter(customers))',
    ],
    ['SELECT 1 FROM orders LEFT JOIN customers USING (cid) WHERE id > 1', 'left(Filter(orders), customers)'],
    ['SELECT 1 FROM orders o LEFT JOIN customers c ON o.cid = c.cid AND vip', 'left(orders, Filter(customers))'],
    ['SELECT count(*) FROM orders GROUP BY cid HAVING cid > 1', 'Aggregate(Filter(orders))'],
    ['SELECT * FROM (SELECT id FROM orders ORDER BY item) o WHERE id > 1', 'Sort(Filter(orders))'],
  ],
  mustNot: [
    'SELECT 1 FROM orders LEFT JOIN customers USING (cid) WHERE vip IS NULL',
    'SELECT 1 FROM orders o LEFT JOIN customers c ON o.cid = c.cid AND id > 1',
    'SELECT 1 FROM orders o FULL JOIN customers c ON o.cid = c.cid AND vip WHERE id > 1',
    'SELECT cid FROM orders GROUP BY cid HAVING count(*) > 1',
    'SELECT count(*) FROM orders HAVING false',
    'SELECT * FROM (SELECT id FROM orders LIMIT 3) o WHERE id > 1',
    'SELECT * FROM (SELECT id, random() FROM orders ORDER BY 1 LIMIT 3) o WHERE id > 1',
    'SELECT 1 FROM orders, customers WHERE random() < id',
  ],
});

describeRule(orderJoins, {
  fires: [
    ['SELECT 1 FROM customers JOIN orders USING (cid)', 'inner(orders, customers)'],
    // The smallest table waits, since no equality ties it to the largest.
    [
      'SELECT 1 FROM customers c JOIN words w ON c.name = w.t JOIN orders o ON o.id = w.id',
      'inner(inner(orders, words), customers)',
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
    ['id = 1 OR id = 18', 18],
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
