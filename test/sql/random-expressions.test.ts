import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../src/storage/snapshot.js';
import { answerOf } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { constant, effort, EVERY_TYPE, type Type } from './arbitraries.js';

const NUMBERS: Type[] = ['smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision'];
const TIMES: Type[] = ['date', 'timestamp', 'timestamptz'];
const STRINGS: Type[] = ['text', 'varchar'];

const ofType = (types: Type[]) => fc.oneof(...types.map((type) => constant(type)));
const small = constant('integer', fc.integer({ min: -4, max: 22 }).map(String));
const infix = (operators: string) => operators.split(',').map((operator) => `@a ${operator} @b`);
const calls = (names: string, args: string) => names.split(',').map((name) => `${name}(${args})`);
const COMPARING = [
  ...infix('=,<>,<,<=,>,>=,IS DISTINCT FROM'),
  ...calls('coalesce,nullif', '@a, @b'),
  'CASE WHEN @a < @b THEN @a ELSE @b END',
];
const CASTS = [...EVERY_TYPE, 'numeric(6,2)', 'numeric(20,-1)', 'varchar(3)', 'timestamp(2)'].map(
  (to) => `(@a)::${to}`,
);

/** Forms over the operands `@a` and `@b`, and where those come from. */
const FAMILIES: [string, string[], fc.Arbitrary<string>, fc.Arbitrary<string>][] = [
  ['arithmetic', [...infix('+,-,*,/,%'), 'mod(@a, @b)', '@a * @b + @a'], ofType(NUMBERS), ofType(NUMBERS)],
  ['numeric arithmetic', infix('+,-,*,/,%'), constant('numeric'), constant('numeric')],
  [
    'rounding',
    [...calls('-,abs,round,trunc,floor,ceil', '@a'), ...calls('round,trunc', '@a, @b')],
    ofType(NUMBERS),
    small,
  ],
  ['comparing numbers', COMPARING, ofType(NUMBERS), ofType(NUMBERS)],
  ['comparing times', COMPARING, ofType(TIMES), ofType(TIMES)],
  ['comparing strings', COMPARING, ofType(STRINGS), ofType(STRINGS)],
  ['comparing any types', [...COMPARING, '@a || @b'], ofType(EVERY_TYPE), ofType(EVERY_TYPE)],
  ['casts', CASTS, ofType([...NUMBERS, ...TIMES, 'boolean']), small],
  ['floats as text', ['@a', '(@a)::numeric', '(@a)::real'], ofType(['real', 'double precision']), small],
  [
    'strings',
    [...infix('LIKE,NOT ILIKE,||'), ...calls('btrim,ltrim,rtrim', '@a, @b')],
    ofType(STRINGS),
    ofType(STRINGS),
  ],
  [
    'substrings',
    ['substr(@a, @b)', 'substr(@a, @b, 3)', 'substr(@a, 2, @b)', 'length(upper(@a))'],
    ofType(STRINGS),
    small,
  ],
  ['days', ['@a + @b', '@b + @a', '@a - @b'], constant('date'), ofType(['smallint', 'integer', 'bigint'])],
];

describe.skipIf(!hasProgram('postgres'))('an expression on random values, folded and in a kernel', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each(FAMILIES)('%s', async (_, forms, first, second) => {
    const property = fc.asyncProperty(fc.constantFrom(...forms), first, second, async (form, a, b) => {
      const inKernel = `SELECT ${form.replaceAll('@', '')} AS x FROM (VALUES (${a}, ${b})) v (a, b)`;
      const folded = `SELECT ${form.replaceAll('@a', a).replaceAll('@b', b)} AS x`;
      const expected = await oracle.answer(folded);
      for (const sql of [folded, inKernel]) {
        const answer = await answerOf(async () => {
          const definition = define(sql, EMPTY_SNAPSHOT);
          return { columns: definition.columns, rows: await engine.run(definition) };
        });
        expect(answer, sql).toEqual(expected);
      }
    });
    await fc.assert(property, effort(250));
  });

  test.each(['real', 'double precision'])('a %s prints alike at each power of two and of ten', async (type) => {
    // The gap to the next float is uneven at a power of two, and round decimals can lie half-way between floats.
    const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
    const [twos, tens] = type === 'real' ? [range(-149, 127), range(-44, 37)] : [range(-1074, 1023), range(-30, 60)];
    const texts = [
      ...twos.map((power) => 2 ** power),
      ...tens.flatMap((power) => range(1, 9).map((n) => `${n}e${power}`)),
    ];
    const sql = `VALUES ${texts.map((text) => `('${text}'::${type})`).join(', ')}`;
    expect(await engine.run(define(sql, EMPTY_SNAPSHOT))).toEqual((await oracle.answer(sql)).rows);
  });
});
