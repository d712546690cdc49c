import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { nodesOf } from '../../src/plan/physical.js';
import { effort, oneOf, sql } from '../sql/arbitraries.js';
import { unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { checkEveryMode, loadTables } from '../support/modes.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

// `r` and `s` are partitioned on `a` and `b`, `c` follows `r`, `g` follows `c`, and `d` is plain. PostgreSQL has all plain.

/** The types of `a` in the two tables, ascending values, and other constants to compare with. */
const DOMAINS = [
  { types: ['integer', 'bigint'], values: [-1, 0, 2, 3, 5, 8], others: ['1', '2.5', '3.0', '9999999999'] },
  { types: ['numeric', 'smallint'], values: [0, 1, 2, 4, 5, 7], others: ['1.00', '3', '4::bigint'] },
  { types: ['text', 'varchar'], values: ['', 'A', 'a', 'ab', 'é', '😀'], others: ["'aa'", "'ｚ'"] },
  {
    types: ['char(2)', 'char(3)'],
    values: ['', 'a', 'ab', 'b', 'c', 'd'],
    others: ["'a '", "'a '::text", "'b'::text"],
  },
  { types: ['float8', 'real'], values: ['-inf', '-0', 0.1, 1, 'inf', 'nan'], others: ['0', '0.1::real', '1'] },
  {
    types: ['interval', 'interval'],
    values: ['0', '9 hours', '1 day', '9 days', '10 days', '1 mon'],
    others: ["'24 hours'"],
  },
  {
    types: ['date', 'timestamp'],
    values: ['-infinity', '2024-01-01', '2024-01-02', '2024-02-01', '2024-03-01', 'infinity'],
    others: ["timestamp '2024-01-01 12:00'", "timestamptz '2024-02-01'"],
  },
];

type Domain = (typeof DOMAINS)[number];

interface Level {
  readonly by: string;
  readonly bounds: readonly string[];
}

const quote = (value) => (value === null ? 'NULL' : `'${value}'`);
const small = fc.nat(3);
const B_VALUES = [0, 1, 2, 3];

/** Every level takes every key: what its partitions leave out goes to a default. */
function level({ values }: Domain): fc.Arbitrary<Level> {
  const ranges = (by: string, ends: string[]) =>
    fc.tuple(fc.subarray(ends, { minLength: 2 }), fc.nat(5)).map(([cuts, gap]) => {
      const bounds = cuts.slice(1).map((to, at) => `FOR VALUES FROM (${cuts[at]}) TO (${to})`);
      return { by: `RANGE (${by})`, bounds: [...bounds.filter((_, at) => at !== gap), 'DEFAULT'] };
    });
  const pairs = values.slice(1, 4).flatMap((a) => ['MINVALUE', 1, 3, 'MAXVALUE'].map((b) => `${quote(a)}, ${b}`));
  const single = (column: string, all: readonly unknown[]) => [
    ranges(column, ['MINVALUE', ...all.map(quote), 'MAXVALUE']),
    fc.shuffledSubarray([...all, null].map(quote), { minLength: 1 }).map((listed) => {
      const lists = [listed.slice(0, 2), ...listed.slice(2).map((one) => [one])];
      return { by: `LIST (${column})`, bounds: [...lists.map((list) => `FOR VALUES IN (${list.join()})`), 'DEFAULT'] };
    }),
  ];
  const hash = (modulus, remainder) => `FOR VALUES WITH (MODULUS ${modulus}, REMAINDER ${remainder})`;
  return fc.oneof(
    ...single('a', values),
    ...single('b', B_VALUES),
    ranges('a, b', ['MINVALUE, MINVALUE', ...pairs, 'MAXVALUE, MAXVALUE']),
    fc.record({
      by: sql`HASH (${oneOf('a', 'a', 'b', 'a, b', 'id')})`,
      bounds: oneOf([hash(3, 0), hash(3, 1), hash(3, 2)], [hash(2, 0), hash(4, 1), hash(4, 3)]),
    }),
  );
}

/** The partitions of the first level take the levels of `below` in turn. */
function layout(domain: Domain) {
  const below = fc.oneof(
    fc.constant([null]),
    level(domain).map((one) => [one]),
    fc.tuple(level(domain), fc.option(level(domain))),
  );
  return fc.record({ first: level(domain), below });
}

function partitionsOf(name: string, { bounds }: Level, below: readonly (Level | null)[] = [null]): string {
  const statements = bounds.map((bound, at) => {
    const own = below[at % below.length];
    const create = `CREATE TABLE ${name}_${at} PARTITION OF ${name} ${bound}`;
    return own ? `${create} PARTITION BY ${own.by}; ${partitionsOf(`${name}_${at}`, own)}` : `${create};`;
  });
  return statements.join('');
}

function tables(domain: Domain) {
  const key = sql`${oneOf(...domain.values.map(quote), 'NULL')}, ${fc.option(small).map(quote)}`;
  const rows = fc.array(key, { minLength: 6, maxLength: 14 });
  const parents = fc.array(fc.nat(5), { minLength: 6, maxLength: 10 });
  const layouts = fc.tuple(layout(domain), layout(domain), fc.nat(4));
  return fc.tuple(layouts, rows, rows, parents, fc.boolean()).map(([[one, other, likeness], r, s, c, sameType]) => {
    const insert = (name, items) => `INSERT INTO ${name} VALUES ${items.map((item, id) => `(${id}, ${item})`).join()};`;
    const columns = (type) => `(id integer PRIMARY KEY, a ${type}, b integer)`;
    const second = [other, { ...other, first: one.first }, { ...other, below: one.below }, one, one][likeness];
    const setUp = (isPlain: boolean) => {
      const keyed = (name, type, { first, below }) =>
        `CREATE TABLE ${name} ${columns(type)} ${isPlain ? ';' : `PARTITION BY ${first.by}; ${partitionsOf(name, first, below)}`}`;
      const follower = (name, parent) =>
        `CREATE TABLE ${name} (id integer PRIMARY KEY, up bigint NOT NULL REFERENCES ${parent})
         ${isPlain ? '' : "WITH (partition_by = 'reference')"}; ${insert(name, c)}`;
      return `${keyed('r', domain.types[0], one)} ${keyed('s', domain.types[sameType ? 0 : 1], second)}
        ${insert('r', r)} ${insert('s', s)} ${follower('c', 'r')} ${follower('g', 'c')}
        CREATE TABLE d ${columns(domain.types[0])}; ${insert('d', s.slice(0, 4))}
        DELETE FROM s WHERE id = 2;`;
    };
    return { partitioned: setUp(false), plain: setUp(true) };
  });
}

function predicate({ values, others }: Domain, alias: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const tests = (column, constant) => [
    sql`${column} ${oneOf('=', '=', '<', '<=', '>', '>=', '<>')} ${constant}`,
    sql`${column} IN (${oneOf(2, 3, 9).chain((length) => fc.array(constant, { minLength: length, maxLength: length }))})`,
    sql`${column} BETWEEN ${constant} AND ${constant}`,
    sql`${column} IS ${oneOf('', 'NOT')} NULL`,
  ];
  const constant = oneOf(...values.map(quote), ...others);
  const simple = fc.oneof(...tests(sql`${alias}.a`, constant), ...tests(sql`${alias}.b`, small));
  const both = sql`${simple} AND ${simple}`;
  return fc.oneof(simple, both, sql`(${both} OR ${both})`, sql`(${simple} OR ${simple})`, sql`NOT (${simple})`);
}

function query(domain: Domain): fc.Arbitrary<string> {
  const where = (...aliases) => fc.oneof(fc.constant('true'), predicate(domain, oneOf(...aliases)));
  const join = oneOf('JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN');
  const equal = (x, y) =>
    oneOf('a', 'b', 'a b', 'a b', 'id', 'id a').map((columns) =>
      columns.replace(/\w+/g, `${x}.$&=${y}.$&`).replaceAll(' ', ' AND '),
    );
  const from = fc.oneof(
    sql`r ${join} ${oneOf('s', 's', 'r s', 'r_0 s')} ON ${equal('r', 's')}`,
    sql`r ${oneOf('JOIN', 'LEFT JOIN')} s ON ${equal('r', 's')} AND ${where('r', 's')}`,
    sql`r ${oneOf('JOIN', 'LEFT JOIN')} s ON r.a IS NOT DISTINCT FROM s.a AND r.b IS NOT DISTINCT FROM s.b`,
    sql`r ${join} d s ON ${equal('r', 's')}`,
    sql`r ${join} s ON ${equal('r', 's')} ${join} ${oneOf('d', 'r')} t ON ${equal('s', 't')}`,
    sql`g ${join} c ON g.up = c.id ${join} r ON c.up = r.id ${join} s ON ${equal('r', 's')}`,
    sql`r ${join} (SELECT up AS id, count(*) AS b, NULL::${domain.types[0]} AS a FROM c GROUP BY 1) s ON r.id = s.id`,
    sql`r ${join} (SELECT a, b, max(id) AS id FROM s GROUP BY a, b) s ON ${equal('r', 's')}`,
  );
  // What is returned of `a` must not tell apart values that are equal.
  const keys = oneOf('r.a', 'r.b', 'r.a, r.b', 's.a, s.b', 'r.a, s.b', 'r.id', 's.id');
  return fc.oneof(
    sql`SELECT id FROM ${oneOf('r', 's', 'r_0')} t WHERE ${predicate(domain, fc.constant('t'))}`,
    sql`SELECT count(*), sum(r.id) FROM r WHERE ${where('r')} GROUP BY ${oneOf('a', 'b', 'a, b', 'ROLLUP (a, b)')}`,
    sql`SELECT r.id, s.id FROM ${from} WHERE ${where('r', 's')}`,
    sql`SELECT count(*), sum(r.id), count(${oneOf('', 'DISTINCT')} s.id) FROM ${from} WHERE ${where('r', 's')} GROUP BY ${keys}`,
    sql`SELECT count(*) FROM (SELECT DISTINCT ${keys} FROM ${from}) u`,
    sql`SELECT c.id, g.id FROM c ${join} r ON c.up = r.id ${join} g ON g.up = c.id WHERE ${where('r')}`,
    sql`SELECT c.id FROM c WHERE ${oneOf('', 'NOT')} EXISTS (SELECT FROM r WHERE r.id = c.up AND ${where('r')})`,
    sql`SELECT id, ${oneOf('', 'NOT')} EXISTS (SELECT FROM s WHERE ${equal('r', 's')} AND ${where('s')}),
        b IN (SELECT b FROM s WHERE s.a = r.a) FROM r WHERE ${where('r')}`,
  );
}

describe.skipIf(!hasProgram('postgres'))('random queries on partitioned tables', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  test('give the rows that PostgreSQL finds in plain ones', { timeout: 600_000 }, async () => {
    const cases = oneOf(...DOMAINS).chain((domain) =>
      fc.tuple(tables(domain), fc.array(query(domain), { minLength: 25, maxLength: 25 })),
    );
    let divided = 0;
    const property = fc.asyncProperty(cases, async ([{ partitioned, plain }, queries]) => {
      await oracle.load(plain);
      const loaded = await loadTables(engine, partitioned);
      let hasTriedModes = false;
      for (const text of queries) {
        // The rows of a partition are those that the engine put there.
        const ids = await engine.run(define('SELECT id FROM r_0', loaded.usual));
        const expected = await oracle.answer(
          `WITH r_0 AS (SELECT * FROM r WHERE id IN (${[-1, ...ids].join()})) ${text}`,
        );
        // PostgreSQL cannot run every full join.
        if (expected.sqlstate === '0A000') continue;
        expect(expected.sqlstate, text).toBeUndefined();
        const definition = define(text, loaded.tiny);
        expect(unordered({ rows: await engine.run(definition) }).rows, text).toEqual(unordered(expected).rows);
        if (hasTriedModes || !nodesOf(definition.plan.root).some(({ kind }) => kind === 'Partitionwise')) continue;
        await checkEveryMode(engine, loaded, { sql: text, expected }).catch((cause) => {
          throw new Error(text, { cause });
        });
        hasTriedModes = true;
        divided++;
      }
    });
    await fc.assert(property, { ...effort(5), endOnFailure: true });
    expect(divided).toBeGreaterThan(2);
  });
});
