import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Answer, answerOf, unordered } from '../support/answers.js';
import { define, Engine } from '../support/engine.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { hasProgram } from '../support/programs.js';

const SETUP = `CREATE TABLE t (a int NOT NULL, b varchar(3)); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, NULL);
  CREATE VIEW v AS SELECT * FROM t WHERE a > 1;`;
const NAMES = "SELECT table_name::text, table_type FROM information_schema.tables WHERE table_schema = 'public'";
const WIDER = 'CREATE OR REPLACE VIEW v AS SELECT *, -a AS c FROM t';

describe.skipIf(!hasProgram('postgres'))('views and catalogs behave as in PostgreSQL', () => {
  let engine: Engine;
  let oracle: Oracle;
  beforeAll(async () => void ([engine, oracle] = await Promise.all([Engine.open(), startOracle()])));
  afterAll(() => Promise.all([engine.close(), oracle.stop()]));

  async function answers(statements: string, query: string): Promise<Answer[]> {
    const expected = await oracle.load(SETUP + statements).then(
      () => oracle.answer(query),
      (error) => ({ sqlstate: error.code }),
    );
    const answer = await answerOf(async () => {
      const definition = define(query, await engine.load(SETUP + statements));
      return { columns: definition.columns, rows: await engine.run(definition) };
    });
    return [answer, expected].map(unordered);
  }

  test.each([
    ['', 'SELECT public.v.*, x.b FROM v JOIN public.v x USING (a)'],
    ['', 'WITH t AS (SELECT 9 AS a, 9 AS b) SELECT * FROM v, t'],
    ['', 'WITH v AS (SELECT 9) SELECT * FROM v, public.v p'],
    ['', 'SELECT (SELECT max(a) FROM v WHERE v.a < t.a) FROM t'],
    ["/* é */ CREATE VIEW w (n) AS SELECT count(*), 'é', NULL AS z FROM v; CREATE VIEW e AS SELECT", 'TABLE w'],
    ['CREATE VIEW w AS SELECT to_json(v) FROM t LEFT JOIN v USING (a)', 'TABLE w'],
    ['CREATE VIEW w AS SELECT now() AS at', 'SELECT at = now() FROM w'],
    ['CREATE RECURSIVE VIEW w (n) AS SELECT 1 UNION ALL SELECT n + 1 FROM w WHERE n < 4', 'SELECT * FROM w, w x'],
    ['CREATE VIEW w AS WITH t AS (SELECT 1) TABLE t; DROP TABLE t CASCADE', 'TABLE w'],
    [`CREATE VIEW w AS TABLE v; ${WIDER}`, 'SELECT * FROM w, v'],
    [`CREATE VIEW w AS SELECT c, a FROM v NATURAL JOIN (SELECT 7 AS c) s; ${WIDER}`, 'TABLE w'],
    ['CREATE VIEW w AS TABLE v; DROP TABLE t CASCADE', NAMES],
    ['CREATE VIEW w AS TABLE v; DROP VIEW v, w; DROP VIEW IF EXISTS v, other.v; DROP TABLE t', NAMES],
    ['CREATE VIEW w AS TABLE t; CREATE OR REPLACE VIEW w AS TABLE v; DROP VIEW v CASCADE', NAMES],
    ["CREATE OR REPLACE VIEW v AS SELECT 1 a, 'z'::varchar(3) b; DROP TABLE t", 'TABLE v'],
    ['CREATE TABLE IF NOT EXISTS v (a int); CREATE TABLE IF NOT EXISTS t AS SELECT 1', NAMES],
    ['CREATE TABLE u (n) AS SELECT *, 1.5 AS c FROM v; INSERT INTO u VALUES (NULL)', 'TABLE u'],
    ['CREATE TABLE u AS SELECT a / 0 AS q FROM t WITH NO DATA', 'TABLE u'],
    ['INSERT INTO t SELECT a + 10, b FROM v WHERE a IN (SELECT max(a) FROM t)', 'TABLE v'],
    ['WITH RECURSIVE r (n) AS (SELECT 7 UNION SELECT n % 9 + 1 FROM r) INSERT INTO t SELECT n FROM r', 'TABLE t'],
    ["INSERT INTO t WITH c AS (SELECT sum(a) s FROM t) SELECT x.s + y.s, 'c' FROM c x, c y", 'TABLE t'],
    ["INSERT INTO t VALUES ((SELECT max(a) FROM v) + 1, 'n'), (9, (SELECT min(b) FROM t))", 'TABLE t'],
  ])('%s; %s', async (statements, query) => {
    const [answer, expected] = await answers(statements, query);
    expect(expected.sqlstate).toBeUndefined();
    expect(answer).toEqual(expected);
  });

  test.each([
    ['CREATE VIEW t AS SELECT 1', '42P07'],
    ['CREATE VIEW v AS SELECT 1', '42P07'],
    ['CREATE TABLE v (a int)', '42P07'],
    ['CREATE TABLE v AS SELECT 1', '42P07'],
    ['CREATE OR REPLACE VIEW t AS SELECT 1', '42809'],
    ['CREATE OR REPLACE VIEW v AS SELECT a FROM t', '42P16'],
    ['CREATE OR REPLACE VIEW v (a, c) AS TABLE t', '42P16'],
    ['CREATE OR REPLACE VIEW v AS SELECT a, b::varchar(4) FROM t', '42P16'],
    ['CREATE VIEW w AS TABLE v; CREATE OR REPLACE VIEW v AS TABLE w', '42P17'],
    ['CREATE VIEW w AS SELECT a, a FROM t', '42701'],
    ['CREATE TABLE u AS SELECT a, a FROM t', '42701'],
    ['CREATE VIEW w (a, b) AS SELECT 1', '42601'],
    ['CREATE VIEW w AS SELECT $1', '42P02'],
    ['CREATE VIEW w AS TABLE w', '42P01'],
    ['CREATE VIEW other.w AS SELECT 1', '3F000'],
    ['CREATE VIEW elsewhere.public.w AS SELECT 1', '0A000'],
    ['DROP TABLE t', '2BP01'],
    ['CREATE VIEW w AS SELECT (SELECT 1 FROM v LIMIT 0); DROP VIEW v', '2BP01'],
    ['DROP TABLE IF EXISTS v', '42809'],
    ['DROP VIEW t', '42809'],
    ['DROP VIEW w', '42P01'],
  ])('%s', async (statements, sqlstate) => {
    expect(await answers(statements, 'TABLE v')).toEqual([{ sqlstate }, { sqlstate }]);
  });

  test.each([
    ['tables', 'table_catalog'],
    ['columns', 'table_catalog udt_catalog'],
    ['views', 'table_catalog view_definition'],
    ['schemata', 'catalog_name schema_owner'],
  ])('information_schema.%s', async (catalog, ownColumns) => {
    const types = `bool; int2; int4 NOT NULL; int8; real; float8; numeric; numeric(9, 2); numeric(4); text; varchar;
      varchar(7); char(2); bpchar; date; time; time(2); timestamp; timestamptz(0); interval; interval(3); interval year;
      interval day to second(2); uuid; bytea; json; jsonb; int[]; varchar(3)[]; numeric(4, 1)[]`.split(';');
    const statements = `DROP VIEW v; CREATE TABLE u (${types.map((type, at) => `c${at} ${type}`).join()});
      CREATE VIEW w AS SELECT *, c7 + 1 AS more, c9::char(4) AS less FROM u LIMIT 1`;
    const schema = catalog === 'schemata' ? 'schema_name' : 'table_schema';
    const query = `SELECT * FROM information_schema.${catalog} WHERE ${schema} = current_schema`;
    // PostgreSQL's names have a type of their own, and some values depend on the installation.
    const [answer, expected] = (await answers(statements, query)).map(({ columns = [], rows }) => ({
      columns: columns.map(({ name, type = 'text' }) => [name, type]),
      rows: rows?.map((row) => row.filter((_, at) => !ownColumns.split(' ').includes(columns[at].name))),
    }));
    expect(expected.rows?.length).toBeGreaterThan(0);
    expect(answer).toEqual(expected);
  });
});
