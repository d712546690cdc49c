import fc from 'fast-check';
import type { WriteEnvironment } from '../../src/tables/environment.js';
import { runStatements } from '../../src/tables/statements.js';
import { oneOf, sql } from '../sql/arbitraries.js';
import { type Answer, answerOf, unordered } from '../support/answers.js';
import { define, type Engine } from '../support/engine.js';

/** The last statement's count and returned rows, as the oracle gives them. Values must be integers, numerics or text. */
export function change(writer: WriteEnvironment, text: string): Promise<Answer & { count?: number }> {
  return answerOf(async () => {
    const { results } = await runStatements(writer, text, [], { shape: 'arrays' });
    const { row_count: count, returned } = results[results.length - 1];
    if (returned === undefined) return { count };
    const { columns, data } = JSON.parse(returned);
    return {
      count,
      columns,
      rows: data.map((row: unknown[]) => row.map((value) => (value === null ? null : `${value as string}`))),
    };
  });
}

export async function contents(engine: Engine, query: string): Promise<Answer> {
  const definition = define(query, await engine.writer().runtime.catalog.latest());
  return unordered({ columns: definition.columns, rows: await engine.run(definition) });
}

export function tables(storage = ''): string {
  return `CREATE TABLE t (id integer PRIMARY KEY, u numeric UNIQUE, n integer NOT NULL DEFAULT 7, s text) ${storage};
    CREATE TABLE o (k integer, v integer);
    INSERT INTO t SELECT g, nullif(g % 12, 0) + g / 12 * 20, g % 4, CASE WHEN g % 3 > 0 THEN 's' || g % 3 END
      FROM generate_series(1, 14) g ORDER BY g;
    INSERT INTO o SELECT g / 2 * 3, g / 2 FROM generate_series(1, 12) g ORDER BY g;`;
}

const upTo = (max: number) => fc.integer({ min: 0, max }).map(String);
const id = upTo(24);
const unique = fc.oneof(oneOf('NULL'), id, sql`${id}.00`, sql`1${id}.5`);
const text = oneOf('NULL', 'DEFAULT', "'s1'", "'z'");
const rows = fc
  .array(sql`(${id}, ${unique}, ${fc.oneof(upTo(3), oneOf('DEFAULT'))}, ${text})`, { minLength: 1, maxLength: 4 })
  .map((all) => all.join(', '));

const where = fc.oneof(
  sql`t.id = ${id}`,
  sql`t.id = ${id}`,
  sql`t.id IN (${id}, ${id}, ${id})`,
  sql`t.id ${oneOf('<', '>')} ${id} AND t.n <> ${upTo(3)}`,
  sql`t.n = ${upTo(4)}`,
  sql`t.id % 5 = ${upTo(4)}`,
  sql`t.u = ${id} OR t.s IS NULL AND t.id > ${id}`,
  sql`t.id IN (SELECT k FROM o WHERE v < ${upTo(4)})`,
  sql`t.id > ${id} AND NOT EXISTS (SELECT FROM t x WHERE x.id = t.id + 1)`,
  sql`t.id = (SELECT ${oneOf('min', 'max')}(id) FROM t WHERE n = ${upTo(3)})`,
  sql`t.id = ${id} AND (SELECT count(*) FROM t WHERE s IS NULL) % 2 = 0`,
);
const set = oneOf(
  'n = t.n + 1',
  's = NULL',
  "(n, s) = (DEFAULT, t.s || 'x')",
  '(n, s) = (SELECT count(*), max(v)::text FROM o WHERE k < t.id)',
  'u = NULL',
);
const source = fc.oneof(
  sql`VALUES ${rows}`,
  sql`SELECT k + ${id}, NULL, v FROM o WHERE v < ${upTo(6)} ORDER BY k`,
  sql`SELECT id + ${id}, u + 20, n FROM t WHERE ${where} ORDER BY id DESC`,
);
const onConflict = fc.oneof(
  oneOf('', 'ON CONFLICT DO NOTHING'),
  sql`ON CONFLICT ${oneOf('(id)', '(u)', 'ON CONSTRAINT t_pkey')} DO NOTHING`,
  sql`ON CONFLICT ${oneOf('(id)', '(u)')} DO UPDATE SET n = t.n + excluded.n ${oneOf('', 'WHERE t.n < excluded.n')}`,
);
const returning = oneOf('', 'RETURNING t.*', 'RETURNING id, (SELECT count(*) FROM o WHERE k > t.n)');

/** None depends on the order in which it meets rows. */
export const statement = fc.oneof(
  { weight: 8, arbitrary: sql`INSERT INTO t ${source} ${onConflict} ${returning}` },
  { weight: 6, arbitrary: sql`UPDATE t SET ${set} WHERE ${where} ${returning}` },
  { weight: 3, arbitrary: sql`DELETE FROM t WHERE ${where} ${returning}` },
  { weight: 2, arbitrary: sql`UPDATE t SET ${oneOf('id', 'u')} = ${id} WHERE ${where}` },
  { weight: 2, arbitrary: sql`UPDATE t SET n = t.n + v FROM o WHERE k = t.id AND v > ${upTo(5)} ${returning}` },
  { weight: 1, arbitrary: sql`DELETE FROM o USING t WHERE v = t.n AND ${where} RETURNING o.*` },
  { weight: 1, arbitrary: sql`INSERT INTO o SELECT id * 3, id FROM t WHERE ${where}` },
  { weight: 1, arbitrary: fc.oneof(sql`UPDATE t SET n = NULL WHERE ${where}`, oneOf('TRUNCATE o', 'TRUNCATE t')) },
);
