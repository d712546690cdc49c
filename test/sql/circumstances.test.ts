import { afterAll, beforeAll, expect, test } from 'vitest';
import { bindQuery } from '../../src/sql/statements/bind-query.js';
import { define, Engine } from '../support/engine.js';
import { checkEveryMode, loadTables, type Tables } from '../support/modes.js';
import { TABLES_SQL } from './corpus.js';

let engine: Engine;
let tables: Tables;
beforeAll(async () => {
  engine = await Engine.open();
  tables = await loadTables(engine, TABLES_SQL);
});
afterAll(() => engine.close());

const run = (sql: string) => engine.run(define(sql, tables.usual));

test.each([
  'SELECT id, random(), now() FROM orders',
  'SELECT id, random() FROM orders WHERE cid = 1 OFFSET 3',
  'SELECT id FROM orders WHERE random() < 0.5',
  'SELECT id FROM orders ORDER BY random()',
  'SELECT id FROM orders ORDER BY random() LIMIT 5',
  'SELECT cid, max(random()) FROM orders GROUP BY cid',
  'SELECT floor(random() * 3), count(*) FROM orders GROUP BY 1',
  'SELECT * FROM (SELECT id, random() AS r FROM orders) o WHERE id > 9 AND r < 0.8',
  'SELECT * FROM (SELECT id, cid, random() FROM orders) o FULL JOIN customers USING (cid)',
])('every plan and mode gives the same values: %s', async (sql) => {
  const expected = { columns: define(sql, tables.usual).columns, rows: await run(sql) };
  expect(expected.rows.length).toBeGreaterThan(1);
  await checkEveryMode(engine, tables, { sql, expected });
});

test('random() is new for each row and call, and spread from 0 to 1', async () => {
  const values = (await run('SELECT random(), random() FROM orders a, orders b')).flat().map(Number);
  expect(new Set(values).size).toBe(18 * 18 * 2);
  const quarters = [0, 1, 2, 3].map((quarter) => values.filter((value) => Math.floor(value * 4) === quarter).length);
  expect(quarters.reduce((sum, count) => sum + count)).toBe(values.length);
  expect(Math.min(...quarters)).toBeGreaterThan(values.length / 5);
});

test('each query has its own seed', () => {
  const bind = () => bindQuery('SELECT random()', [], tables.usual);
  expect(bind()).not.toEqual(bind());
});

test('the clock is read once, when the query is bound', async () => {
  expect(await run('SELECT DISTINCT now(), current_timestamp(2), localtimestamp, current_date FROM orders')).toEqual([
    ['2024-02-29 12:34:56.789012+00', '2024-02-29 12:34:56.79+00', '2024-02-29 12:34:56.789012', '2024-02-29'],
  ]);
});
