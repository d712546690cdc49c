import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { answerOf, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

const part = (name: string, rest: string, parent = 't') => `CREATE TABLE ${name} PARTITION OF ${parent} ${rest};`;
const range = (name: string, from: unknown, to: unknown, parent = 't') =>
  part(name, `FOR VALUES FROM (${from}) TO (${to})`, parent);
const hash = (name: string, modulus: number, remainder: number) =>
  part(name, `FOR VALUES WITH (MODULUS ${modulus}, REMAINDER ${remainder})`);
const table = (by: string, type = 'int') => `CREATE TABLE t (k ${type}, v text) PARTITION BY ${by};`;

const RANGES = `${table('RANGE (k)')} ${range('b', 10, 20)} ${range('a', 'MINVALUE', 10)}
  INSERT INTO t VALUES (-5, 'x'), (9, 'y'), (10, 'x'), (19, NULL);`;
const WITH_DEFAULT = `${RANGES} ${part('c', 'DEFAULT')} INSERT INTO t VALUES (20, 'z'), (NULL, 'n');`;
const LISTS = `${table('LIST (v)')} ${part('a', "FOR VALUES IN ('x', NULL, 'x')")} ${part('b', "FOR VALUES IN ('y', '')")}
  INSERT INTO t VALUES (1, 'x'), (2, NULL), (3, ''), (4, 'y');`;
const TWO_LEVELS = `${table('LIST (v)')} ${part('a', "FOR VALUES IN ('x') PARTITION BY RANGE (k)")} ${part('c', 'DEFAULT')}
  ${range('b', 0, 10, 'a')} ${part('d', 'DEFAULT', 'a')} INSERT INTO t VALUES (1, 'x'), (10, 'x'), (NULL, 'x'), (1, 'y');`;
const LOOSE = `CREATE TABLE e (v text, k int); INSERT INTO e VALUES ('w', 25);`;
const ATTACH = 'ALTER TABLE t ATTACH PARTITION e FOR VALUES FROM (20) TO (30);';

/** Three ranges cut at the two bounds, and a default. */
function cuts(type: string, low: string, high: string, ...values: string[]) {
  const rows = [low, high, 'NULL', ...values].map((value) => `(${value})`).join();
  return `${table('RANGE (k)', type)} ${range('a', 'MINVALUE', low)} ${range('b', low, high)} ${range('c', high, 'MAXVALUE')}
    ${part('d', 'DEFAULT')} INSERT INTO t VALUES ${rows};`;
}

function listed(type: string, bound: string, ...values: string[]) {
  return `${table('LIST (k)', type)} ${part('a', `FOR VALUES IN (${bound})`)} ${part('b', 'DEFAULT')}
    INSERT INTO t VALUES ${values.map((value) => `(${value})`).join()};`;
}

const CASES: [string, string, string?][] = [
  ['ranges', WITH_DEFAULT],
  ['lists', LISTS],
  ['two levels', TWO_LEVELS],
  ['bigint', cuts('bigint', '-9007199254740993', '9007199254740993', '9007199254740992', '-9007199254740994', '0')],
  ['bigint beside small keys', cuts('bigint', '0', '5', '-1', '4')],
  ['numeric', cuts('numeric', '-0.005', '1.255', '-0.01', '1.25', '1.26', '1.2550')],
  ['special numerics', cuts('numeric', "'-Infinity'", "'Infinity'", "'NaN'", '1e40', '0')],
  ['a bound rounded to its column', cuts('numeric(4, 1)', '0.26', '1', '0.25', '0.24')],
  ['floats', cuts('float8', '0', "'Infinity'", "'-0'", "'NaN'", '-1e-300')],
  ['text', cuts('text', "'a'", "'\uffff'", "''", "'B'", "'\u{1f600}'", "'ab'")],
  ['char', cuts('char(3)', "'a'", "'b'", "'a '", "E'a\\t'", "''")],
  ['dates', cuts('date', "'2024-01-01'", "date '2024-01-01' + 31", "'2024-01-31'", "'infinity'", "'0001-01-01 BC'")],
  ['timestamps', cuts('timestamptz', "'2024-01-01 01:00+01'", "'9999-01-01'", "'2023-12-31 23:59:59.999999'")],
  ['intervals', cuts('interval', "'1 day'", "'1 mon'", "'24 hours'", "'30 days'", "'23 hours'")],
  ['listed numerics', listed('numeric', '1.0, 2', '1', '1.000', '2.5')],
  ['listed booleans', listed('boolean', 'true', 'true', 'false', 'NULL')],
  ['listed jsonb', listed('jsonb', `'{"a": 1.0}'`, `'{"a": 1}'`, "'[]'")],
  [
    'a range of two columns',
    `${table('RANGE (k, v)')} ${range('a', '1, MINVALUE', "1, 'm'")} ${range('b', "1, 'm'", '3, MAXVALUE')} ${part('c', 'DEFAULT')}
    INSERT INTO t VALUES (1, ''), (1, 'm'), (2, 'a'), (3, 'zz'), (4, ''), (2, NULL), (0, 'z');`,
  ],
  ['an update that moves rows', `${WITH_DEFAULT} UPDATE t SET k = k + 1`],
  ['changes to a partition', `${RANGES} INSERT INTO b VALUES (11); UPDATE a SET k = k - 1; DELETE FROM b WHERE k = 19`],
  ['a move within a partition', `${TWO_LEVELS} UPDATE a SET k = 11 - k`],
  ['truncating partitions', `${TWO_LEVELS} TRUNCATE b, c`],
  ['truncating a table and its partition', `${TWO_LEVELS} TRUNCATE t, b`],
  ['dropping a partition', `${WITH_DEFAULT} DROP TABLE b; INSERT INTO t VALUES (15)`],
  ['dropping a divided partition', `${TWO_LEVELS} DROP TABLE a, b`],
  ['dropping the table', `${TWO_LEVELS} DROP TABLE c, t`],
  ['renaming', `${RANGES} CREATE VIEW d AS TABLE b; ALTER TABLE b RENAME TO c; INSERT INTO t VALUES (12)`],
  [
    'changing columns',
    `${LISTS} CREATE VIEW d AS SELECT v FROM a; ALTER TABLE t DROP k, ADD n int DEFAULT 3; INSERT INTO t VALUES ('y')`,
  ],
  ['attaching', `${RANGES} ${LOOSE} ${ATTACH} INSERT INTO t VALUES (21); CREATE VIEW d AS SELECT k, v FROM e`],
  [
    'detaching',
    `${WITH_DEFAULT} ALTER TABLE t DETACH PARTITION b; INSERT INTO t VALUES (11); INSERT INTO b VALUES (99)`,
  ],
  ['detaching a divided partition', `${TWO_LEVELS} ALTER TABLE t DETACH PARTITION a; INSERT INTO a VALUES (2, 'y')`],
  [
    'attaching a divided table',
    `${TWO_LEVELS} ALTER TABLE t DETACH PARTITION a; ALTER TABLE t ATTACH PARTITION a FOR VALUES IN ('x', 'q');
    INSERT INTO t VALUES (3, 'q')`,
  ],
  ['IF NOT EXISTS', `${RANGES} CREATE TABLE IF NOT EXISTS a PARTITION OF t DEFAULT`],
  ['a view that goes with its partition', `${RANGES} CREATE VIEW d AS TABLE b; DROP TABLE b CASCADE`],
  ['a view on a dropped partition', `${RANGES} CREATE VIEW d AS TABLE b; DROP TABLE b`, '2BP01'],
  ["a view on a dropped table's partition", `${RANGES} CREATE VIEW d AS TABLE b; DROP TABLE t`, '2BP01'],
  ['a row with no partition', `${RANGES} INSERT INTO t VALUES (20)`, '23514'],
  ['NULL with no partition', `${RANGES} INSERT INTO t VALUES (NULL)`, '23514'],
  ['a table with no partitions', `${table('HASH (k)')} INSERT INTO t VALUES (1)`, '23514'],
  ['a row for another partition', `${RANGES} INSERT INTO a VALUES (10)`, '23514'],
  ['a move out of a partition', `${RANGES} UPDATE a SET k = 15`, '23514'],
  ['a row in the way', `${WITH_DEFAULT} ${range('d', 20, 30)}`, '23514'],
  ['attaching rows that do not fit', `${RANGES} ${LOOSE} INSERT INTO e VALUES ('', 1); ${ATTACH}`, '23514'],
  ['attaching other columns', `${RANGES} CREATE TABLE e (k bigint, v text); ${ATTACH}`, '42804'],
  ['attaching a partition', `${TWO_LEVELS} ALTER TABLE t ATTACH PARTITION d FOR VALUES IN ('q')`, '42809'],
  ['detaching from the wrong table', `${TWO_LEVELS} ALTER TABLE t DETACH PARTITION b`, '42P01'],
  ['overlapping ranges', `${RANGES} ${range('c', 19, 30)}`, '42P17'],
  ['overlapping lists', `${LISTS} ${part('c', 'FOR VALUES IN (NULL)')}`, '42P17'],
  ['overlapping hashes', `${table('HASH (k)')} ${hash('a', 2, 1)} ${hash('b', 4, 3)}`, '42P17'],
  ['moduli that do not divide', `${table('HASH (k)')} ${hash('a', 2, 1)} ${hash('b', 3, 0)}`, '42P17'],
  ['too large a remainder', `${table('HASH (k)')} ${hash('a', 2, 2)}`, '42P16'],
  ['a default for hashes', `${table('HASH (k)')} ${part('a', 'DEFAULT')}`, '42P16'],
  ['two defaults', `${WITH_DEFAULT} ${part('d', 'DEFAULT')}`, '42P17'],
  ['an empty range', `${RANGES} ${range('c', 30, 30)}`, '42P17'],
  ['NULL in a range', `${RANGES} ${range('c', 30, 'NULL')}`, '42P17'],
  ['too many values', `${RANGES} ${range('c', '30, 1', '40, 1')}`, '42P16'],
  ['a value after MINVALUE', `${table('RANGE (k, v)')} ${range('a', "MINVALUE, 'a'", "1, 'a'")}`, '42804'],
  ['a bound of another type', `${RANGES} ${range('c', 'true', 40)}`, '42804'],
  ['a bound of another method', `${RANGES} ${part('c', 'FOR VALUES IN (30)')}`, '42P16'],
  ['a taken name', `${RANGES} CREATE TABLE a (k int)`, '42P07'],
  ['a partition of a leaf', `${RANGES} ${part('c', 'DEFAULT', 'a')}`, '42P17'],
  ['a list of two columns', table('LIST (k, v)'), '42P17'],
  ['an unknown key', table('LIST (x)'), '42703'],
  ['a json key', table('HASH (k)', 'json'), '42704'],
  ['dropping the key', `${RANGES} ALTER TABLE t DROP k`, '42P16'],
  ['adding a column to a partition', `${RANGES} ALTER TABLE a ADD n int`, '42809'],
];

describe.skipIf(!hasProgram('postgres'))("each partition has PostgreSQL's rows, or the statement fails alike", () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each(CASES)('%s', async (_, sql, sqlstate = undefined) => {
    expect(await oracle.load(sql).catch((error) => error.code)).toBe(sqlstate);
    let snapshot;
    const outcome = await answerOf(async () => ((snapshot = await engine.load(sql)), {}));
    expect(outcome.sqlstate).toBe(sqlstate);
    for (const name of sqlstate ? [] : ['t', 'a', 'b', 'c', 'd']) {
      const answer = await answerOf(async () => {
        const definition = define(`TABLE ${name}`, snapshot);
        return { columns: definition.columns, rows: await engine.run(definition) };
      });
      expect(unordered(answer), name).toEqual(unordered(await oracle.answer(`TABLE ${name}`)));
    }
  });
});
