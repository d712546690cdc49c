import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Answer, answerOf, approximate, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { checkEveryMode, loadTables, type Tables } from '../support/modes.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { CORPUS, readQueries, TABLES_SQL } from './corpus.js';
import { EVERY_SITUATION, situationsOf } from './situations.js';

describe.skipIf(!hasProgram('postgres'))('the SQL corpus', () => {
  let engine: Engine;
  let oracle: Oracle;
  let tables: Tables;
  const suspended = new Set<string>();

  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
    await oracle.load(TABLES_SQL);
    tables = await loadTables(engine, TABLES_SQL);
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  describe.each(CORPUS)('$file', ({ queries }) => {
    for (const { sql, params, fails, isOrdered, isApproximate } of queries) {
      test(sql, async () => {
        const expected = await oracle.answer(sql, params);
        expect(expected.sqlstate !== undefined, `PostgreSQL fails (${expected.sqlstate})`).toBe(fails);
        const canonical = (answer: Answer) => {
          const rounded = isApproximate ? approximate(answer) : answer;
          return isOrdered ? rounded : unordered(rounded);
        };
        await checkEveryMode(engine, tables, {
          sql,
          params,
          expected,
          canonical,
          onSuspend: ({ root }) => situationsOf(root).forEach((situation) => suspended.add(situation)),
        });
      });
    }
  });

  test('has suspended every operator in each of its phases', () => {
    expect(EVERY_SITUATION.filter((situation) => !suspended.has(situation))).toEqual([]);
  });

  describe('valid SQL that is not supported is refused as such', () => {
    for (const { sql } of readQueries('refused.sql')) {
      test(sql, async () => {
        expect((await oracle.answer(sql)).sqlstate).toBeUndefined();
        const answer = await answerOf(async () => ({ rows: await engine.run(define(sql, tables.usual)) }));
        expect(answer).toEqual({ sqlstate: '0A000' });
      });
    }
  });
});
