import { afterAll, beforeAll, expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { LIMITS } from '../../src/types/limits.js';
import { answerOf } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

const run = (sql: string, params: string[] = []) =>
  answerOf(async () => ({ rows: await engine.run(define(sql, EMPTY_SNAPSHOT, { params })) }));
const series = (length: number, item: (at: number) => string, separator = ', ') =>
  Array.from({ length }, (_, at) => item(at)).join(separator);
const nest = (depth: number, wrap: (inner: string) => string, core: string) =>
  Array.from({ length: depth }).reduce<string>(wrap, core);
const over = (expression: string) => `SELECT ${expression} FROM (VALUES (7)) v (x)`;
const tablesOf = (count: number) => series(count, (at) => `(VALUES (1)) t${at} (x)`, ' NATURAL FULL JOIN ');
const chainOf = (length: number, first = over('x')) =>
  `WITH c0 AS (${first}), ${series(length, (at) => `c${at + 1} AS (SELECT x FROM c${at} a JOIN c${at} b USING (x))`)} TABLE c${length}`;
const correlatedNotIn = (depth: number) => nest(depth, (inner) => `${over('x')} WHERE x NOT IN (${inner})`, 'SELECT y');

test.each([
  ['a deep sum', over(series(390, () => 'x', ' + ')), '2730'],
  ['a long OR', over(series(5000, (at) => `x = ${at}`, ' OR ')), 'true'],
  ['a long CASE', over(`CASE x ${series(3000, (at) => `WHEN ${at} THEN 'is ${at}'`, ' ')} END`), 'is 7'],
  ['a long IN list', over(`x IN (${series(150_000, String)})`), 'true'],
  ['a long VALUES list', `SELECT count(*) FROM (VALUES ${series(20_000, (at) => `(${at})`)}) v`, '20000'],
  ['many aggregates', over(series(LIMITS.columns, (at) => `sum(x + ${at})`)), '7'],
  ['nested subqueries', nest(90, (inner) => `SELECT x + 1 AS x FROM (${inner}) s`, over('x')), '97'],
  ['many joins', `SELECT x FROM ${tablesOf(40)}`, '1'],
  ['many inner joins', `SELECT x FROM ${tablesOf(120).replaceAll('FULL', '')}`, '1'],
  ['a long UNION ALL', `SELECT count(*) FROM (${series(900, (at) => `SELECT ${at}`, ' UNION ALL ')}) u`, '900'],
  ['a long UNION', `SELECT count(*) FROM (${series(900, (at) => over(`x + ${at % 9}`), ' UNION ')}) u`, '9'],
  ['nested NOT IN', nest(30, (inner) => `${over('x')} WHERE x NOT IN (${inner})`, over('x')), '7'],
  ['a chain of WITH queries that each read the last twice', chainOf(40), '7'],
  ['such a chain in a subquery', `SELECT (${chainOf(40, 'SELECT x')}) FROM (VALUES (7.0)) v (x)`, '7.0'],
])('%s is answered', async (_, sql, expected) => {
  expect((await run(sql)).rows?.[0][0]).toBe(expected);
});

test.each([
  ['too deep a sum', over(series(5000, () => 'x', ' + ')), '54001'],
  ['too many brackets', over(nest(50_000, (inner) => `(${inner})`, 'x')), '54001'],
  ['an operand that doubles at each level', over(nest(40, (inner) => `nullif(${inner}, 1)`, 'x')), '54001'],
  ['too many tables', `SELECT 1 FROM ${tablesOf(LIMITS.tablesPerQuery + 1)}`, '54001'],
  ['too long a UNION ALL', series(LIMITS.planNodes + 2, () => 'SELECT 1', ' UNION ALL '), '54001'],
  ['too long an EXCEPT', series(390, () => 'SELECT 1', ' EXCEPT '), '54001'],
  ['too long a chain of WITH queries', chainOf(400), '54001'],
  [
    'correlated NOT IN, which doubles at each level',
    `SELECT (${correlatedNotIn(40)}) FROM (VALUES (1)) o (y)`,
    '54001',
  ],
  ['too many grouping sets', `${over('1')} GROUP BY CUBE (${series(9, (at) => `x + ${at}`)})`, '54001'],
  ['too many columns', over(series(LIMITS.columns + 1, () => 'x')), '54011'],
  [
    'text that doubles at each level',
    nest(40, (inner) => `SELECT t || t AS t FROM (${inner}) s`, "SELECT 'a' AS t"),
    '54000',
  ],
  ['too long a text', `SELECT '${'x'.repeat(LIMITS.sqlBytes)}'`, '54000'],
  ['no statement', ' -- nothing', '42601'],
  ['two statements', 'SELECT 1; SELECT 2', '42601'],
  ['a write', 'DROP TABLE t', '25006'],
  ['a NUL character', "SELECT '\0'", '22021'],
])('%s is refused', async (_, sql, sqlstate) => {
  expect(await run(sql)).toEqual({ sqlstate });
});

test('the parameters must be those that the query uses', async () => {
  expect(await run('SELECT $2', ['a'])).toEqual({ sqlstate: '42P02' });
  expect(await run('SELECT $1', ['a', 'b'])).toEqual({ sqlstate: '08P01' });
});
