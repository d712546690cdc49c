import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { compare } from '../../conformance/compare.js';
import { recordScript } from '../../conformance/record/script.js';
import { Session } from '../../conformance/record/session.js';
import { splitStatements } from '../../conformance/syntax.js';
import { startPostgres } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';

const TABLE = `CREATE TEMP TABLE t AS SELECT * FROM (VALUES (1, 'a'), (1, 'b'), (2, 'c'), (2, 'd'), (3, 'e')) v (k, s)`;

/** Rows are separated by spaces, and their cells by commas. */
const CASES: [sql: string, outcomes: Record<string, string>][] = [
  ['SELECT k FROM t', { '3 2 1 2 1': 'agrees', '1 2 2 3 3': 'wrong', '1 1 2 2': 'wrong', '1 1 2 2 3 3': 'wrong' }],
  ['SELECT s FROM t ORDER BY k', { 'b a d c e': 'agrees', 'a c b d e': 'wrong' }],
  ['SELECT s FROM t ORDER BY k LIMIT 2 OFFSET 1', { 'a d': 'agrees', 'a b': 'wrong', 'b e': 'wrong' }],
  ['SELECT s FROM t LIMIT 2', { 'e c': 'agrees', 'e e': 'wrong', 'e x': 'wrong' }],
  ['SELECT * FROM (SELECT * FROM t ORDER BY k LIMIT 1) q', { '1,b': 'open', '2,c': 'wrong', '1,a 1,b': 'wrong' }],
  ['SELECT * FROM (SELECT * FROM t ORDER BY s LIMIT 1) q', { '1,a': 'agrees', '1,b': 'wrong' }],
  [`SELECT string_agg(s, '') FROM t`, { badce: 'open', abcd: 'wrong' }],
  [`SELECT string_agg(s, '' ORDER BY s) FROM t`, { abcde: 'agrees', badce: 'wrong' }],
  ['SELECT s, rank() OVER (ORDER BY k) FROM t WHERE k = 1', { 'b,1 a,1': 'agrees', 'a,1 b,2': 'wrong' }],
  ['SELECT 1 / 3::float8', { '0.33333333333334': 'agrees', '0.333333': 'wrong' }],
  ['SELECT 1.50', { '1.50': 'agrees', '1.5': 'wrong' }],
];

describe.skipIf(!hasProgram('postgres'))('the conformance run', () => {
  let server, session, queries;
  beforeAll(async () => {
    server = await startPostgres();
    session = await Session.open(server.url);
    ({ queries } = await recordScript(session, splitStatements([TABLE, ...CASES.map(([sql]) => sql)].join(';')), true));
  });
  afterAll(async () => {
    await session.close();
    await server.stop();
  });

  test.each(CASES)('judges answers to %s', (sql, outcomes) => {
    const { verdict } = queries.find((query) => query.sql === sql);
    for (const [answer, outcome] of Object.entries(outcomes)) {
      const rows = answer.split(' ').map((row) => row.split(','));
      expect(compare({ columns: verdict.columns, rows }, verdict), answer).toBe(outcome);
    }
  });

  test('tells another column name or type', () => {
    const { verdict } = queries[0];
    const judge = (name, type) => compare({ columns: [{ name, type }], rows: verdict.rows }, verdict);
    expect([judge('k', 'integer'), judge('j', 'integer'), judge('k', 'bigint')]).toEqual(['agrees', 'wrong', 'wrong']);
  });
});
