import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RULES } from '../../src/optimizer/optimize.js';
import { useKnownOrder } from '../../src/optimizer/order/use-known-order.js';
import type { PlanNode } from '../../src/plan/physical.js';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { longestRuns } from '../../src/storage/table-order.js';
import { effort } from '../sql/arbitraries.js';
import { answerOf, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { checkEveryMode, loadTables } from '../support/modes.js';

const OTHER_RULES = RULES.filter((rule) => rule !== useKnownOrder);

let engine: Engine;
beforeAll(async () => {
  engine = await Engine.open();
});
afterAll(() => engine.close());

describe("a table's order", () => {
  const long = (last: string) => `'${'x'.repeat(200)}${last}'`;
  test.each([
    ['integer', '1, 2, 3, 4, 5', 1],
    ['integer', '1, 2, 2, 2, 2, 2, 3', 5],
    ['integer', '1, 2, 4, 3', undefined],
    ['integer', '1, 3, 2, 4', undefined],
    ['integer', '1, 2, NULL', undefined],
    ['numeric', '0.5, 1.0, 1.00, 1e30', 2],
    ['float8', "'-inf', '-0', 0, 'inf', 'nan', 'nan'", 2],
    ['float8', "'nan', 1", undefined],
    ['text', "'', 'Z', 'a', 'é', '\uffee', '😀'", 1],
    ['text', `${long('a')}, ${long('b')}`, 1],
    ['text', `${long('a')}, ${long('b')}, ${long('a')}`, undefined],
    ['interval', "'10 days', '9 days'", undefined],
    ['char(3)', "'a', 'b'", undefined],
  ])('of the %s values %s has runs of at most %s', async (type, values, expected) => {
    const rows = values.split(', ').map((value) => `(${value})`);
    const { tables } = await engine.load(`CREATE TABLE t (v ${type}); INSERT INTO t VALUES ${rows.join()}`, 2);
    expect(longestRuns(tables.get('t')!)).toEqual([expected]);
  });
});

describe('the plan', () => {
  let snapshot: Snapshot;
  beforeAll(async () => {
    snapshot = await engine.load(`
      CREATE TABLE head (id integer, day integer, x integer, note text);
      INSERT INTO head SELECT n, n / 3, n * 7 % 10, 'n' || n FROM generate_series(1, 30) n;
      CREATE TABLE line (id integer, x integer);
      INSERT INTO line SELECT n / 4, n * 7 % 10 FROM generate_series(1, 100) n;
      CREATE TABLE flat (id integer);
      INSERT INTO flat SELECT n / 10000 FROM generate_series(1, 20000) n;
      CREATE TABLE many (id integer);
      INSERT INTO many SELECT generate_series(1, 100000)`);
  });

  function outline(node: PlanNode): string {
    if (node.kind === 'Scan') return node.backward ? `backward ${node.table}` : node.table;
    const inputs = node.inputs.map(outline).join(', ');
    return node.kind === 'Project' || node.kind === 'Partition' ? inputs : `${node.kind}(${inputs})`;
  }
  const planned = (sql: string, rules = RULES) => outline(define(sql, snapshot, { rules }).plan.root);

  test.each([
    ['SELECT * FROM head ORDER BY id', 'head'],
    ['SELECT * FROM head ORDER BY day, id NULLS FIRST, x DESC', 'head'],
    ['SELECT * FROM head WHERE id > 5 ORDER BY id LIMIT 3', 'Limit(Filter(head))'],
    ['SELECT * FROM head WHERE x = 5 ORDER BY x, id', 'Filter(head)'],
    ['SELECT * FROM head ORDER BY day DESC, id DESC LIMIT 3', 'Limit(backward head)'],
    ['SELECT * FROM (SELECT * FROM head ORDER BY x LIMIT 5) h ORDER BY x, id', 'TopK(head)'],
    ['SELECT rank() OVER (ORDER BY x) FROM head ORDER BY x', 'Window(Sort(head))'],
    ['SELECT id, sum(x) FROM line WHERE x > 1 GROUP BY id ORDER BY id', 'StreamAggregate(Filter(line))'],
    ['SELECT sum(x) OVER (PARTITION BY day ORDER BY id) FROM head ORDER BY id', 'Window(Spool(head))'],
    ['SELECT DISTINCT x, id FROM line', 'StreamAggregate(line)'],
    ['SELECT note, x FROM head h WHERE EXISTS (SELECT FROM line WHERE id = h.id)', 'MergeJoin(head, line)'],
    ['SELECT * FROM head h JOIN line l ON l.id = h.id AND l.x < h.x ORDER BY h.id', 'MergeJoin(line, head)'],
    [
      'SELECT h.id, count(l.x) FROM head h LEFT JOIN line l USING (id) GROUP BY 1',
      'StreamAggregate(MergeJoin(head, line))',
    ],
    [
      'SELECT * FROM head LEFT JOIN (SELECT id, max(x) FROM line GROUP BY 1) l USING (id)',
      'MergeJoin(head, StreamAggregate(line))',
    ],
  ])('of %s is %s', (sql, expected) => {
    expect(planned(sql, OTHER_RULES)).not.toBe(expected);
    expect(planned(sql)).toBe(expected);
  });

  test.each([
    'SELECT * FROM head ORDER BY x',
    'SELECT * FROM head ORDER BY day, x',
    'SELECT * FROM head ORDER BY day DESC',
    'SELECT * FROM head ORDER BY day, id DESC',
    'SELECT * FROM head ORDER BY id::text',
    'SELECT * FROM (SELECT * FROM head LIMIT 5) h ORDER BY id DESC',
    'SELECT * FROM (SELECT nullif(x, 1) y FROM head ORDER BY 1 LIMIT 5) h ORDER BY y NULLS FIRST',
    'SELECT x FROM (SELECT x, rank() OVER (ORDER BY x) FROM head) h ORDER BY x',
    'SELECT * FROM head JOIN line USING (x) ORDER BY head.id',
    'SELECT sum(x) OVER (PARTITION BY day ORDER BY x) FROM head',
    'SELECT x, count(*) FROM line GROUP BY x',
    'SELECT id, count(*) FROM flat GROUP BY id',
    "SELECT day, string_agg(note, '') FROM head GROUP BY day",
    'SELECT id, sum(random()) FROM line GROUP BY id',
    'SELECT DISTINCT id FROM (SELECT id FROM line LIMIT 9) l',
    'SELECT * FROM head FULL JOIN line USING (id)',
    'SELECT * FROM head LEFT JOIN flat USING (id)',
    'SELECT * FROM many JOIN head USING (id)',
    'SELECT * FROM head JOIN line ON head.id = line.x',
    "SELECT * FROM line LEFT JOIN (SELECT id, note || '!' FROM head) h USING (id)",
  ])('of %s gains nothing from known order', (sql) => expect(planned(sql)).toBe(planned(sql, OTHER_RULES)));
});

describe('on random ascending tables, known order changes no answer', () => {
  /** How a key is written from a small number. */
  const KEYS = {
    integer: (n: number) => `${n}`,
    bigint: (n: number) => `${n > 12 ? 2n ** 60n + BigInt(n) : n}`,
    numeric: (n: number) => (n / 4).toFixed(n % 4 === 0 ? n % 3 : 2),
    float8: (n: number) => (n > 16 ? "'nan'" : `${n / 2}`),
    text: (n: number) => `'${'k'.repeat(n)}'`,
  };
  const TYPE_PAIRS = [...Object.keys(KEYS).map((type) => [type, type]), ['integer', 'bigint'], ['numeric', 'integer']];

  /** Each row has the step from the key before it, and a value. */
  const rows = fc
    .constantFrom([1, 2], [0, 1, 2], [0, 0, 0, 0, 0, 3])
    .chain((steps) =>
      fc.array(fc.tuple(fc.constantFrom(...steps), fc.option(fc.nat(4))), { maxLength: 22, size: 'max' }),
    );

  function tableSql(name: string, type: string, steps: readonly [number, number | null][]): string {
    let key = 0;
    const write = KEYS[type as keyof typeof KEYS];
    const values = steps.map(([step, v], id) => `(${id}, ${write((key += step))}, ${v}, 't${v}')`);
    const insert = values.length > 0 ? `INSERT INTO ${name} VALUES ${values.join()};` : '';
    return `CREATE TABLE ${name} (id integer, k ${type}, v integer, t text); ${insert}`;
  }

  const filter = fc.constantFrom('true', 'v > 1', 'v = 2', 'id > 5', 'id <> 7 AND id < 14', 'id < 3 OR id > 15');
  const source = (name: string) => filter.map((predicate) => `(SELECT * FROM ${name} WHERE ${predicate}) ${name}`);
  const queries = fc
    .tuple(source('a'), source('b'))
    .chain(([a, b]) =>
      fc.constantFrom(
        `SELECT * FROM ${a} ORDER BY k`,
        `SELECT * FROM ${a} ORDER BY k, v`,
        `SELECT * FROM ${a} ORDER BY v, id LIMIT 6`,
        `SELECT * FROM ${a} ORDER BY k DESC`,
        `SELECT * FROM ${a} ORDER BY k DESC, id DESC LIMIT 9 OFFSET 2`,
        `SELECT id, rank() OVER (PARTITION BY v ORDER BY k) FROM ${a} ORDER BY v, k, id`,
        `SELECT k, count(*), count(v), sum(v / 4::float8), avg(v), min(t) FROM ${a} GROUP BY k ORDER BY k`,
        `SELECT id, sum(v) OVER (ORDER BY k), lag(v) OVER (PARTITION BY k ORDER BY id) FROM ${a} ORDER BY id`,
        `SELECT id, count(v) OVER (ORDER BY id DESC), rank() OVER (ORDER BY k) FROM ${a} ORDER BY k, id`,
        `SELECT DISTINCT t, k FROM ${a}`,
        `SELECT k, count(DISTINCT v) FROM ${a} GROUP BY k HAVING count(*) > 1`,
        `SELECT * FROM ${a} JOIN ${b} ON a.k = b.k ORDER BY a.id, b.id`,
        `SELECT * FROM ${a} JOIN ${b} ON a.k = b.k AND a.v = b.v`,
        `SELECT * FROM ${a} LEFT JOIN ${b} ON a.k = b.k AND a.v < b.v`,
        `SELECT b.k FROM ${a} LEFT JOIN ${b} ON a.k = b.k ORDER BY 1 NULLS FIRST`,
        `SELECT * FROM ${a} WHERE EXISTS (SELECT FROM ${b} WHERE a.k = b.k AND a.v <> b.v) ORDER BY id`,
        `SELECT * FROM ${a} WHERE NOT EXISTS (SELECT FROM ${b} WHERE a.k = b.k)`,
        `SELECT id, EXISTS (SELECT FROM ${b} WHERE a.k = b.k AND a.v < b.v) FROM ${a}`,
        `SELECT id, (SELECT sum(v) FROM ${b} WHERE a.k = b.k) FROM ${a}`,
        `SELECT a.id, sum(b.v), count(*) FROM ${a} JOIN ${b} ON a.k = b.k GROUP BY a.id`,
        `SELECT a.id, b.id, c.id FROM ${a} JOIN ${b} ON a.k = b.k JOIN a c ON c.k = b.k AND c.v > a.v`,
      ),
    );

  test('in any mode', { timeout: 120_000 }, async () => {
    const cases = fc.tuple(
      fc.constantFrom(...TYPE_PAIRS),
      rows,
      rows,
      fc.array(queries, { minLength: 4, maxLength: 4 }),
    );
    const property = fc.asyncProperty(cases, async ([types, a, b, sqls]) => {
      const tables = await loadTables(engine, tableSql('a', types[0], a) + tableSql('b', types[1], b));
      for (const sql of sqls) {
        const plain = define(sql, tables.usual, { rules: OTHER_RULES });
        const expected = await answerOf(async () => ({ columns: plain.columns, rows: await engine.run(plain) }));
        const canonical = / ORDER BY [^)]*$/.test(sql) ? (answer: typeof expected) => answer : unordered;
        await checkEveryMode(engine, tables, { sql, expected, canonical });
      }
    });
    await fc.assert(property, { ...effort(20), endOnFailure: true });
  });
});
