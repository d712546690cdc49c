import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { answerOf } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

const run = (sql: string) => answerOf(async () => ({ rows: await engine.run(define(sql, EMPTY_SNAPSHOT)) }));

test.each([
  ["'a' ~ '((a{200}){200}){200}'", '54001'],
  ["'a' ~ repeat('(', 5000)", '54001'],
  ["'a' ~ repeat('a?', 50000)", '54001'],
  ["repeat('a', 5000000) ~ '(a?){250}b'", '54000'],
  ["strpos(repeat('a', 5000000), repeat('a', 50000) || 'b')", '54000'],
  ["regexp_replace(repeat('a', 5000), '', repeat('b', 5000), 'g')", '54000'],
  ["format('%99999999s', 1)", '54000'],
])('%s is refused as too much', async (expression, sqlstate) => {
  expect(await run(`SELECT ${expression}`)).toEqual({ sqlstate });
});

describe.skipIf(!hasProgram('postgres'))('random patterns match as in PostgreSQL', () => {
  let oracle: Oracle;
  beforeAll(async () => void (oracle = await startOracle()));
  afterAll(() => oracle.stop());

  const stringOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  const joined = (part: fc.Arbitrary<string>, maxLength: number, separator = '') =>
    fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));
  const quantifier = fc.constantFrom('', '', '*', '+', '?', '*?', '+?', '??', '{2}', '{0,2}', '{1,2}?');
  const regex = (depth: number): fc.Arbitrary<string> => {
    const simple = fc.constantFrom('a', 'b', '.', '[ab]', '[^a]', '\\w');
    const atom =
      depth === 0
        ? simple
        : fc.oneof(
            simple,
            regex(depth - 1).map((inner) => `(${inner})`),
          );
    return joined(
      joined(
        fc.tuple(atom, quantifier).map((pair) => pair.join('')),
        3,
      ),
      2,
      '|',
    );
  };

  async function agrees(pattern: fc.Arbitrary<string>, select: (literal: string) => string): Promise<void> {
    const texts = joined(
      stringOf('a', 'a', 'b', 'B', '😀').map((text) => `('${text}')`),
      6,
      ', ',
    );
    const property = fc.asyncProperty(pattern, texts, async (source, values) => {
      const sql = `SELECT ${select(`'${source}'`)} FROM (VALUES ${values}) v (t)`;
      expect((await run(sql)).rows).toEqual((await oracle.answer(sql)).rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  }

  test('regular expressions, with their captures', () =>
    agrees(regex(2), (pattern) => `regexp_match(t, ${pattern}), regexp_replace(t, ${pattern}, '<\\1>', 'gi')`));

  test('LIKE', () => agrees(stringOf('a', 'b', '%', '%', '😀'), (pattern) => `t LIKE ${pattern}, t ILIKE ${pattern}`));
});
