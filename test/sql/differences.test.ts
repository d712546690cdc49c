import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { type Answer, answerOf } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

/** Differences that docs/sql.md lists: a query, and its first value or SQLSTATE in PostgreSQL and in Dogear. */
const DIFFERENCES: [sql: string, postgres: string, dogear: string, params?: string[]][] = [
  ['SELECT CASE WHEN x > 0 THEN x ELSE 1 / 0 END FROM (VALUES (1), (2)) v (x)', '22012', '1'],
  ['SELECT 10 / x FROM (VALUES (0), (2)) v (x) OFFSET 1', '22012', '5'],
  ['SELECT count(*) FROM (VALUES (1), (2)) a (x) FULL JOIN (VALUES (1), (2)) b (y) ON x < y', '0A000', '3'],
  ['SELECT count((SELECT sum(1 / y) FROM (VALUES (0), (1)) b (y))) FROM generate_series(1, 0)', '0', '22012'],
  ['SELECT percentile_cont(2) WITHIN GROUP (ORDER BY x) IS NULL FROM generate_series(1, 0) x', '22003', 'true'],
  ['SELECT $1::numeric > 0 AND $1 = 2', 'false', '22P02', ['1.5']],
];

const outcome = ({ sqlstate, rows }: Answer) => sqlstate ?? rows?.[0][0];

describe.skipIf(!hasProgram('postgres'))('a known difference from PostgreSQL', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  for (const [sql, postgres, dogear, params] of DIFFERENCES) {
    test(sql, async () => {
      const answer = await answerOf(async () => ({ rows: await engine.run(define(sql, EMPTY_SNAPSHOT, { params })) }));
      expect([outcome(await oracle.answer(sql, params)), outcome(answer)]).toEqual([postgres, dogear]);
    });
  }
});
