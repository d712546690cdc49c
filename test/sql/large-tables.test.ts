import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { BUDGETS, define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

// Enough rows for what small tables never reach: radix passes, hash tables that grow, dictionaries and segment files.
const TABLES_SQL = `
  CREATE TABLE digits (d integer);
  INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
  CREATE TABLE events (id integer, k integer, b bigint, n numeric, f float8, tag text, t text, day date);
  INSERT INTO events
  SELECT id, nullif(id * 7919 % 3001, 5), (id - 9000)::bigint * CASE WHEN id % 9001 = 0 THEN 900000000000001 ELSE 70001 END,
    round(id * 31 % 977 / 8.0, id % 977 % 4), (id * 13 % 4099 - 2000) / 4.0, nullif('tag ' || id % 11, 'tag 3'),
    'é' || id * 10007 % 20011, date '1969-01-01' + id % 900
  FROM (SELECT a.d + b.d * 10 + c.d * 100 + e.d * 1000 + g.d * 10000 AS id
    FROM digits a, digits b, digits c, digits e, digits g WHERE g.d < 2) ids ORDER BY id;
  CREATE TABLE docs (id integer, body text);
  INSERT INTO docs
  SELECT id, CASE WHEN id % 50 > 0 THEN id % 3 || substr('${'é'.repeat(700)}', 1, 500 + id % 40) || id * 37 % 101 END
  FROM events WHERE id < 600;`;

const terms = (count, term, word) => Array.from({ length: count }, (_, at) => term(at)).join(` ${word} `);

const SMALL_BUDGETS = {
  ...BUDGETS,
  taskRows: 3000,
  taskBytes: 60_000,
  blockBytes: 2000,
  chunkBytes: 30_000,
  tableBytes: 50_000,
  fanIn: 4,
};

describe.skipIf(!hasProgram('postgres'))('20,000 rows', () => {
  let engine: Engine;
  let oracle: Oracle;
  let snapshot: Snapshot;
  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
    [snapshot] = await Promise.all([engine.load(TABLES_SQL, 6000), oracle.load(TABLES_SQL)]);
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each([
    'SELECT * FROM events ORDER BY tag DESC, n, t, id',
    'SELECT b, f FROM events ORDER BY f DESC, b',
    'SELECT id, t FROM events ORDER BY t DESC, id LIMIT 700 OFFSET 50',
    'SELECT k, count(*), sum(b), avg(n), sum(f), min(t), max(day) FROM events GROUP BY k ORDER BY k',
    'SELECT tag, day, count(DISTINCT k) FROM events GROUP BY 1, 2 ORDER BY 1, 2',
    'SELECT a.id, b.t FROM events a FULL JOIN events b ON a.k = b.id AND a.f < b.f ORDER BY 1, 2',
    'SELECT a.tag, count(*), sum(a.n * b.n) FROM events a JOIN events b USING (k) GROUP BY 1 ORDER BY 1',
    'SELECT id FROM docs ORDER BY body, id DESC',
    'SELECT id FROM docs ORDER BY id % 2, body DESC, id',
    "SELECT a.id, b.id FROM docs a JOIN docs b ON a.body = b.body AND a.body || b.id LIKE '%7' ORDER BY 1, 2",
    `SELECT id FROM events WHERE ${terms(150, (at) => `(k = ${at * 7} AND tag = 'tag ${at % 11}')`, 'OR')} ORDER BY 1`,
    `SELECT id FROM events WHERE ${terms(150, (at) => `(k <> ${at} OR f > ${at})`, 'AND')} ORDER BY 1`,
  ])('query %#', async (sql) => {
    // As text, because comparing this many arrays takes seconds.
    const expected = JSON.stringify((await oracle.answer(sql)).rows);
    expect(JSON.stringify(await engine.run(define(sql, snapshot))) === expected, 'usual plan').toBe(true);
    const spilling = define(sql, snapshot, { budgets: SMALL_BUDGETS });
    expect(JSON.stringify(await engine.run(spilling, { threads: 2 })) === expected, 'spilling plan').toBe(true);
  });

  test('a float sum has the same digits in every mode', async () => {
    const definition = define('SELECT tag, sum(f / 3), avg(f::real / 7::real) FROM events GROUP BY tag', snapshot, {
      budgets: { ...SMALL_BUDGETS, taskRows: 1000 },
    });
    const straight = await engine.run(definition);
    expect(straight).toHaveLength(11);
    for (const mode of [{ batchRows: 77 }, { suspend: true }, { threads: 2 }, { threads: 2, suspend: true }]) {
      expect(await engine.run(definition, mode)).toEqual(straight);
    }
  });
});
