import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effort, oneOf } from '../sql/arbitraries.js';
import { type Answer, unordered } from '../support/answers.js';
import { BUDGETS, Engine, TINY_BUDGETS } from '../support/engine.js';
import { checkEveryMode, loadTables } from '../support/modes.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { change, contents, statement, tables } from './changing.js';

const TABLES = `CREATE TABLE t (id integer PRIMARY KEY, u numeric UNIQUE, n integer NOT NULL DEFAULT 7 CHECK (n < 100));
  INSERT INTO t VALUES (1, 1.0, 1), (2, 2.50, 2), (3, NULL, 3);`;
const keyed = (type: string) => `CREATE TABLE k (a ${type} UNIQUE);`;
const identity = (kind: string) => `CREATE TABLE k (id integer GENERATED ${kind}, a text);`;

/** Each is a setting, after `TABLES`, and one statement. */
const CASES: (string | [string, string])[] = [
  'UPDATE t x SET n = x.n * 2 WHERE x.id > 1 RETURNING x.id, n AS twice',
  'UPDATE t x SET n = t.n',
  'UPDATE t SET t.n = 1',
  'UPDATE t SET n = 1, n = 2',
  'UPDATE t SET (n, u) = (1, 2, 3)',
  'UPDATE t SET (n) = (1)',
  'UPDATE t SET (n, u) = (SELECT id, u FROM t)',
  'UPDATE t SET (u) = (SELECT 1 WHERE false)',
  'UPDATE t SET n = u, u = n WHERE id < 3',
  'UPDATE t SET n = sum(n)',
  "UPDATE t SET n = 'x'::text",
  'UPDATE t SET n = 100',
  'UPDATE t SET n = 1 / (id - 3)',
  'UPDATE t SET n = 1 FROM t',
  'UPDATE t SET n = 50 FROM generate_series(1, 3) g WHERE g >= id RETURNING t.*',
  'UPDATE t SET n = m FROM (VALUES (1, 9)) v (k, m) WHERE k = id RETURNING *',
  'WITH t AS (SELECT 2 AS id) DELETE FROM t WHERE id IN (TABLE t) RETURNING *',
  'WITH a AS (SELECT 8) INSERT INTO t WITH b AS (TABLE a) TABLE b RETURNING *',
  'DELETE FROM t RETURNING count(*)',
  'DELETE FROM t AS a USING t b WHERE a.id < b.id',
  'DELETE FROM missing',
  'TRUNCATE t, t',
  'INSERT INTO t VALUES (4, 1.000)',
  'INSERT INTO t VALUES (4, NULL), (5, NULL)',
  'INSERT INTO t VALUES (4), (5, 5)',
  'INSERT INTO t VALUES (4, DEFAULT) LIMIT 1',
  'INSERT INTO t VALUES (1, 9, NULL) ON CONFLICT DO NOTHING',
  'INSERT INTO t VALUES (1, 9, 100) ON CONFLICT (id) DO UPDATE SET n = 1',
  'INSERT INTO t VALUES (4, 8), (5, 8), (5, 9), (1, 10), (6, 10) ON CONFLICT DO NOTHING RETURNING id, u',
  'INSERT INTO t VALUES (4, 2.5) ON CONFLICT (id) DO NOTHING',
  'INSERT INTO t AS x VALUES (4, 2.5) ON CONFLICT (u) DO UPDATE SET (id, u) = (excluded.id, excluded.u) RETURNING x.*',
  'INSERT INTO t VALUES (1), (1) ON CONFLICT (id) DO UPDATE SET n = 5',
  'INSERT INTO t VALUES (9), (9) ON CONFLICT (id) DO UPDATE SET n = 5 WHERE false',
  'INSERT INTO t VALUES (1, 0, 0), (1, 0, 5) ON CONFLICT (id) DO UPDATE SET n = 10 / excluded.n WHERE excluded.n > 0',
  'INSERT INTO t VALUES (1), (9) ON CONFLICT (id) DO UPDATE SET n = (SELECT 1 / (9 - excluded.id))',
  'INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = n + 1',
  'INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = DEFAULT RETURNING excluded.n',
  'INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET n = 1',
  'INSERT INTO t VALUES (1) ON CONFLICT (n) DO NOTHING',
  'INSERT INTO t VALUES (1) ON CONFLICT (x) DO NOTHING',
  'INSERT INTO t VALUES (1) ON CONFLICT ((id)) WHERE n > 0 DO NOTHING',
  'INSERT INTO t VALUES (1) ON CONFLICT ON CONSTRAINT nothing DO NOTHING',
  ['CREATE TABLE k (a integer);', 'INSERT INTO k VALUES (1), (1) ON CONFLICT DO NOTHING'],
  [
    'CREATE TABLE k (a integer, b text, UNIQUE (b, a));',
    "INSERT INTO k VALUES (1, 'a'), (1, NULL), (1, NULL), (2, 'a'), (1, 'a') ON CONFLICT (a, b) DO NOTHING",
  ],
  ...[
    ['float8', "'0'", "'-0'"],
    ['real', "'NaN'", "'NaN'"],
    ['numeric', '1e30', '1000000000000000000000000000000.0'],
    ['bpchar', "'a'", "'a  '"],
    ['interval', "'1 day'", "'24 hours'"],
    ['jsonb', `'{"a": 1.0}'`, `'{"a":1}'`],
    ['numeric[]', "'{1.0}'", "'{1}'"],
    ['text', "repeat('x', 300) || 'a'", "repeat('x', 300) || 'b'"],
  ].flatMap(([type, a, b]): [string, string][] => [
    [`${keyed(type)} INSERT INTO k VALUES (${a});`, `INSERT INTO k VALUES (${b})`],
    [keyed(type), `INSERT INTO k VALUES (${a}), (NULL), (${b})`],
    [`${keyed(type)} INSERT INTO k VALUES (${a});`, `INSERT INTO k VALUES (${b}), (NULL) ON CONFLICT DO NOTHING`],
  ]),
  ['CREATE TABLE k (id serial, a text);', "INSERT INTO k VALUES (DEFAULT, 'a'), (9, 'b'), (DEFAULT, 'c') RETURNING *"],
  [
    `${identity('BY DEFAULT AS IDENTITY (START 5 INCREMENT 3)')} INSERT INTO k DEFAULT VALUES;`,
    'INSERT INTO k (a) SELECT id FROM t ORDER BY id DESC',
  ],
  [
    `${identity('ALWAYS AS IDENTITY')} INSERT INTO k (a) SELECT id FROM t ORDER BY id;`,
    "UPDATE k SET id = DEFAULT WHERE a = '2'",
  ],
  [
    `${identity('ALWAYS AS IDENTITY')} INSERT INTO k DEFAULT VALUES; TRUNCATE k RESTART IDENTITY;`,
    'INSERT INTO k VALUES (DEFAULT)',
  ],
  [identity('ALWAYS AS IDENTITY (MAXVALUE 2)'), "INSERT INTO k (a) VALUES ('a'), ('b'), ('c')"],
  [identity('ALWAYS AS IDENTITY'), 'INSERT INTO k VALUES (DEFAULT), (5)'],
  [identity('ALWAYS AS IDENTITY'), 'INSERT INTO k SELECT 5'],
  [identity('ALWAYS AS IDENTITY'), 'INSERT INTO k OVERRIDING SYSTEM VALUE VALUES (5)'],
  [identity('ALWAYS AS IDENTITY'), 'INSERT INTO k OVERRIDING USER VALUE SELECT 5'],
  [identity('ALWAYS AS IDENTITY'), 'UPDATE k SET id = 5'],
];

