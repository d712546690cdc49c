import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { DiskBlobStore } from '../../persistence/disk/disk-blob-store.js';
import { Catalog } from '../../src/storage/catalog.js';
import { Committer } from '../../src/tables/committer.js';
import { load } from '../../src/tables/load.js';
import { runStatements } from '../../src/tables/statements.js';
import { range, rowsOf } from '../support/client.js';
import { useInstances } from '../support/services.js';

describe('a view', () => {
  const dogear = useInstances('LMDB');
  const write = async (sql) => (await dogear.write(sql).expect(200)).body;
  const failure = async (request) => (await request.expect(400)).body;

  test('is listed, and pages at its snapshot though it is dropped', async () => {
    const { snapshot } = await write('CREATE VIEW few (n) AS /* as */ SELECT id::numeric(4, 1) FROM nums WHERE id < 5');
    const described = { name: 'few', kind: 'view', columns: [{ name: 'n', type: 'numeric(4,1)' }], row_count: null };
    expect((await dogear.get('/v1/tables')).body.data).toMatchObject([described, { name: 'nums', kind: 'table' }]);
    expect((await dogear.get('/v1/tables/few')).body).toMatchObject(described);
    expect(await dogear.rows('SELECT view_definition FROM dogear.information_schema.views')).toEqual([
      ['/* as */ SELECT id::numeric(4, 1) FROM nums WHERE id < 5'],
    ]);
    const first = await dogear.get('/v1/tables/few/rows?limit=2').expect(200);
    await write('DROP VIEW few');
    expect(rowsOf(await dogear.follow(first))).toEqual(range(0, 5).map((n) => ({ n: `${n}.0` })));
    await dogear.get('/v1/tables/few/rows').expect(404);
    expect(await dogear.rows('TABLE few', { snapshot })).toHaveLength(5);
  });

  test('takes no rows and no parameters, and is not made by a query', async () => {
    await write('CREATE VIEW closed AS TABLE nums');
    expect((await failure(dogear.load('closed', 'id,k\n1,1\n'))).sqlstate).toBe('42809');
    expect((await failure(dogear.write('INSERT INTO closed VALUES (1, 1)'))).sqlstate).toBe('0A000');
    expect((await failure(dogear.write('CREATE VIEW p AS SELECT $1', ['a']))).sqlstate).toBe('42P02');
    expect((await failure(dogear.query('CREATE VIEW p AS SELECT 1'))).sqlstate).toBe('25006');
  });

  test('sees the whole row of a view as it is now', async () => {
    await write(`CREATE VIEW narrow AS SELECT 1 a; CREATE VIEW whole AS SELECT to_json(narrow) FROM narrow;
      CREATE OR REPLACE VIEW narrow AS SELECT 1 a, 2 b`);
    expect(await dogear.rows('TABLE whole')).toEqual([[{ a: 1, b: 2 }]]);
  });

  test('reads the clock when it is read', async () => {
    await write('CREATE VIEW clock AS SELECT now() AS at');
    expect(await dogear.rows('SELECT at = now() FROM clock')).toEqual([[true]]);
  });

  test('has its errors placed at its name, and not in its own text', async () => {
    await write('CREATE VIEW a AS SELECT 1 AS n; CREATE VIEW b AS TABLE a; CREATE OR REPLACE VIEW a AS TABLE b');
    expect(await failure(dogear.query('SELECT n FROM a'))).toMatchObject({ sqlstate: '42P17', position: 15 });
    await write('DROP VIEW a CASCADE');
  });

  test('cannot multiply a short query into a huge one', async () => {
    await write(`CREATE VIEW long AS SELECT 1 /* ${'x'.repeat(800_000)} */`);
    expect((await dogear.query('SELECT FROM long a, long b, long c').expect(413)).body.sqlstate).toBe('54001');
  });

  test('outlasts a summary of the catalog', async () => {
    let { snapshot } = await write('CREATE VIEW kept AS SELECT 1');
    while (snapshot <= 100) ({ snapshot } = await write('CREATE OR REPLACE VIEW turn AS SELECT 1'));
    const reopened = await Catalog.open(new DiskBlobStore(dogear.data));
    expect((await reopened.latest()).views.has('kept')).toBe(true);
  });

  test('keeps the columns of a table that is made again from its file', async () => {
    const { writes } = dogear.instances[0].service;
    const recreate = (csv) =>
      load(writes, { table: 'filed', format: 'csv', mode: 'recreate', bytes: Readable.from([Buffer.from(csv)]) });
    await recreate('a\n1\n');
    await write('CREATE VIEW over_file AS TABLE filed');
    await recreate('a,b\n2,3\n');
    await expect(recreate('b\n4\n')).rejects.toMatchObject({ details: { sqlstate: '2BP01' } });
    expect(await dogear.rows('TABLE over_file')).toEqual([[2]]);
  });

  describe('when another write commits while a statement is being prepared', () => {
    /** The SQLSTATE, or else the first statement's rows. */
    async function overtaken(sql, other) {
      const { writes } = dogear.instances[0].service;
      const committer = new Committer(writes.runtime.blobs, writes.runtime.catalog);
      const commit = committer.write.bind(committer);
      let interference;
      committer.write = (prepare) =>
        commit(async (draft) => {
          const reply = await prepare(draft);
          await (interference ??= write(other));
          return reply;
        });
      return runStatements({ ...writes, committer }, sql, []).then(
        ({ results }) => results[0].row_count,
        (error) => error.details.sqlstate,
      );
    }

    test.each([
      ['DROP TABLE s', 'CREATE VIEW late AS TABLE s', '2BP01'],
      ['DROP VIEW v', 'CREATE VIEW late AS TABLE v', '2BP01'],
      ['CREATE VIEW late AS TABLE s', 'DROP TABLE s', '42P01'],
      ['CREATE VIEW late AS TABLE v', 'DROP TABLE t CASCADE', '42P01'],
      ['CREATE VIEW late AS SELECT 1', 'CREATE TABLE late (n int)', '42P07'],
      ['CREATE TABLE late (n int)', 'CREATE VIEW late AS SELECT 1', '42P07'],
      ['CREATE OR REPLACE VIEW v AS TABLE s', 'CREATE OR REPLACE VIEW v AS SELECT 1 n, 2 m', '42P16'],
      ['INSERT INTO s TABLE v', 'INSERT INTO t VALUES (1)', 2],
      ['INSERT INTO s TABLE v', 'CREATE OR REPLACE VIEW v AS SELECT generate_series(1, 2) n', 2],
      ['INSERT INTO s SELECT generate_series(1, (SELECT max(n) FROM t))', 'INSERT INTO t VALUES (3)', 3],
      ['WITH c AS (TABLE t) INSERT INTO s SELECT a.n FROM c a, c b', 'INSERT INTO t VALUES (1), (2)', 9],
      [
        'WITH RECURSIVE r (n) AS (SELECT 0 UNION SELECT t.n FROM r, t) INSERT INTO s TABLE r',
        'INSERT INTO t VALUES (2)',
        3,
      ],
      [
        "INSERT INTO s SELECT 1 FROM information_schema.tables WHERE table_name IN ('t', 'late')",
        'CREATE TABLE late (n int)',
        2,
      ],
      ['CREATE TABLE late AS TABLE v', 'INSERT INTO t VALUES (1)', 2],
    ])('%s, after %s', async (sql, other, outcome) => {
      const late = (await dogear.get('/v1/tables/late')).body.kind;
      await write(`${late ? `DROP ${late} late;` : ''} DROP VIEW IF EXISTS v; DROP TABLE IF EXISTS s, t;
        CREATE TABLE s (n int); CREATE TABLE t AS SELECT 1 n; CREATE VIEW v AS TABLE t`);
      expect(await overtaken(sql, other)).toBe(outcome);
    });
  });

  test('the database is named dogear, and other catalogs are refused by name', async () => {
    const sql = `SELECT current_database(), current_catalog, version(), dogear.pg_catalog.abs(dogear.public.nums.k)::dogear.pg_catalog.int4
      FROM dogear.public.nums LIMIT 1`;
    expect(await dogear.rows(sql)).toEqual([['dogear', 'dogear', 'PostgreSQL 18.0 (Dogear)', 0]]);
    expect((await failure(dogear.query('TABLE pg_class'))).detail).toContain('pg_catalog.pg_class');
  });
});
