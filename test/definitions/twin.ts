import { afterAll, beforeAll } from 'vitest';
import { runStatements } from '../../src/tables/statements.js';
import { type Answer, answerOf, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { startInstance } from '../support/services.js';

/** Dogear does not list NOT NULL as a constraint. */
export const CATALOG_QUERIES = [
  `SELECT table_name, column_name, data_type, is_nullable, column_default IS NULL, is_identity, identity_generation,
    identity_start, identity_increment, identity_minimum, identity_maximum
    FROM information_schema.columns WHERE table_schema = 'public'`,
  `SELECT table_name, constraint_name, constraint_type, is_deferrable, initially_deferred, enforced, nulls_distinct
    FROM information_schema.table_constraints WHERE table_schema = 'public' AND constraint_name !~ 'not_null'`,
  `SELECT constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint
    FROM information_schema.key_column_usage WHERE constraint_schema = 'public'`,
  "SELECT * FROM pg_indexes WHERE schemaname = 'public'",
];

/** For the enclosing suite: Dogear and PostgreSQL side by side. A second catalog answers queries, from the stored log. */
export function useTwin() {
  let instance: Awaited<ReturnType<typeof startInstance>>;
  let engine: Engine;
  let oracle: Oracle;
  const data = scratchFolder();
  beforeAll(async () => {
    [instance, oracle] = await Promise.all([startInstance({ data, segmentRows: 4 }), startOracle()]);
    engine = await Engine.open(data);
  });
  afterAll(async () => {
    await Promise.all([instance.stop(), oracle.stop()]);
    await engine.close();
    removeFolder(data);
  });

  const write = (sql: string) => runStatements(instance.service.writes, sql, []);

  async function answer(sql: string): Promise<Answer> {
    if (!/^(SELECT|TABLE)/.test(sql)) return write(sql).then(() => ({}));
    const definition = define(sql, await instance.service.catalog.latest());
    return { columns: definition.columns, rows: await engine.run(definition) };
  }

  return {
    async reset(): Promise<void> {
      const { tables, views } = await instance.service.catalog.latest();
      const drops = [
        ...[...views.keys()].map((name) => `DROP VIEW IF EXISTS "${name}" CASCADE`),
        ...[...tables.keys()].map((name) => `DROP TABLE "${name}"`),
      ];
      await Promise.all([oracle.load(''), drops.length > 0 && write(drops.join(';'))]);
    },

    /** Dogear's answer, then PostgreSQL's. */
    async answers(sql: string): Promise<Answer[]> {
      const [found, { columns, rows, sqlstate }] = await Promise.all([answerOf(() => answer(sql)), oracle.answer(sql)]);
      // PostgreSQL's names have a type of their own.
      const typed = columns?.map(({ name, type = 'text' }) => ({ name, type }));
      return [found, typed?.length ? { columns: typed, rows } : { sqlstate }].map(unordered);
    },
  };
}