describe.skipIf(!hasProgram('postgres'))('statements change what they change in PostgreSQL', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  const expectSameRows = async (query: string) =>
    expect(await contents(engine, query)).toEqual(unordered(await oracle.answer(query)));

  test.each(CASES.map((each) => (typeof each === 'string' ? ['', each] : each)))('%s %s', async (setting, text) => {
    await Promise.all([oracle.load(TABLES + setting), engine.load(TABLES + setting, 2)]);
    expect(unordered(await change(engine.writer(2), text))).toEqual(unordered(await oracle.change(text)));
    await expectSameRows(setting ? 'TABLE k' : 'TABLE t');
  });

  test('in random sequences', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(statement, { minLength: 12, maxLength: 12 }),
        oneOf(2, 5, 100),
        oneOf(BUDGETS, TINY_BUDGETS),
        oneOf('', 'WITH (cluster_by = u)'),
        async (statements, segmentRows, budgets, storage) => {
          await Promise.all([oracle.load(tables()), engine.load(tables(storage), segmentRows)]);
          const writer = engine.writer(segmentRows, budgets);
          // A statement with both faults reports whichever it meets first.
          const canonical = (answer: Answer) =>
            answer.sqlstate === '21000' ? { sqlstate: '23505' } : unordered(answer);
          for (const text of statements) {
            expect(canonical(await change(writer, text)), text).toEqual(canonical(await oracle.change(text)));
            await expectSameRows('TABLE t');
          }
          await expectSameRows('TABLE o');
        },
      ),
      { ...effort(8), endOnFailure: true },
    ));

  const QUERIES = [
    'SELECT min(k), max(k), count(*), count(v) FROM a',
    'SELECT id, v FROM a ORDER BY id DESC LIMIT 7 OFFSET 3',
    'SELECT k, count(*), sum(v) FROM a GROUP BY k ORDER BY k',
    'SELECT a.id, b.k FROM a JOIN b ON a.k = b.k ORDER BY 1, 2',
    'SELECT b.k, count(a.id) FROM b LEFT JOIN a ON a.k = b.k GROUP BY b.k ORDER BY b.k',
    'SELECT id, rank() OVER (ORDER BY k) FROM a WHERE v IS NULL OR id > 9 ORDER BY id',
  ];

  test('and queries then pass over the deleted rows, in every mode', () =>
    fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(fc.nat(27), { minLength: 9, maxLength: 24 }),
        fc.uniqueArray(fc.nat(9), { minLength: 2, maxLength: 6 }),
        fc.integer({ min: 2, max: 7 }),
        async (ids, keys, run) => {
          const setting = `CREATE TABLE a AS SELECT g AS id, g / ${run} AS k, nullif(g % 5, 0) AS v FROM generate_series(0, 27) g;
            CREATE TABLE b AS SELECT g AS id, g * 2 / 3 AS k FROM generate_series(0, 9) g;
            DELETE FROM a WHERE id IN (${ids.join()}); DELETE FROM b WHERE id IN (${keys.join()});`;
          const [loaded] = await Promise.all([loadTables(engine, setting), oracle.load(setting)]);
          for (const sql of QUERIES)
            await checkEveryMode(engine, loaded, {
              sql,
              expected: await oracle.answer(sql),
              canonical: (answer) => answer,
            });
        },
      ),
      { ...effort(1), endOnFailure: true },
    ));
});
