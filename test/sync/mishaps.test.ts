import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasProgram } from '../support/programs.js';
import { eventually, useSource } from './source.js';

describe.skipIf(!hasProgram('postgres'))('sync-postgres at awkward moments', () => {
  const world = useSource();
  const { source, expectEqual } = world;
  const slots = () => source('SELECT slot_name FROM pg_replication_slots');

  test('an interruption while the slot is made leaves nothing, and a second follower waits meanwhile', async () => {
    await source('CREATE TABLE t (id int PRIMARY KEY)');
    const writer = new pg.Client(world.url);
    await writer.connect();
    onTestFinished(() => writer.end());
    await writer.query('BEGIN; SELECT pg_current_xact_id()');
    const first = world.start();
    await eventually(async () => expect(await slots()).toHaveLength(1));
    const second = world.start();
    for (const line of ['another process', 'Waiting for the transactions'])
      await eventually(() => expect(world.said.join()).toContain(line));
    expect(await second.stop()).toBeUndefined();
    await first.stop();
    expect([await slots(), await source('SELECT FROM pg_publication')]).toEqual([[], []]);
  });

  test("a column that was dropped and added again unseen does not get its namesake's values", async () => {
    await source('CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)');
    await (await world.startFollowing()).stop();
    await source('ALTER TABLE t ADD v int; UPDATE t SET v = 1; ALTER TABLE t DROP v, ADD v int');
    expect(await world.start().ended).toContain('added and dropped');
  });

  test('a new enum label is followed, but not one that was used and then renamed unseen', async () => {
    await source("CREATE TYPE tone AS ENUM ('low'); CREATE TABLE t (id int PRIMARY KEY, one tone, many tone[])");
    const follower = await world.startFollowing();
    await source("ALTER TYPE tone ADD VALUE 'very high'");
    await source(`INSERT INTO t VALUES (1, 'very high', '{low,NULL,"very high"}')`);
    await expectEqual('t');
    await follower.stop();
    await source("ALTER TYPE tone ADD VALUE 'mid'");
    await source("INSERT INTO t VALUES (2, NULL, '{mid}'); ALTER TYPE tone RENAME VALUE 'mid' TO 'middle'");
    expect(await world.start().ended).toContain('column "many" was altered');
  });

  test('follows odd names, defaults and types, and deferred keys that are swapped', async () => {
    await source(`CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, "a ""b" text, n numeric(5,-2), f numeric(3,5), c bpchar);
      ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t SELECT n, repeat('é', 50), 12345, 0.00123, 'a ' FROM generate_series(1, 400) n`);
    await world.startFollowing();
    await source(`UPDATE t SET id = 401 - id, n = id * 100; ALTER TABLE t ADD b box DEFAULT '(1,1),(0,0)', ADD s text DEFAULT 'NULL';
      DELETE FROM t WHERE id = 7`);
    await expectEqual('t');
    expect(await world.rows('SELECT n::int, b FROM t WHERE id = 1')).toEqual([[40_000, '(1,1),(0,0)']]);
  });

  test('lets go of the log as soon as its other connection ends, as at a shutdown', async () => {
    await source('CREATE TABLE t (id int PRIMARY KEY)');
    await world.startFollowing({ tuning: { intervalMs: 3_600_000 } });
    await expectEqual('t');
    await source('INSERT INTO t VALUES (1)');
    await source(`SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'`);
    await expectEqual('t');
  });

  test('a followed table cannot become a partition', async () => {
    await source('CREATE TABLE t (id int); ALTER TABLE t REPLICA IDENTITY FULL');
    await world.startFollowing();
    const { body } = await world.write(
      'CREATE TABLE p (id int) PARTITION BY LIST (id); ALTER TABLE p ATTACH PARTITION t DEFAULT',
    );
    expect(body.sqlstate).toBe('55000');
  });

  test("locks a view's tables from the start, and names a query that fails", async () => {
    await source('CREATE TABLE t AS SELECT 1 AS a; CREATE TABLE u AS TABLE t; CREATE VIEW v AS TABLE u');
    await expect(world.sync({ queries: ['q=SELECT nothing'] })).rejects.toThrow('the query "q" fails: column');
    await source(`CREATE VIEW locks AS SELECT count(*)::int FROM pg_locks WHERE relation = 'u'::regclass`);
    await world.sync({ tables: ['locks', 'v'], tuning: { streams: 1 } });
    expect(await world.rows('TABLE locks')).toEqual([[1]]);
  });
});
