import { afterAll, beforeAll, expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { LIMITS } from '../../src/types/limits.js';
import { answerOf } from '../support/answers.js';
import { range } from '../support/client.js';
import { define, Engine } from '../support/engine.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

const run = (sql: string, ...params: string[]) =>
  answerOf(async () => ({ rows: await engine.run(define(sql, EMPTY_SNAPSHOT, { params })) }));
const nested = (depth: number, core = '') => '['.repeat(depth) + core + ']'.repeat(depth);
const objects = (count: number) => JSON.stringify(range(0, count).map((n) => ({ n })));

test('the deepest JSON can be read, compared and written again', async () => {
  const sql =
    'SELECT d::text, d @> d, d = d, jsonb_pretty(d)::jsonb = jsonb_strip_nulls(d) FROM (SELECT $1::jsonb) v (d)';
  expect((await run(sql, nested(LIMITS.jsonDepth))).rows).toEqual([[nested(LIMITS.jsonDepth), 'true', 'true', 'true']]);
});

test('a long constant array is searched as a set', async () => {
  const sql = 'SELECT count(*) FROM generate_series(1, 200000) n WHERE n = ANY ($1)';
  expect((await run(sql, `{${range(0, 100_001).join()}}`)).rows).toEqual([['100000']]);
});

test.each([
  ['too deep JSON', 'SELECT $1::json', nested(100_000), '54001'],
  ['JSON that is both deep and long', 'SELECT $1::jsonb', nested(400, `"${'x'.repeat(2 ** 21)}"`), '54001'],
  [
    'numbers that grow too long',
    'SELECT $1::jsonb',
    `[${range(0, 2000)
      .map(() => '1e-16000')
      .join()}]`,
    '54000',
  ],
  ['containment of too many objects', 'SELECT $1::jsonb @> $1::jsonb', objects(10_000), '54000'],
  ['too long an array', 'SELECT array_fill(1, $1)', '{2000000000}', '54000'],
])('%s is refused', async (_, sql, parameter, sqlstate) => {
  expect(await run(sql, parameter)).toEqual({ sqlstate });
});
