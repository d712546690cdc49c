import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effort } from '../sql/arbitraries.js';
import { type Answer, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { checkEveryMode, loadTables } from '../support/modes.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { nodesOf } from '../../src/plan/physical.js';
import { type IndexedQuery, IndexedWriter } from './indexed-queries.js';

const QUERIES_PER_CASE = 10;

const cases = fc.noBias(fc.infiniteStream(fc.nat())).map((numbers) => {
  const writer = new IndexedWriter(numbers);
  return { setup: writer.tables(), queries: Array.from({ length: QUERIES_PER_CASE }, () => writer.query()) };
});

describe.skipIf(!hasProgram('postgres'))('random queries on indexed tables', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  /** Keeps of an answer what SQL decides: the ranks in order, and the rows too unless a limit chose among ties. */
  async function canonicalFor({ ranks, isCut }: IndexedQuery): Promise<(answer: Answer) => Answer> {
    if (!ranks) return unordered;
    const rankOf = new Map((await oracle.answer(ranks)).rows!.map(([id, rank]) => [id, rank]));
    return (answer) => {
      const order = answer.rows?.map(([id]) => [rankOf.get(id)!]) ?? [];
      return { ...answer, rows: [...order, ...(isCut ? [] : (unordered(answer).rows ?? []))] };
    };
  }

  test('give the rows of PostgreSQL in every mode', { timeout: 3_600_000 }, async () => {
    const kinds = new Set<string>();
    const property = fc.asyncProperty(cases, async ({ setup, queries }) => {
      // PostgreSQL cannot cluster a partitioned table in a transaction, and its rows are the same without that.
      await oracle.load(setup.replace(/^CLUSTER .*/m, ''));
      const tables = await loadTables(engine, setup);
      for (const query of queries) {
        const { sql } = query;
        const expected = await oracle.answer(sql);
        expect(expected.sqlstate, sql).toBeUndefined();
        await checkEveryMode(engine, tables, { sql, expected, canonical: await canonicalFor(query) }).catch((cause) => {
          throw new Error(`${setup}\n${sql}\n`, { cause });
        });
        for (const node of nodesOf(define(sql, tables.tiny).plan.root))
          if ('search' in node || 'lookup' in node) kinds.add(node.kind);
      }
    });
    await fc.assert(property, { ...effort(6), endOnFailure: true });
    expect([...kinds].sort()).toEqual(['IndexJoin', 'IndexScan', 'Scan']);
  });
});
