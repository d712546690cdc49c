import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { type Answer, answerOf, unordered } from '../support/answers.js';
import { define, Engine, type Mode, type Planning, TINY_BUDGETS } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { effort } from './arbitraries.js';
import { QueryWriter } from './nested-queries.js';

const QUERIES_PER_CASE = 15;

/** Beyond these a query mostly takes time. */
const MOST = { characters: 2500, rows: 2000, suspendedCharacters: 500, suspendedRows: 100 };

/**
 * PostgreSQL cannot run a full join whose equality it has simplified away, does not let a subquery read a grouped column
 * that a full join has merged, and takes too long over some queries.
 */
const UNANSWERED = ['0A000', '42803', '57014'];

const cases = fc.noBias(fc.infiniteStream(fc.nat())).map((numbers) => {
  const writer = new QueryWriter(numbers);
  const queries = Array.from({ length: QUERIES_PER_CASE }, () => writer.query().replace(/ +/g, ' '));
  return { setup: writer.tables(), queries: queries.filter(({ length }) => length <= MOST.characters) };
});

describe.skipIf(!hasProgram('postgres'))('random nested queries', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
    await oracle.answer("SET statement_timeout = '2s'");
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  async function check(setup: string, sql: string, snapshot: Snapshot): Promise<void> {
    const expected = unordered(await oracle.answer(sql));
    const rows = expected.rows?.length ?? 0;
    if (UNANSWERED.includes(expected.sqlstate ?? '') || rows > MOST.rows) return;
    expect(expected.sqlstate, sql).toBeUndefined();
    const run = (planning: Planning, mode?: Mode): Promise<Answer> =>
      answerOf(async () => {
        const definition = define(sql, snapshot, planning);
        return unordered({ columns: definition.columns, rows: await engine.run(definition, mode) });
      });
    const context = `${setup}\n${sql}\n`;
    expect(await run({}), `${context}with the rules`).toEqual(expected);
    expect(await run({ rules: [] }), `${context}without the rules`).toEqual(expected);
    if (sql.length > MOST.suspendedCharacters || rows > MOST.suspendedRows) return;
    expect(await run({ budgets: TINY_BUDGETS }, { suspend: true }), `${context}suspended`).toEqual(expected);
  }

  test('give the rows of PostgreSQL, with the rules on and off', { timeout: 3_600_000 }, async () => {
    const property = fc.asyncProperty(cases, async ({ setup, queries }) => {
      await oracle.load(`${setup} ANALYZE`);
      const snapshot = await engine.load(setup, 4);
      for (const sql of queries) await check(setup, sql, snapshot);
    });
    await fc.assert(property, { ...effort(12), endOnFailure: true });
  });
});
