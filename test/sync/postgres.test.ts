import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Ledger } from '../../src/tables/sync/ledger.js';
import { follow } from '../feeds/following.js';
import { rowsOf } from '../support/client.js';
import { runOn } from '../support/copies.js';
import { DOGEAR } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { filesIn } from '../support/services.js';
import { EXTREME_COLUMNS, EXTREME_TYPES, extremeRows } from './extremes.js';
import { eventually, useSource } from './source.js';

const SEEDS = Number(process.env.SYNC_SEEDS ?? 1);

/** Too long and too random to stay in its row. */
const toasted = (seed) => `(SELECT string_agg(md5(${seed} || '' || n), '') FROM generate_series(1, 100) n)`;

describe.skipIf(!hasProgram('postgres'))('sync-postgres', () => {
  const world = useSource();
  const { source, expectEqual } = world;
  const typesOf = async (name) => (await world.describe(name)).columns.map(({ type }) => type);
  const names = async () => (await world.get('/v1/tables')).body.data.map(({ name }) => name);
  const onSource = async () =>
    (await source('SELECT pubname FROM pg_publication UNION ALL SELECT slot_name FROM pg_replication_slots')).length;

  test('every type keeps its extremes, in the first copy and through the log', async () => {
    await source(`CREATE TABLE keyed (id int PRIMARY KEY, ${EXTREME_COLUMNS}); INSERT INTO keyed ${extremeRows(0)};
      CREATE TABLE bare AS TABLE keyed; ALTER TABLE bare REPLICA IDENTITY FULL`);
    await world.startFollowing();
    expect(await typesOf('keyed')).toEqual(['integer', ...EXTREME_TYPES]);
    await expectEqual('keyed');
    await source(`INSERT INTO keyed ${extremeRows(10)}; UPDATE bare SET id = id + 1`);
    await expectEqual('keyed');
    await expectEqual('bare');
  });

  test('maps other types, schemas, partitions, heirs and queries, and says what became text', async () => {
    await source(`CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(6,2);
      CREATE TABLE t (name citext PRIMARY KEY, gone int, m mood, ms mood[], p price, ps price[], at point, grid int[], low int[],
        twice numeric GENERATED ALWAYS AS (p * 2) STORED);
      ALTER TABLE t DROP gone; INSERT INTO t VALUES ('Ab', 'sad', '{glad}', 1.5, '{2}', '(1,2)', '{{1},{2}}', '[0:1]={1,2}');
      CREATE SCHEMA other; CREATE TABLE other.t (a int); CREATE TABLE heir (b int) INHERITS (other.t);
      INSERT INTO other.t VALUES (1); INSERT INTO heir VALUES (2, 3);
      CREATE TABLE parts (a int, b text) PARTITION BY RANGE (a); CREATE TABLE p1 PARTITION OF parts FOR VALUES FROM (0) TO (900);
      CREATE TABLE p2 (b text, a int); ALTER TABLE parts ATTACH PARTITION p2 DEFAULT;
      INSERT INTO parts SELECT n, n FROM generate_series(1, 2000) n`);
    await world.sync({
      tables: ['public.*', 'other.t'],
      queries: ['total=SELECT sum(a), 1.5::price AS p FROM parts;'],
      clusterBy: ['parts.b'],
    });
    expect(await names()).toEqual(['heir', 'other_t', 'parts', 't', 'total']);
    expect(await typesOf('t')).toEqual([
      'text',
      'text',
      'text[]',
      'numeric(6,2)',
      'numeric(6,2)[]',
      'text',
      'text',
      'text',
      'numeric',
    ]);
    expect(await world.describe('t')).toMatchObject({
      primary_key: ['name'],
      indexes: [{ name: 't_pkey' }],
      sync: { followed: false },
    });
    expect(world.said.filter((line) => line.includes('as text'))).toHaveLength(3);
    for (const name of ['t', 'heir', 'parts']) await expectEqual(name);
    await expectEqual('other_t', 'ONLY other.t');
    expect(await world.rows('SELECT sum::text, p::text FROM total')).toEqual([['2001000', '1.50']]);
    expect((await world.rows('SELECT b FROM parts LIMIT 3')).flat()).toEqual(['1', '10', '100']);
    await source('CREATE TABLE other_t (a int)');
    await expect(world.sync()).rejects.toThrow('two tables would both be named "other_t"');
  });

  test('run again, it replaces its own tables at once, and keeps indexes and views', async () => {
    await source(
      `CREATE TABLE t (id int PRIMARY KEY, gone int, v int); INSERT INTO t SELECT n, 0, n FROM generate_series(1, 500) n`,
    );
    await world.sync();
    await world
      .write(
        `CREATE INDEX by_v ON t (v); CREATE INDEX by_gone ON t (gone); CREATE VIEW big AS SELECT v FROM t WHERE v > 499;
        CREATE MATERIALIZED VIEW total AS SELECT sum(v)::int FROM t; CREATE TABLE mine (a int)`,
      )
      .expect(200);
    const first = await world.query('SELECT v FROM t', { limit: 100 });
    await source('ALTER TABLE t DROP gone, ADD more text; UPDATE t SET v = v + 1; CREATE TABLE mine (a int)');
    await expect(world.sync()).rejects.toThrow('"mine" already exists and is not part of the copy');
    await world.sync({ tables: ['t', 'mine=theirs'] });
    await expectEqual('t');
    expect((await world.describe('t')).indexes.map(({ name }) => name)).toEqual(['t_pkey', 'by_v']);
    expect(await world.rows('SELECT * FROM big, total ORDER BY 1')).toEqual([
      [500, 125_750],
      [501, 125_750],
    ]);
    expect(rowsOf(await world.follow(first)).at(-1)).toEqual({ v: 500 });
    await source('ALTER TABLE t ALTER v TYPE text');
    await expect(world.sync({ tables: ['t'] })).rejects.toThrow('depends on column "v"');
  });

  test('a feed gets the first copy whole, and the net change of the next', async () => {
    await source('CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), (2, 0)');
    await world.sync();
    const reader = follow(world, 't');
    const { snapshot, data } = await reader.page();
    for (let since = 0; since < snapshot; since++) {
      const { body } = await follow(world, 't', { since }).request();
      const had = await world.get(`/v1/tables/t/rows?snapshot=${since}`);
      expect(body.data.length + (had.body.data?.length ?? 0)).toBe(data.length);
    }
    await source('UPDATE t SET v = 1 WHERE id = 2');
    await world.sync();
    expect(await reader.catchUp()).toEqual([
      [-1, 2, 0],
      [1, 2, 1],
    ]);
  });

  test('names all that is missing before it creates anything, and needs only read access to copy', async () => {
    await source(`CREATE TABLE bare (a int); CREATE UNLOGGED TABLE loose (a int PRIMARY KEY); CREATE TABLE hidden (a int PRIMARY KEY);
      ALTER TABLE hidden ENABLE ROW LEVEL SECURITY; INSERT INTO bare VALUES (1);
      CREATE TABLE parts (a int PRIMARY KEY) PARTITION BY LIST (a); CREATE TABLE p PARTITION OF parts DEFAULT; INSERT INTO parts VALUES (1);
      CREATE ROLE reader LOGIN; GRANT USAGE ON SCHEMA public TO reader; GRANT SELECT ON bare, hidden, parts TO reader`);
    const url = world.url.replace('postgres@', 'reader@');
    const message = await world.start({ url }).ended;
    const faults = [
      'may not read public.loose',
      'row security',
      'CREATE ON DATABASE',
      'REPLICATION',
      'owner',
      'unlogged',
    ];
    for (const fault of [...faults, 'public.bare has no usable replica identity']) expect(message).toContain(fault);
    expect(await onSource()).toBe(0);
    await world.sync({ url, tables: ['bare', 'parts'] });
    for (const name of ['bare', 'parts']) await expectEqual(name);
  });

  /** Each table is tied to its rows in another way. */
  const SHAPES = `CREATE TABLE keyed (id int PRIMARY KEY, v int, long text); CREATE TABLE bare (LIKE keyed);
    CREATE TABLE indexed (LIKE keyed); CREATE UNIQUE INDEX by_id ON indexed (id); ALTER TABLE indexed REPLICA IDENTITY USING INDEX by_id;
    CREATE TABLE parts (LIKE keyed, PRIMARY KEY (id)) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF parts FOR VALUES IN (1, 2, 3, 4, 5);
    CREATE TABLE p2 (long text, v int, id int NOT NULL); ALTER TABLE parts ATTACH PARTITION p2 DEFAULT;
    ALTER TABLE bare REPLICA IDENTITY FULL; ALTER TABLE p1 REPLICA IDENTITY FULL; CREATE SEQUENCE ids START 5000;
    INSERT INTO keyed SELECT n, n % 50, CASE WHEN n % 40 = 1 THEN ${toasted('n')} END FROM generate_series(1, 1200) n;
    INSERT INTO indexed TABLE keyed; INSERT INTO parts TABLE keyed; INSERT INTO bare SELECT id % 20, v, long FROM keyed`;
  const TABLES = ['keyed', 'bare', 'indexed', 'parts'];

  function randomChanges(seed) {
    let state = seed * 7919 + 1;
    const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
    const change = (table) =>
      [
        `UPDATE ${table} SET v = v + 1 WHERE v % 20 = ${below(3)}`,
        `UPDATE ${table} SET id = nextval('ids') WHERE v % 10 = 1 AND id % 3 = ${below(3)}`,
        `UPDATE ${table} SET long = ${toasted(below(9))} WHERE id % 200 = ${below(20)}`,
        `DELETE FROM ${table} WHERE ctid IN (SELECT ctid FROM ${table} WHERE v = ${below(50)} LIMIT 3)`,
        `INSERT INTO ${table} SELECT nextval('ids'), v, long FROM ${table} WHERE v = ${below(50)} LIMIT 9`,
      ][below(5)];
    return (count) => source(Array.from({ length: count }, () => change(TABLES[below(TABLES.length)])).join(';'));
  }

  test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
    'resumes a first copy and follows random changes (%i)',
    async (seed) => {
      await source(SHAPES);
      const change = randomChanges(seed);
      for (let round = 0; round < 3; round++) {
        const follower = world.start({
          tuning: { intervalMs: 0, streams: 1 },
          observer: { progress: (_, rows) => rows > 700 + 100 * (seed % 5) && void follower.stop() },
        });
        expect(await follower.ended).toBeUndefined();
        if (round === 0) expect(await names()).toEqual([]);
        await change(12);
        await runOn(world.url, 'VACUUM');
      }
      expect(world.said.join()).toMatch(/Resuming the first copy, which has [1-9]/);
      await world.startFollowing();
      await world.write('CREATE MATERIALIZED VIEW sums AS SELECT v, count(*)::int FROM keyed GROUP BY v').expect(200);
      for (const count of [1, 1, 3, 30, 2, 1]) await change(count);
      await source(`BEGIN; TRUNCATE indexed; INSERT INTO indexed VALUES (1, 1, 'x'); UPDATE keyed SET v = -v; COMMIT`);
      for (const name of TABLES) await expectEqual(name);
      expect(await world.rows('SELECT * FROM sums ORDER BY v')).toEqual(
        await source('SELECT v, count(*)::int FROM keyed GROUP BY v ORDER BY v'),
      );
    },
  );

  test('follows added columns, their defaults, and new partitions', async () => {
    await source(`CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE bare (a int); ALTER TABLE bare REPLICA IDENTITY FULL;
      CREATE TABLE t (id int PRIMARY KEY, m mood) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF t FOR VALUES IN (1, 2, 3);
      INSERT INTO t VALUES (1); INSERT INTO bare VALUES (1), (1), (2)`);
    const follower = await world.startFollowing();
    await source(`ALTER TABLE t ADD at timestamptz DEFAULT now(), ADD tags text[] DEFAULT '{a,"b c"}', ADD none int`);
    await expectEqual('t');
    await follower.stop();
    await source(`INSERT INTO t VALUES (2); DELETE FROM bare WHERE a = 2; ALTER TYPE mood ADD VALUE 'glad';
      ALTER TABLE t ADD long text DEFAULT repeat('x', 300); ALTER TABLE t ALTER long SET DEFAULT 'y'; INSERT INTO t VALUES (3);
      ALTER TABLE bare ADD b boolean DEFAULT true; UPDATE bare SET a = 5 WHERE ctid = '(0,1)';
      CREATE TABLE p2 PARTITION OF t FOR VALUES IN (4); INSERT INTO t VALUES (4)`);
    await world.startFollowing();
    for (const name of ['t', 'bare']) await expectEqual(name);
    await runOn(world.url, 'VACUUM FULL t');
    await source(`UPDATE t SET m = 'glad'`);
    await expectEqual('t');
  });

  test.each([
    ['ALTER TABLE t ADD r float8 DEFAULT random()', 'volatile default'],
    ['ALTER TABLE t DROP v, ADD v int', '"v" was dropped'],
    ['ALTER TABLE t RENAME v TO w', 'renamed'],
    ['ALTER TABLE t ALTER v TYPE bigint', 'changed to bigint'],
    ['ALTER TABLE t ALTER v TYPE int USING v + 1', 'rows were rewritten'],
    [`ALTER TYPE mood RENAME VALUE 'sad' TO 'low'`, '"m" was altered'],
    ['ALTER TABLE t DROP CONSTRAINT t_pkey', 'primary key'],
    ['DROP TABLE t', 'it was dropped'],
    [`UPDATE t SET list = '{{1}}'`, 'more than one dimension'],
    ['TRUNCATE p1', 'only some of its partitions'],
    ['ALTER TABLE t DETACH PARTITION p1', 'detached'],
    [
      'CREATE TABLE p3 (LIKE t); INSERT INTO p3 VALUES (3); ALTER TABLE t ATTACH PARTITION p3 DEFAULT',
      'attached with rows',
    ],
  ])('stops at %s', async (sql, cause) => {
    await source(`CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (id int PRIMARY KEY, v int, m mood, list int[]) PARTITION BY LIST (id);
      CREATE TABLE p1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF t FOR VALUES IN (2); INSERT INTO t VALUES (1, 1, 'sad')`);
    const follower = await world.startFollowing();
    await source(sql);
    const message = await follower.ended;
    expect(message).toMatch(new RegExp(`${cause}.*--recopy`));
    expect(await world.rows('SELECT * FROM t')).toEqual([[1, 1, 'sad', null]]);
    expect((await world.describe('t')).sync.error).toBe(message);
  });

  test('a followed table refuses other writes and shows its lag, until the following is stopped', async () => {
    await source('CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1)');
    const follower = await world.startFollowing();
    const writes = [
      'INSERT INTO t VALUES (2)',
      'DELETE FROM t WHERE false',
      'TRUNCATE t',
      'DROP TABLE t',
      'ALTER TABLE t ADD w int',
    ];
    for (const sql of [...writes, 'ALTER TABLE t RENAME TO u', 'CREATE UNIQUE INDEX ON t (v)'])
      expect((await world.write(sql)).body, sql).toMatchObject({
        sqlstate: '55000',
        hint: expect.stringContaining('--stop'),
      });
    expect((await world.load('t', 'id,v\n3,3\n')).body.sqlstate).toBe('55000');
    await world.write('CREATE INDEX by_v ON t (v); CLUSTER t USING by_v').expect(200);
    await source('UPDATE t SET v = 2');
    await expectEqual('t');

    const { catalog } = world.instance.service;
    const [{ number }, since] = [await catalog.latest(), new Date().toISOString()];
    await eventually(async () => expect((await world.describe('t')).sync.synced_at > since).toBe(true));
    expect((await catalog.latest()).number).toBe(number);
    expect((await world.get('/metrics')).text).toMatch(
      /lag_seconds\{sync="postgres"\} \d[^]*retained_log_bytes\{sync="postgres"\} \d/,
    );
    await follower.stop();
    const { sync } = await world.describe('t');
    await eventually(async () =>
      expect((await world.describe('t')).sync.lag_seconds).toBeGreaterThan(sync.lag_seconds),
    );

    await expect(world.sync()).rejects.toThrow('follows its source');
    await world.sync({ mode: 'stop' });
    expect(await onSource()).toBe(0);
    await world.write('INSERT INTO t VALUES (2)').expect(200);
  });

  test('only one follower applies, and a lost slot or another source is refused', async () => {
    await source('CREATE TABLE t (v int); ALTER TABLE t REPLICA IDENTITY FULL');
    const first = await world.startFollowing();
    const { writes, catalog } = world.instance.service;
    const stale = new Ledger(writes, 'postgres', (await catalog.latest()).syncs.get('postgres'));
    const second = world.start();
    await eventually(() => expect(world.said.join()).toContain('another process'));
    await source('INSERT INTO t VALUES (1)');
    await expectEqual('t');
    await expect(stale.commit(() => ({}))).rejects.toThrow('another process');
    await first.stop();
    await source('INSERT INTO t VALUES (1)');
    await expectEqual('t');
    await second.stop();

    await source('INSERT INTO t VALUES (2)');
    await eventually(() =>
      source('SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots'),
    );
    expect(await world.start().ended).toContain('is ahead of the copy');
    await source('SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots');
    expect(await world.start().ended).toContain('is gone');
    const url = world.url.replace(/postgres$/, 'template1');
    expect(await world.start({ url, name: 'postgres' }).ended).toContain('another database');
    const last = await world.startFollowing({ recopy: true });
    await expectEqual('t');
    await last.stop();
    await world.sync({ mode: 'abandon' });
    await world.write('DROP TABLE t').expect(200);
  });

  test('the command takes a password from a pgpass file, and shows or stores none', async () => {
    const secret = 'open-sesame';
    const [[rules]] = await source('SHOW hba_file');
    writeFileSync(rules, `host all guarded 127.0.0.1/32 scram-sha-256\n${readFileSync(rules, 'utf8')}`);
    await source(`CREATE TABLE t AS SELECT generate_series(1, 9) AS id; CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '${secret}';
      SELECT pg_reload_conf()`);
    const file = path.join(world.data, '..', 'pgpass');
    writeFileSync(file, `*:*:*:guarded:${secret}\n`, { mode: 0o600 });
    const args = [
      DOGEAR,
      'sync-postgres',
      world.url.replace('postgres@', 'guarded@'),
      '--data',
      world.data,
      '--threads',
      '1',
    ];
    const env = { ...process.env, PGPASSWORD: undefined, PGPASSFILE: file };
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8' });
    expect(stderr + stdout).toBe('Copying: 0%, 9 rows\nTable t: 9 rows\n');

    const withPassword = (password) => world.sync({ url: world.url.replace('postgres@', `guarded:${password}@`) });
    await withPassword(secret);
    for (const wrong of [`${secret}x`, `1/${secret}`, `#${secret}`])
      await expect(withPassword(wrong)).rejects.toSatisfy(({ message }) => !message.includes(secret));
    expect(filesIn(world.data, '.').filter((each) => readFileSync(each).includes(secret))).toEqual([]);
  });
});
