import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Snapshot } from '../../src/storage/snapshot.js';
import { unordered } from '../support/answers.js';
import { BUDGETS, define, Engine, TINY_BUDGETS } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { effort, oneOf, sql } from './arbitraries.js';

const ROWS = 150;

/** One partition and one peer group are far larger than a chunk. Floats are halves, so their sums are exact. */
function tableSql(): string {
  const nullable = (value: fc.Arbitrary<string>) => fc.option(value, { nil: 'NULL', freq: 8 });
  const number = (max: number, unit = 1) => fc.nat(max).map((count) => String(count * unit));
  const key = nullable(fc.oneof(number(40), number(40), fc.constant('20')));
  const row = sql`${nullable(oneOf('1', '1', '1', '2', '3'))}, ${key}, ${nullable(number(50, 0.25))},
    ${nullable(number(90, 0.5))}, ${nullable(oneOf("'a'", "'bb'", "''", "'é'", "'abcdefgh'", "'abcdefgz'"))}`;
  const rows = fc.sample(row, { numRuns: ROWS, seed: 1, unbiased: true }).map((values, id) => `(${id}, ${values})`);
  return `CREATE TABLE t (id integer, p integer, k integer, n numeric, f double precision, s text);
    INSERT INTO t VALUES ${rows.join(', ')}`;
}

const partition = oneOf('', '', 'PARTITION BY p', 'PARTITION BY s, p', 'PARTITION BY id / 4');
const direction = oneOf('', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST');
const exclusion = oneOf('', '', '', 'EXCLUDE CURRENT ROW', 'EXCLUDE GROUP', 'EXCLUDE TIES');

function frame(unit: string, offset: fc.Arbitrary<string>) {
  const [before, after] = [sql`${offset} PRECEDING`, sql`${offset} FOLLOWING`];
  const [first, current, last] = [oneOf('UNBOUNDED PRECEDING'), oneOf('CURRENT ROW'), oneOf('UNBOUNDED FOLLOWING')];
  const bounds = fc.oneof(
    sql`${fc.oneof(first, before)} AND ${fc.oneof(before, current, after, last)}`,
    sql`${fc.oneof(first, before, current)} AND ${fc.oneof(current, after, last)}`,
    sql`${after} AND ${fc.oneof(after, last)}`,
  );
  return sql`${unit} BETWEEN ${bounds} ${exclusion}`;
}

const count = oneOf('0', '1', '2', '5', '17', '60', '1000');
const withTies = fc.oneof(
  sql`ORDER BY ${oneOf('k', 'n', 'f', 'id')}${direction} ${frame('RANGE', count)}`,
  sql`ORDER BY date '2024-01-20' + k${direction} ${frame('RANGE', oneOf("'1 day'", "'100 hours'", "'1 mon -9 days'"))}`,
  sql`ORDER BY ${oneOf('k', 's', 's, n', 'p')}${direction} ${frame('GROUPS', count)}`,
);
const withoutTies = sql`ORDER BY k${direction}, id ${fc.oneof(frame('ROWS', count), frame('GROUPS', count))}`;

const IGNORING_ORDER = [
  'count(*)',
  'count(n)',
  'sum(id)',
  'avg(n)',
  'sum(f)',
  'min(s)',
  'max(f)',
  'sum(k * 1e15)',
  'bit_xor(k)',
  'var_pop(k)',
];
const RANKING = ['rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()'];
const FOLLOWING_ORDER = [
  ...['row_number()', 'ntile(7)', 'lag(s)', 'lead(n, k, f::numeric)', 'first_value(s)', 'last_value(n)'],
  ...['nth_value(id, k + 1)', "string_agg(s, ',')"],
];

function selectOver(calls: readonly string[], window: fc.Arbitrary<string>) {
  const list = calls.map((call) => `${call} OVER w`).join(', ');
  return sql`SELECT id, ${list} FROM t WINDOW w AS (${partition} ${window})`;
}

const firstRows = (from: string) =>
  sql`SELECT * FROM (SELECT id, ${fc.oneof(
    sql`rank() OVER (${partition} ORDER BY ${oneOf('k', 'n', 'f', 's')}${direction})`,
    sql`row_number() OVER (${partition} ORDER BY ${oneOf('k', 'n', 'f', 's')}${direction}, id)`,
  )} place FROM ${from}) ranked WHERE place <= ${oneOf('1', '2', '9')}`;

/** Enough rows for a task to trim those that it holds, in an order that favours late ones in one direction. */
const MANY_ROWS = `(SELECT i * 150 + id AS id, p, k + i AS k, n - i AS n, f / i AS f, s || i % 7 AS s
  FROM generate_series(1, 80) i, t) many`;

/** Chunks of a few rows, and of a few dozen. */
const SMALL_BUDGETS = [256, 1500].map((bytes) => ({
  ...TINY_BUDGETS,
  taskRows: 64,
  taskWork: 999,
  taskBytes: 4000,
  blockBytes: bytes / 2,
  chunkBytes: bytes,
}));

const EVERY_BUDGET = [BUDGETS, ...SMALL_BUDGETS];

const QUERIES = [
  ['frames over ties', selectOver([...IGNORING_ORDER, ...RANKING], withTies), EVERY_BUDGET],
  ['frames over a total order', selectOver([...IGNORING_ORDER, ...FOLLOWING_ORDER], withoutTies), EVERY_BUDGET],
  ['the first rows of each partition', firstRows('t'), EVERY_BUDGET],
  ['the first of many rows', firstRows(MANY_ROWS), [BUDGETS, { ...BUDGETS, batchRows: 500, taskBytes: 60_000 }]],
] as const;

describe.skipIf(!hasProgram('postgres'))('random window functions', () => {
  let engine: Engine;
  let oracle: Oracle;
  let snapshot: Snapshot;
  beforeAll(async () => {
    [engine, oracle] = await Promise.all([Engine.open(), startOracle()]);
    await oracle.load(tableSql());
    snapshot = await engine.load(tableSql(), 64);
  });
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each(QUERIES)('%s', { timeout: 600_000 }, async (_, query, everyBudget) => {
    const property = fc.asyncProperty(query, async (text) => {
      const { rows } = unordered(await oracle.answer(text));
      for (const budgets of everyBudget) {
        expect(unordered({ rows: await engine.run(define(text, snapshot, { budgets })) })).toEqual({ rows });
      }
    });
    await fc.assert(property, { ...effort(15), endOnFailure: true });
  });
});
