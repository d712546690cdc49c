import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { encodeRecord } from '../../src/storage/records.js';
import type { Draft } from '../../src/tables/draft.js';
import { load } from '../../src/tables/load.js';
import { rewriteSegments } from '../../src/tables/upkeep/rewrite-segments.js';
import { effort, oneOf } from '../sql/arbitraries.js';
import { unordered } from '../support/answers.js';
import { range } from '../support/client.js';
import { Engine } from '../support/engine.js';
import { change, contents, statement, tables } from './changing.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.open()));
afterAll(() => engine.close());

const COMPACT = 'compact';

async function run(text: string) {
  const writer = engine.writer(5);
  if (text !== COMPACT) return change(writer, text);
  await writer.committer.write(async (draft) => {
    // Rows of `t` are then found again by their keys, and those of `o` by their order.
    const apply = draft.apply.bind(draft);
    draft.apply = (made) => apply(made.kind === 'rows' && made.name === 'o' ? { ...made, keepsOrder: true } : made);
    for (const name of ['t', 'o']) await rewriteSegments(writer, draft, name);
    return {};
  });
  return undefined;
}

/** Runs a statement, and calls `meanwhile` each time that it has been prepared. */
async function interrupted(text: string, meanwhile: (draft: Draft, attempts: number) => Promise<unknown>) {
  const writer = engine.writer(3);
  const write = writer.committer.write.bind(writer.committer);
  let attempts = 0;
  writer.committer.write = (prepare, ...rest) =>
    write(
      async (draft) => {
        const reply = await prepare(draft);
        await meanwhile(draft, ++attempts);
        return reply;
      },
      ...rest,
    );
  return { answer: unordered(await change(writer, text)), attempts };
}

/** The others commit once the statement has been prepared, unless it has nothing to commit. */
async function overtaken(text: string, others: readonly string[]) {
  let wasOvertaken = false;
  const outcome = await interrupted(text, async (draft, attempts) => {
    if (attempts > 1 || draft.steps.length === 0) return;
    wasOvertaken = true;
    for (const other of others) await run(other);
  });
  return { ...outcome, wasOvertaken };
}

const everything = () => Promise.all(['TABLE t', 'TABLE o'].map((query) => contents(engine, query)));

async function expectSerial(setting: string, text: string, others: readonly string[]) {
  await engine.load(setting, 3);
  const { answer, attempts, wasOvertaken } = await overtaken(text, others);
  if (!wasOvertaken) return 0;
  const found = await everything();
  await engine.load(setting, 3);
  for (const other of others) await run(other);
  const expected = unordered((await run(text)) ?? {});
  expect({ answer, found }).toEqual({ answer: expected, found: await everything() });
  return attempts;
}

test('an overtaken write has the outcome that it would have had afterwards', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(statement, { minLength: 1, maxLength: 2 }),
      fc.array(fc.oneof(statement, statement, oneOf(COMPACT)), { minLength: 1, maxLength: 3 }),
      oneOf('', 'WITH (cluster_by = u)'),
      async (own, others, storage) => void (await expectSerial(tables(storage), own.join(';'), others)),
    ),
    { ...effort(15), endOnFailure: true },
  ));

const SMALL_WRITES = ['INSERT INTO t VALUES (50)', 'UPDATE t SET n = 9 WHERE id = 6', 'DELETE FROM t WHERE id = 8'];

test.each([
  ['UPDATE t SET n = 0 WHERE id % 2 = 1', [...SMALL_WRITES, COMPACT, 'DELETE FROM t WHERE id = 2', COMPACT], 1],
  ['DELETE FROM o WHERE v % 2 = 1', ['DELETE FROM o WHERE v = 2', COMPACT], 1],
  ['INSERT INTO t SELECT generate_series(41, 59, 2)', [...SMALL_WRITES, COMPACT], 1],
  ['INSERT INTO t VALUES (7), (51) ON CONFLICT (id) DO UPDATE SET n = 0', SMALL_WRITES, 1],
  ['TRUNCATE t; INSERT INTO t VALUES (50)', [...SMALL_WRITES, COMPACT], 1],
  ['INSERT INTO t VALUES (50) ON CONFLICT DO NOTHING', [...SMALL_WRITES, COMPACT], 2],
  ['UPDATE t SET n = n + 1 WHERE id = 6', [COMPACT, ...SMALL_WRITES], 2],
  ['INSERT INTO o SELECT count(*) FROM t WHERE n IS NULL OR id > 40', SMALL_WRITES, 2],
  ['INSERT INTO o SELECT count(*) FROM o WHERE v IS NULL', ['INSERT INTO o VALUES (1)'], 2],
  ['ALTER TABLE t RENAME TO x; DELETE FROM x WHERE id > 13; ALTER TABLE x RENAME TO t', SMALL_WRITES, 2],
])('%s, overtaken by %j, is prepared %i times', async (text, others, attempts) => {
  expect(await expectSerial(tables(), text, others)).toBe(attempts);
});

