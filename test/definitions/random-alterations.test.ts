import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasProgram } from '../support/programs.js';
import { CATALOG_QUERIES, useTwin } from './twin.js';

const SEEDS = Number(process.env.ALTERATION_SEEDS ?? 4);
const STEPS = 70;

/** Statements over a few names, so that they often fit the table as it is by then. */
function statements(seed: number): string[] {
  const draws = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: STEPS * 40 });
  const pick = <T>(...choices: T[]): T => choices[(draws.pop() ?? 0) % choices.length];
  const column = () => pick('a', 'b', 'c', 'd', 'e');
  const number = () => pick(0, 1, 2, 3, 5, 8, 13, 21);
  const type = () => pick('int', 'int8', 'numeric(8, 1)', 'float8');
  const keys = () => pick(column, () => pick('a, b', 'd, c', 'b, e'))();
  const name = () => pick('k', 'l', 'm');
  const view = () => pick('v', 'w');
  const cascade = () => pick('', '', ' CASCADE');
  const action = () =>
    pick(
      () => `ADD IF NOT EXISTS ${column()} ${type()} ${pick('', `DEFAULT ${number()}`, 'NOT NULL DEFAULT 4')}`,
      () => `ADD ${column()} ${type()} DEFAULT floor(random()) + ${number()}`,
      () => `DROP IF EXISTS ${column()}${cascade()}`,
      () => `ALTER ${column()} TYPE ${type()}${pick('', ' USING id * 2', ` USING ${column()} + 1`)}`,
      () => `ALTER ${column()} ${pick('SET NOT NULL', 'DROP NOT NULL', 'DROP DEFAULT', `SET DEFAULT ${number()}`)}`,
      () => `ADD CONSTRAINT ${name()} ${pick('UNIQUE', 'PRIMARY KEY')} (${pick('', 'id, ')}${keys()})`,
      () => `ADD CONSTRAINT ${name()} CHECK (${column()} <> ${number()})`,
      () => `DROP CONSTRAINT IF EXISTS ${name()}${cascade()}`,
    )();
  const insert = (step: number) =>
    `INSERT INTO t (id, ${column()}) SELECT n, nullif(n % ${pick(3, 50, 997)}, 1) FROM generate_series(${step}0, ${step}6) n`;
  const statement = (step: number) =>
    pick(
      insert,
      insert,
      () => `ALTER TABLE t ${action()}`,
      () => `ALTER TABLE t ${action()}`,
      () => `ALTER TABLE t ${action()}, ${action()}`,
      () => `ALTER TABLE t RENAME ${column()} TO ${column()}`,
      () => `DELETE FROM t WHERE ${pick(`id % 5 = ${step % 5}`, `${column()} IS NULL`, `${column()} = ${number()}`)}`,
      () => `UPDATE t SET ${column()} = ${pick('id', 'DEFAULT')} WHERE id % 2 = ${step % 2}`,
      () => pick(`CREATE ${pick('', 'UNIQUE')} INDEX ${name()} ON t (${keys()} DESC)`, `CLUSTER t USING ${name()}`),
      () => pick(`CREATE VIEW ${view()} AS SELECT id, ${keys()} FROM t`, `DROP VIEW ${view()}`, `DROP INDEX ${name()}`),
      () => pick(`TABLE ${view()}`, `SELECT * FROM t WHERE ${column()} ${pick('=', '>')} ${number()}`),
      () => 'TABLE t',
    )(step);
  return [
    'CREATE TABLE t (a int, b int8 DEFAULT 2, id int, c numeric, d int)',
    ...Array.from({ length: STEPS }, (_, step) => statement(step + 1)),
    ...['TABLE t', 'TABLE v', 'TABLE w', ...CATALOG_QUERIES],
  ];
}

describe.skipIf(!hasProgram('postgres'))('random alterations between writes and queries', () => {
  const twin = useTwin();

  test.each(Array.from({ length: SEEDS }, (_, seed) => seed))('seed %i', async (seed) => {
    await twin.reset();
    const done: string[] = [];
    for (const sql of statements(seed)) {
      // A statement with two faults may report either.
      const [found, expected] = await twin.answers(sql);
      if (found.sqlstate && expected.sqlstate) continue;
      expect(found, [...done, sql].join(';\n')).toEqual(expected);
      if (!found.rows) done.push(sql);
    }
  });
});
