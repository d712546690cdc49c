import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { unordered } from '../support/answers.js';
import { Engine } from '../support/engine.js';
import { checkEveryMode, loadTables } from '../support/modes.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';
import { constant, effort, sql, VALUES } from './arbitraries.js';

// No query here can fail, since which row fails first depends on the plan. Nor can its rows depend on the plan: floats
// are quarters, which add exactly, and equal numerics have equal scales.

const oneOf = (...values: string[]) => fc.constantFrom(...values);
const upTo = (max: number) => fc.integer({ min: 0, max });
const list = (item: fc.Arbitrary<string>, maxLength: number, minLength = 1) =>
  fc.array(item, { minLength, maxLength, size: 'max' }).map((items) => items.join(', '));

const CONSTANTS = {
  k: constant('integer', upTo(4).map(String)),
  b: constant('bigint', fc.oneof(upTo(4).map(String), VALUES.bigint)),
  n: constant('numeric', oneOf('1', '2', '-0.5', '2.25', '1e-20', '90071992547409.93', '1e25', 'NaN')),
  f: constant(
    'double precision',
    fc.oneof(
      upTo(12).map((n) => String(n / 4)),
      oneOf('NaN', '-Infinity'),
    ),
  ),
  t: constant('text', fc.oneof(oneOf('', 'a', 'abcd', 'abcde'), VALUES.text)),
  z: constant('timestamp', fc.oneof(oneOf('2020-01-01'), VALUES.timestamp)),
};
type Name = keyof typeof CONSTANTS;
const NAMES = Object.keys(CONSTANTS) as Name[];
const name = oneOf(...NAMES);

function table(title: string) {
  const row = fc.tuple(...Object.values(CONSTANTS)).map((values) => `(${values.join(', ')})`);
  const create = `CREATE TABLE ${title} (k integer, b bigint, n numeric, f float8, t text, z timestamp);`;
  return list(row, 16, 0).map((rows) => (rows ? `${create} INSERT INTO ${title} VALUES ${rows};` : create));
}

function predicate(aliases: string[]) {
  const alias = oneOf(...aliases);
  const comparison = oneOf('=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM');
  const simple = fc.oneof(
    ...NAMES.map((one) => sql`${alias}.${one} ${comparison} ${fc.oneof(CONSTANTS[one], sql`${alias}.${one}`)}`),
    sql`${alias}.${name} IS ${oneOf('', 'NOT')} NULL`,
    sql`${alias}.k ${oneOf('', 'NOT')} IN (${list(CONSTANTS.k, 11)})`,
    sql`${alias}.t LIKE ${oneOf("'a%'", "'%_b%'", "'__'")}`,
    sql`coalesce(${alias}.k, 2) + ${alias}.n ${comparison} ${alias}.b`,
  );
  return fc.oneof(simple, sql`${simple} AND ${simple}`, sql`(${simple} OR NOT ${simple})`);
}

const direction = oneOf('', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST');
const limit = fc.oneof(sql`LIMIT ${upTo(12)}`, sql`LIMIT ${upTo(12)} OFFSET ${upTo(6)}`, sql`OFFSET ${upTo(6)}`);
const tableName = oneOf('r', 's');

/** Something with the columns of a table. */
const source = fc.oneof(
  { arbitrary: tableName, weight: 5 },
  sql`(SELECT * FROM ${tableName} w WHERE ${predicate(['w'])})`,
  sql`(SELECT * FROM ${tableName} ORDER BY ${name}${direction}, 1, 2, 3, 4, 5, 6 ${limit})`,
  sql`(SELECT DISTINCT k % 2 AS k, 1::bigint AS b, n, f, 'a' AS t, z FROM ${tableName})`,
  sql`(SELECT k, count(*) AS b, max(n) AS n, sum(f) AS f, min(t) AS t, max(z) AS z FROM ${tableName} GROUP BY k)`,
);

function join(earlier: string[], alias: string) {
  const left = oneOf(...earlier);
  const number = oneOf('k', 'k', 'b', 'n');
  const key = fc.oneof(
    sql`${left}.${number} = ${alias}.${number}`,
    ...NAMES.map((one) => sql`${alias}.${one} = ${left}.${one}`),
  );
  const other = predicate([...earlier, alias]);
  // PostgreSQL's full join needs an equality.
  return fc.oneof(
    {
      arbitrary: sql`${oneOf('', 'LEFT', 'RIGHT', 'FULL')} JOIN ${source} ${alias} ON ${fc.oneof(key, sql`${key} AND ${other}`)}`,
      weight: 4,
    },
    sql`${oneOf('', 'LEFT', 'RIGHT')} JOIN ${source} ${alias} ON ${other}`,
  );
}

function query(aliases: string[]) {
  const alias = oneOf(...aliases);
  const joins = fc.tuple(...aliases.slice(1).map((one, at) => join(aliases.slice(0, at + 1), one)));
  const where = fc.oneof(fc.constant(''), sql`WHERE ${predicate(aliases)}`);
  const from = sql`FROM ${source} x ${joins.map((parts) => parts.join(' '))} ${where}`;
  const column = sql`${alias}.${name}`;
  const exact = sql`${alias}.${oneOf('k', 'b', 'n')}`;
  const value = fc.oneof(
    { arbitrary: column, weight: 4 },
    sql`round(${exact}::numeric ${oneOf('+', '-', '*')} ${exact}, 3)`,
    sql`CASE WHEN ${predicate(aliases)} THEN ${alias}.t ELSE ${alias}.t || ${exact} END`,
    sql`coalesce(${exact}, ${exact})`,
    sql`(${predicate(aliases)})`,
  );
  const aggregate = fc.oneof(
    sql`${oneOf('count', 'min', 'max')}(${column})`,
    sql`${oneOf('sum', 'avg')}(${exact})::text`,
    sql`sum(${alias}.f)`,
    sql`count(*) FILTER (WHERE ${predicate(aliases)})`,
  );
  const select = fc.oneof(
    sql`SELECT ${oneOf('', '', 'DISTINCT')} ${value}, ${value}, ${value} ${from}`,
    sql`SELECT ${value}, ${aggregate}, count(DISTINCT ${column}) ${from} GROUP BY 1`,
    sql`SELECT ${value}, ${value}, ${aggregate} ${from} GROUP BY 1, 2 ${oneOf('', 'HAVING count(*) > 1')}`,
    sql`SELECT ${aggregate}, ${aggregate}, ${aggregate} ${from}`,
  );
  const order = sql`ORDER BY 2${direction}, 1${direction}, 3${direction} ${fc.oneof(fc.constant(''), limit)}`;
  return fc.record({ select, order: fc.oneof(fc.constant(''), order) });
}

describe.skipIf(!hasProgram('postgres'))('random queries on random tables', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test.each([[['x']], [['x', 'y']], [['x', 'y', 'u']]])('over %j', { timeout: 600_000 }, async (aliases) => {
    const property = fc.asyncProperty(
      sql`${table('r')} ${table('s')}`,
      query(aliases),
      async (setup, { select, order }) => {
        const text = `${select} ${order}`;
        await oracle.load(setup);
        const expected = await oracle.answer(text);
        // PostgreSQL can simplify a full join's equality away, and then cannot run it.
        fc.pre(expected.sqlstate !== '0A000');
        expect(expected.sqlstate).toBeUndefined();
        const canonical = order ? (answer: typeof expected) => answer : unordered;
        await checkEveryMode(engine, await loadTables(engine, setup), { sql: text, expected, canonical });
      },
    );
    await fc.assert(property, { ...effort(18), endOnFailure: true });
  });
});
