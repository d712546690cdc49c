import fc from 'fast-check';
import { afterAll, beforeAll, test } from 'vitest';
import { Engine } from '../support/engine.js';
import { checkEveryMode, loadTables, type Tables } from '../support/modes.js';
import { effort, sql } from './arbitraries.js';
import { TABLES_SQL } from './corpus.js';

let engine: Engine;
let tables: Tables;
beforeAll(async () => {
  engine = await Engine.open();
  tables = await loadTables(engine, TABLES_SQL);
});
afterAll(() => engine.close());

const upTo = (max: number) => fc.integer({ min: 0, max });
const sometimes = (clause: fc.Arbitrary<string>) => fc.oneof(fc.constant(''), clause);

/** Divides by zero at one order, which the query may or may not reach. */
const risky = sql`100 / (id - ${upTo(24)})`;
const limit = sql`LIMIT ${upTo(9)} OFFSET ${upTo(3)}`;
const orders = fc.oneof(
  fc.constant('orders'),
  sql`(SELECT id, cid + 0 * (${risky}) AS cid FROM orders ${sometimes(limit)})`,
  sql`(SELECT id, max(cid) AS cid FROM orders GROUP BY id)`,
  sql`(SELECT id, max(${risky}) AS cid FROM parcels GROUP BY id HAVING sum(5e307::float8) > 0)`,
  sql`(SELECT o.id, cid FROM orders o ${fc.constantFrom('', 'LEFT')} JOIN parcels p ON p.id = o.id AND cid / (grams - ${upTo(9)}) < 1)`,
  sql`(SELECT * FROM orders o WHERE EXISTS (SELECT FROM parcels WHERE id = o.id AND cid / (grams - ${upTo(9)}) > 0))`,
);
const kind = fc.constantFrom('', 'LEFT', 'RIGHT', 'FULL');
const join = sql`${kind} JOIN customers c ON o.cid = c.cid ${sometimes(sql`AND ${risky} <> c.cid`)}`;
const from = sql`FROM ${orders} o ${sometimes(join)} ${sometimes(sql`WHERE ${risky} <> 10`)}`;
const limited = sql`SELECT ${fc.oneof(risky, fc.constant('id'))} AS x ${from} ${limit}`;
const queries = fc.oneof(limited, sql`SELECT * FROM (${limited}) l ORDER BY x`);

test('whether a query fails does not depend on the mode', { timeout: 600_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(queries, (text) => checkEveryMode(engine, tables, { sql: text })),
    effort(50),
  );
});