test('a materialized view of one partition sees rows that follow their parent there during another write', async () => {
  await engine.load(`CREATE TABLE p (id integer PRIMARY KEY, k integer) PARTITION BY LIST (k) WITH (partition_per_value);
    CREATE TABLE c (id integer REFERENCES p) WITH (partition_by = 'reference');
    CREATE TABLE wanted (id integer);
    INSERT INTO p VALUES (1, 1), (2, 2), (3, 2); INSERT INTO c VALUES (1), (2), (3);
    CREATE MATERIALIZED VIEW m AS SELECT id FROM c_1 JOIN wanted USING (id)`);
  await overtaken('INSERT INTO wanted VALUES (2)', ['UPDATE p SET k = 1 WHERE id = 2']);
  expect((await contents(engine, 'TABLE m')).rows).toEqual([['2']]);
});

test('a table from a file counts as edited after a write that overtook DROP INDEX', async () => {
  await engine.load('CREATE TABLE o (k integer)');
  const writer = engine.writer();
  await load(writer, { table: 'f', format: 'csv', mode: 'recreate', bytes: Readable.from([Buffer.from('a\n1\n')]) });
  await run('CREATE INDEX by_a ON f (a)');
  await overtaken('DROP INDEX by_a', ['INSERT INTO f VALUES (2)']);
  expect((await writer.runtime.catalog.latest()).tables.get('f')?.source).toMatchObject({ edited: true });
});

test('a write follows more commits than one summary covers, which another process made', async () => {
  await engine.load(tables());
  const other = await Engine.open(engine.folder);
  const { attempts } = await interrupted('UPDATE t SET n = 0 WHERE id < 9', async () => {
    for (const id of range(100, 310)) await change(other.writer(), `INSERT INTO t VALUES (${id})`);
  });
  expect(attempts).toBe(1);
});

test('a slow write that a stream of others keeps spoiling gets its turn', async () => {
  await engine.load(tables());
  const stream = { writer: engine.writer(), count: 0, goesOn: true };
  const streaming = (async () => {
    for (; stream.goesOn; stream.count++) {
      await change(stream.writer, 'UPDATE t SET n = n + 1 WHERE id = 4');
      await sleep(20);
    }
  })();
  const { answer } = await interrupted('UPDATE t SET n = n + 1000', () => sleep(300));
  stream.goesOn = false;
  await streaming;
  expect(answer).toEqual({ count: 14 });
  expect((await contents(engine, 'SELECT n FROM t WHERE id = 4')).rows).toEqual([[String(1000 + stream.count)]]);
});

test('a claim to precedence whose process has died lapses', async () => {
  await engine.load(tables());
  const writer = engine.writer();
  const { blobs } = writer.runtime;
  await blobs.put('precedence.json', encodeRecord({ tables: ['t'], beat: 'last' }));
  await change(writer, 'DELETE FROM o');
  expect(await blobs.get('precedence.json')).toBeDefined();
  expect(await change(writer, 'DELETE FROM t')).toEqual({ count: 14 });
  expect(await blobs.get('precedence.json')).toBeUndefined();
});

test('in a group, a write that fails does not disturb the others', async () => {
  await engine.load(tables());
  const writer = engine.writer();
  const answers = await Promise.all(
    range(0, 30).map((at) =>
      change(writer, `UPDATE t SET n = n + 1 WHERE id = 4; INSERT INTO t VALUES (${100 + (at % 20)})`),
    ),
  );
  expect(answers.filter(({ sqlstate }) => sqlstate === '23505')).toHaveLength(10);
  expect((await contents(engine, 'SELECT count(*), max(n) FILTER (WHERE id = 4) FROM t')).rows).toEqual([['34', '20']]);
});

test('writes that are ready at once share a commit', async () => {
  const before = await engine.load(tables());
  const { committer } = engine.writer();
  let arrived = 0;
  let start: () => void;
  const started = new Promise<void>((resolve) => (start = resolve));
  const create = (at: number) =>
    committer.write(async (draft) => {
      draft.create({ name: `made${at}`, columns: [], indexes: [] });
      if (++arrived === 10) start();
      await started;
      return {};
    });
  const replies = await Promise.all(range(0, 10).map(create));
  expect(Math.max(...replies.map(({ snapshot }) => snapshot)) - before.number).toBeLessThan(10);
});
