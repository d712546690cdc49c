import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effort } from '../sql/arbitraries.js';
import { unordered } from '../support/answers.js';
import { createClient, nextPath, rowsOf } from '../support/client.js';
import { type Oracle, startOracle } from '../support/oracle.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { startInstance } from '../support/services.js';
import { query, type Request, request, schema, WHOLE } from './shop.js';

const OPTIONS = {
  compacts: true,
  segmentRows: 12,
  budgets: { batchRows: 8, taskRows: 24 },
  graceMs: 100,
  collectEveryMs: 100,
};

const instances: Awaited<ReturnType<typeof startInstance>>[] = [];
const dogear = createClient(() => instances);
/** By its idempotency key, the commit of a write and its place in that. */
const places = new Map<string, number>();
let data: string;
let oracle: Oracle;

async function addInstance(threads: number) {
  const instance = await startInstance({ ...OPTIONS, data, threads });
  const { catalog } = instance.service;
  const commit = catalog.commit.bind(catalog);
  catalog.commit = async (base, changes, receipts = []) => {
    const isMade = await commit(base, changes, receipts);
    if (isMade) receipts.forEach(({ key }, at) => places.set(JSON.parse(key)[1], base.number + at / receipts.length));
    return isMade;
  };
  instances.push(instance);
}

/** The files go while the next writes run. A retention that is always short would let idempotency keys lapse in use. */
async function expireSnapshots(): Promise<void> {
  const { catalog, collect } = instances[0].service;
  const { retainMs } = catalog.retention;
  Object.assign(catalog.retention, { retainMs: 0 });
  await collect();
  Object.assign(catalog.retention, { retainMs });
}

/** If `isRepeated`, it is sent twice at once, as by a client that gave up waiting. */
async function send(sent: Request, isRepeated: boolean) {
  const key = randomUUID();
  const { sql, load } = sent;
  const once = () =>
    (load ? dogear.load(load.table, load.csv, { mode: load.mode }) : dogear.write(sql)).set('Idempotency-Key', key);
  const responses = await Promise.all(isRepeated ? [once(), once()] : [once()]);
  for (const { status, text } of responses) expect(status, `${sent.sql}: ${text}`).toBeLessThan(429);
  return { ...sent, key, response: responses.find(({ ok }) => ok) ?? responses[0] };
}

/** The class of its SQLSTATE, if it fails. A write that fails takes no numbers. */
async function runPlain(text: string, end: 'COMMIT' | 'ROLLBACK'): Promise<string | undefined> {
  await oracle.answer("SELECT setval('notes_number_seq', count(*) + 1, false) FROM notes");
  await oracle.answer('BEGIN');
  let sqlstate: string | undefined;
  for (const statement of text.split(';')) sqlstate ??= (await oracle.answer(statement)).sqlstate;
  await oracle.answer(end);
  return sqlstate?.slice(0, 2);
}

/** PostgreSQL runs the writes in the order of their commits. One that failed must fail at some point between them. */
async function writeAtOnce(requests: readonly Request[]): Promise<void> {
  const all = await Promise.all(requests.map((each, at) => send(each, at === 0)));
  const placeOf = ({ key }: { key: string }) => places.get(key) as number;
  const committed = all.filter(({ response, plain }) => response.ok && plain).sort((a, b) => placeOf(a) - placeOf(b));
  const unexplained = new Set(all.filter(({ response, mayFail }) => !response.ok && !mayFail));
  for (const write of [...committed, undefined]) {
    for (const failed of unexplained) {
      const expected = await runPlain(failed.plain, 'ROLLBACK');
      if (expected && failed.response.body.sqlstate?.startsWith(expected)) unexplained.delete(failed);
    }
    if (write) expect(await runPlain(write.plain, 'COMMIT'), write.plain).toBeUndefined();
  }
  expect([...unexplained].map(({ plain, response }) => [plain, response.text])).toEqual([]);
}

/** Gives the function that reads one more page, or all the rest. It checks the rows once they have ended. */
async function openCursor(sql: string, params: number[] = [], limit = 1000) {
  const expected = await oracle.answer(sql, params);
  const pages = [await dogear.query(sql, { params, limit, shape: 'arrays' })];
  return async (count = Infinity): Promise<boolean> => {
    const next = () => nextPath(pages[pages.length - 1]);
    for (let read = 0; read < count && next(); read++) pages.push(await dogear.get(next()));
    if (next()) return true;
    expect(pages[pages.length - 1].status, `${sql}: ${pages[pages.length - 1].text}`).toBe(200);
    const rows = rowsOf(pages).map((row) => row.map((value) => (value === null ? null : String(value))));
    const inOrder = sql.includes('ORDER BY') ? <T>(answer: T) => answer : unordered;
    expect(inOrder({ rows }), `${sql} with ${params.join()}`).toEqual(inOrder({ rows: expected.rows }));
    return false;
  };
}

describe.skipIf(!hasProgram('postgres'))('three instances that compact and collect', () => {
  beforeAll(async () => {
    [data, oracle] = [scratchFolder(), await startOracle()];
    for (const threads of [0, 0, 1]) await addInstance(threads);
  });
  afterAll(async () => {
    await Promise.all([oracle.stop(), ...instances.map(({ stop }) => stop())]);
    removeFolder(data);
  });

  test('give what PostgreSQL gives, to concurrent writes of all kinds and to cursors that stay open', async () => {
    await Promise.all([oracle.load(schema(true)), dogear.write(schema(false)).expect(200)]);
    const round = fc.tuple(fc.array(request, { minLength: 5, maxLength: 5 }), query, query);
    let cursors: Awaited<ReturnType<typeof openCursor>>[] = [];
    for (const [requests, ...queries] of fc.sample(fc.noBias(round), effort(4))) {
      const [open] = await Promise.all([Promise.all(cursors.map((read) => read(1))), writeAtOnce(requests)]);
      cursors = cursors.filter((_, at) => open[at]);
      for (const sql of WHOLE) await (await openCursor(sql))();
      for (const { sql, params } of queries) cursors.push(await openCursor(sql, params, 7));
      await expireSnapshots();
    }
    expect(instances[0].service.catalog.horizon).toBeGreaterThan(0);
    for (const read of cursors) await read();
  }, 600_000);
});
