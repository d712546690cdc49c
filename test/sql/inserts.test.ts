import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { answerOf } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

const TABLE = 'CREATE TABLE t (i smallint, n numeric(4, 1), v varchar(3), d date, ts timestamp(0), p boolean);';

describe.skipIf(!hasProgram('postgres'))('a write stores what PostgreSQL stores, or fails as it fails', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each([
    ["INSERT INTO t VALUES (1.5, 1.25, 'ab    ', timestamp '2020-01-01 23:00', '2020-01-01 00:00:00.5', 'yes')", null],
    ["INSERT INTO t VALUES (2.5::real, 1e2::float8, 123), ('7', '0.04', NULL)", null],
    ['INSERT INTO t (p, i) VALUES (DEFAULT, 1), (true, DEFAULT)', null],
    ['INSERT INTO t DEFAULT VALUES', null],
    ["INSERT INTO t (d, i) SELECT '2020-02-03', x FROM (VALUES (3), (4)) v (x) ORDER BY x DESC", null],
    ['INSERT INTO t VALUES (1), (2); INSERT INTO t SELECT i + 2 FROM t', null],
    ['INSERT INTO t (i) VALUES (3), (1), (2) ORDER BY 1 LIMIT 2', null],
    ['INSERT INTO t SELECT 1 LIMIT 0', null],
    ['INSERT INTO t (i) VALUES (32768)', '22003'],
    ['INSERT INTO t (n) VALUES (999.95)', '22003'],
    ["INSERT INTO t (v) VALUES ('abcd')", '22001'],
    ["INSERT INTO t (i) VALUES ('1'::text)", '42804'],
    ['INSERT INTO t (p) VALUES (1)', '42804'],
    ['INSERT INTO t (i) VALUES (1, 2)', '42601'],
    ['INSERT INTO t (i, n) SELECT 1', '42601'],
    ['INSERT INTO t (i, i) VALUES (1, 2)', '42701'],
    ['INSERT INTO t (x) VALUES (1)', '42703'],
    ['INSERT INTO other.t VALUES (1)', '42P01'],
    ['CREATE TABLE u (a integer NOT NULL); INSERT INTO u VALUES (NULL)', '23502'],
    ['CREATE TABLE other.u (a integer)', '3F000'],
    ['CREATE TABLE t (a integer)', '42P07'],
  ])('%s', async (sql, sqlstate) => {
    const expected = await oracle.load(TABLE + sql).then(
      () => oracle.answer('TABLE t'),
      (error) => ({ sqlstate: error.code }),
    );
    expect(expected.sqlstate ?? null).toBe(sqlstate);
    const answer = await answerOf(async () => {
      const definition = define('TABLE t', await engine.load(TABLE + sql));
      return { columns: definition.columns, rows: await engine.run(definition) };
    });
    expect(answer).toEqual(expected);
  });
});
