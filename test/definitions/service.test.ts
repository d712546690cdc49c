import { describe, expect, test } from 'vitest';
import { nextPath, range, rowsOf } from '../support/client.js';
import { NUMS, useInstances } from '../support/services.js';

describe('definitions over HTTP', () => {
  const dogear = useInstances('LMDB');
  const write = (sql: string) => dogear.write(sql).expect(200);

  test.each([
    'ALTER TABLE t ADD c int DEFAULT 7, ADD r float8 DEFAULT random()',
    'ALTER TABLE t DROP id',
    'ALTER TABLE t ALTER k TYPE text USING id',
    'ALTER TABLE t RENAME id TO x; ALTER TABLE t RENAME k TO id; ALTER TABLE t RENAME TO other; DROP TABLE other',
    'ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (k, id), ADD CHECK (k >= 0); DROP INDEX t_k_idx',
    'CLUSTER t USING t_k_idx',
  ])('open cursors do not notice %s', async (sql) => {
    await write(`DROP TABLE IF EXISTS t; CREATE TABLE t AS TABLE nums;
      ALTER TABLE t ADD PRIMARY KEY (id); CREATE INDEX ON t (k)`);
    const queries = ['TABLE t', 'SELECT k, id FROM t ORDER BY k DESC', 'SELECT id FROM t WHERE k = 7'];
    const expected = await Promise.all(queries.map((query) => dogear.rows(query)));
    const opened = await Promise.all(queries.map((query) => dogear.query(query, { shape: 'arrays', limit: 3 })));
    await write(sql);
    for (const [at, first] of opened.entries()) {
      const rest = await dogear.follow(dogear.get(String(nextPath(first)).replace('limit=3', 'limit=400')));
      expect(rowsOf([first, ...rest])).toEqual(expected[at]);
    }
  });

  test('a table shows its columns, keys and clustering', async () => {
    await write(`CREATE TABLE shown (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY,
      "At" date DEFAULT current_date CHECK (shown."At" > '2000-01-01')) WITH (cluster_by = '"At" DESC, id')`);
    const id = { name: 'id', descending: false, nulls_first: false };
    expect((await dogear.get('/v1/tables/shown')).body).toMatchObject({
      columns: [
        { name: 'id', nullable: false, default: "nextval('shown_id_seq'::regclass)", identity: null },
        { name: 'n', nullable: false, default: null, identity: 'always' },
        { name: 'At', nullable: true, default: 'current_date', identity: null },
      ],
      primary_key: ['id'],
      indexes: [
        { name: 'shown_pkey', unique: true, columns: [id] },
        { name: 'shown_At_id_idx', unique: false, columns: [{ name: 'At', descending: true, nulls_first: true }, id] },
      ],
      clustered_by: 'shown_At_id_idx',
      checks: [{ name: 'shown_At_check', condition: `"At" > '2000-01-01'` }],
    });
  });

  test('cluster_by orders all the rows of a query, and reuses an index', async () => {
    await write("CREATE TABLE sorted WITH (cluster_by = 'k, id DESC') AS TABLE nums");
    expect(await dogear.rows('TABLE sorted')).toEqual(NUMS.toSorted((a, b) => a[1] - b[1] || b[0] - a[0]));
    await write('ALTER TABLE sorted ADD PRIMARY KEY (id), SET (cluster_by = id); CLUSTER sorted');
    expect((await dogear.get('/v1/tables/sorted')).body.clustered_by).toBe('sorted_pkey');
    expect(await dogear.rows('TABLE sorted')).toEqual(NUMS);
  });

  test('a load gets defaults and numbers, and must pass the checks', async () => {
    await write("CREATE TABLE loaded (id serial, v int CHECK (v > 0), note text DEFAULT 'none')");
    expect((await dogear.load('loaded', 'v\n1\n0\n')).body.sqlstate).toBe('23514');
    await dogear.load('loaded', `v\n${range(1, 701).join('\n')}\n`).expect(200);
    expect(await dogear.rows('TABLE loaded')).toEqual(range(1, 701).map((n) => [n, n, 'none']));
  });

  test('columns from a file can be named as the file did, in views that outlive a rename too', async () => {
    await dogear.load('people', 'CustomerID,First Name,Age\n1,Ann,30\n').expect(200);
    await write(`ALTER TABLE people ADD PRIMARY KEY (CustomerID), ADD CHECK ("First Name" <> ''), ADD CHECK ("Age" > 0);
      CREATE VIEW named AS SELECT "First Name" FROM people GROUP BY CustomerID;
      ALTER TABLE people RENAME "First Name" TO given; ALTER TABLE people ALTER "Age" TYPE int USING "Age" + 1`);
    expect(await dogear.rows('SELECT * FROM named, people')).toEqual([['Ann', 1, 'Ann', 31]]);
    await write('ALTER TABLE people DROP "Age"');
    expect((await dogear.get('/v1/tables/people')).body.checks).toMatchObject([{ condition: "given <> ''" }]);
  });

  test('tables whose partitions are derived keep them through rewrites', async () => {
    await write(`CREATE TABLE parent (x int, id int PRIMARY KEY, k int, v int) PARTITION BY LIST (k);
      CREATE TABLE parent_1 PARTITION OF parent FOR VALUES IN (1); CREATE TABLE parent_2 PARTITION OF parent DEFAULT;
      CREATE TABLE child (x int, id int NOT NULL, v int, CONSTRAINT fk FOREIGN KEY (id) REFERENCES parent)
        WITH (partition_by = 'reference');
      INSERT INTO parent SELECT 0, id, id % 3, id FROM nums; INSERT INTO child SELECT 0, id, k FROM nums`);
    await write(
      'ALTER TABLE parent DROP x, ALTER v TYPE text; ALTER TABLE child DROP x, ALTER v TYPE text, ADD s serial',
    );
    await write('INSERT INTO child VALUES (1)');
    const sql = 'SELECT count(*) FROM parent JOIN child USING (id) WHERE k = 1';
    expect(await dogear.rows(sql)).toEqual([[334]]);
    for (const action of ['DROP id CASCADE', 'DROP CONSTRAINT parent_pkey', 'ALTER id TYPE int8 USING -id'])
      expect((await dogear.write(`ALTER TABLE parent ${action}`)).body.sqlstate).toBe('2BP01');
  });

  test('writers on two processes never share a number, nor slip past a new constraint', async () => {
    await write('CREATE TABLE counted (id serial, v int)');
    await Promise.all(range(0, 12).map((v) => write(`INSERT INTO counted (v) VALUES (${v})`)));
    expect(await dogear.rows('SELECT id FROM counted ORDER BY id')).toEqual(range(1, 13).map((id) => [id]));
    for (const [constraint, value] of [
      ['UNIQUE (v)', 1],
      ['CHECK (v >= 0)', -1],
    ]) {
      const race = [`ALTER TABLE counted ADD ${constraint}`, `INSERT INTO counted VALUES (0, ${value})`];
      const replies = await Promise.all(race.map((sql) => dogear.write(sql)));
      expect(replies.filter(({ ok }) => ok)).toHaveLength(1);
    }
  });

  test.each([
    ['CREATE TABLE r (a int REFERENCES nums)', 'FOREIGN KEY'],
    ['ALTER TABLE nums ADD FOREIGN KEY (k) REFERENCES nums', 'FOREIGN KEY'],
    ['CREATE TABLE r (a int UNIQUE DEFERRABLE)', 'DEFERRABLE'],
    ['CREATE TABLE r (a int, UNIQUE NULLS NOT DISTINCT (a))', 'NULLS NOT DISTINCT'],
    ['CREATE TABLE r (a int GENERATED ALWAYS AS (1) STORED)', 'generated column'],
    ['CREATE TABLE r (a int GENERATED ALWAYS AS IDENTITY (CYCLE))', 'CYCLE'],
    ['CREATE TABLE r (a int) WITH (fillfactor = 50)', 'fillfactor'],
    ['CREATE TABLE r (a int CHECK (r IS NOT NULL))', 'whole row'],
    ['CREATE INDEX ON nums ((k + 1))', 'expression'],
    ['CREATE INDEX ON nums (k) WHERE k > 0', 'partial'],
    ['CREATE INDEX ON nums USING gin (k)', 'gin'],
    ['ALTER TABLE nums ADD CHECK (k > 5) NOT VALID', 'NOT VALID'],
    ['ALTER TABLE nums OWNER TO me', 'OWNER TO'],
    ['ALTER TABLE nums DROP id, DROP k', 'no columns'],
  ])('%s is refused', async (sql, feature) => {
    expect((await dogear.write(sql)).body).toMatchObject({
      sqlstate: '0A000',
      detail: expect.stringContaining(feature),
    });
  });

  test.each(['', 'a b c', 'a) WHERE (true', 'a); DROP TABLE nums; CREATE INDEX ON t (a', 'a) --'])(
    "cluster_by = '%s' is no list of columns",
    async (list) => {
      const { body } = await dogear.write(`CREATE TABLE r (a int) WITH (cluster_by = '${list}')`);
      expect(body.sqlstate).toBe('22023');
    },
  );
});
