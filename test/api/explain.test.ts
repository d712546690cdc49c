import { rmSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { decodeToken } from '../../src/cursors/token.js';
import { nextPath, range, rowsOf } from '../support/client.js';
import { describeOnBothStores, filesIn, useInstances } from '../support/services.js';

const operatorsOf = (node) => [node, ...(node.Plans ?? []).flatMap(operatorsOf)];
const ofType = (nodes, type) => nodes.filter((node) => node['Node Type'] === type);
const actualRows = (nodes) => nodes.map((node) => node['Actual Rows']);

describe('EXPLAIN', () => {
  const dogear = useInstances('LMDB', { threads: 1, segmentRows: 25_000, budgets: { taskRows: 10_000 } });
  const lines = async (sql, options = {}) => (await dogear.rows(sql, options)).flat();
  const analyze = async (sql, options = {}) => {
    const [[report]] = await lines(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`, options);
    return operatorsOf(report.Plan);
  };

  beforeAll(() =>
    dogear
      .write('CREATE TABLE asks (id int, k bigint); INSERT INTO asks SELECT i, i % 3 FROM generate_series(1, 100000) i')
      .expect(200),
  );

  test("writes each operator with the query's names, and marks the breakers", async () => {
    const sql = `SELECT n.k, count(*) FROM nums n LEFT JOIN (VALUES (1, 'it''s')) v (x, "Y") ON n.k = v.x AND n.id::text <> v."Y"
      WHERE n.id > $1 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`;
    const { body } = await dogear.query(`EXPLAIN (COSTS off) ${sql}`, { params: [7] }).expect(200);
    expect(body.columns).toEqual([{ name: 'QUERY PLAN', type: 'text' }]);
    const text = body.data.map((row) => row['QUERY PLAN']);
    expect(text.slice(0, 4)).toEqual([
      'TopK  [breaker]',
      '  Sort Key: count(*) DESC',
      '  Top: 3',
      '  ->  Aggregate  [breaker]',
    ]);
    expect(text.map((line) => line.trim())).toEqual(
      expect.arrayContaining([
        '->  HashJoin (left)',
        'Hash Cond: (n.k = v.x::bigint)',
        'Join Filter: (n.id::text <> v."Y")',
        '->  Scan on nums n',
        'Segment Filter: n.id > 7',
      ]),
    );
  });

  test('runs nothing without ANALYZE, and fails as the query does with it', async () => {
    expect((await lines('EXPLAIN SELECT 1 / id FROM nums'))[0]).toBe('Project  (rows=1000)');
    expect((await dogear.query('EXPLAIN ANALYZE SELECT 1 / id FROM nums').expect(400)).body.sqlstate).toBe('22012');
  });

  test.each([
    ['EXPLAIN (nonsense) SELECT 1', '42601'],
    ['EXPLAIN (COSTS maybe) SELECT 1', '42601'],
    ['EXPLAIN (FORMAT pdf) SELECT 1', '22023'],
    ['EXPLAIN (TIMING) SELECT 1', '22023'],
    ['EXPLAIN (TRACE, ANALYZE) SELECT 1', '22023'],
    ['EXPLAIN (FORMAT yaml) SELECT 1', '0A000'],
    ['EXPLAIN ANALYZE INSERT INTO nums VALUES (1)', '0A000'],
    ['EXPLAIN SELECT nope', '42703'],
    ['EXPLAIN (ANALYZE 1, COSTS false, VERBOSE, BUFFERS on, TIMING off, SUMMARY, FORMAT text) SELECT 1', undefined],
  ])('%s', async (sql, sqlstate) => {
    expect((await dogear.query(sql).expect(sqlstate ? 400 : 200)).body.sqlstate).toBe(sqlstate);
  });

  test('cannot be exported', async () => {
    const { body } = await dogear.post('/v1/exports').send({ sql: 'EXPLAIN SELECT 1' }).expect(400);
    expect(body.sqlstate).toBe('0A000');
  });

  test('counts the segments that a scan reads and skips', async () => {
    const segments = async (sql) =>
      ofType(await analyze(sql), 'Scan').map((scan) => [scan['Segments Read'], scan['Segments Skipped']]);
    expect(await segments('SELECT sum(k) FROM asks WHERE id > 50000')).toEqual([[2, 2]]);
    expect(await segments('SELECT sum(k) FROM asks WHERE id < 0')).toEqual([[0, 4]]);
    expect(await segments('SELECT id FROM asks LIMIT 1')).toEqual([[1, 0]]);
    const joined = await segments('SELECT count(*) FROM asks JOIN (VALUES (30000), (30001)) v (id) USING (id)');
    expect(joined).toEqual([[1, 3]]);
  });

  test('measures tasks on threads, and suspensions change no count', async () => {
    const sql = 'SELECT id % 7 FROM asks ORDER BY -id';
    const nodes = await analyze(sql);
    const [[sort], [scan]] = [ofType(nodes, 'Sort'), ofType(nodes, 'Scan')];
    expect(scan['Actual Own Time']).toBeGreaterThan(0);
    expect(sort['Actual Total Time']).toBeGreaterThan(scan['Actual Total Time']);
    expect(sort['Spilled Bytes']).toBeGreaterThan(100_000);
    const counts = (all) => all.map((node) => [node['Actual Rows'], node['Spilled Bytes'], node['Segments Read']]);
    expect(counts(await analyze(sql, { wait_ms: 0 }))).toEqual(counts(nodes));
  });

  test('a LATERAL with a LIMIT works on three groups when 100,000 rows share three bindings', async () => {
    const nodes = await analyze(
      'SELECT a.id, top.id FROM asks a, LATERAL (SELECT id FROM nums WHERE k = a.k ORDER BY id DESC LIMIT 2) top',
    );
    expect(nodes[0]['Actual Rows']).toBe(200_000);
    const [top] = ofType(nodes, 'TopK');
    expect(actualRows([top, ...top.Plans])).toEqual([3 * 2, 3 * 10]);
    expect(actualRows(ofType(nodes, 'Distinct'))).toEqual([3]);
  });

  test('so does a correlated aggregate', async () => {
    const nodes = await analyze('SELECT id, (SELECT sum(id) FROM nums WHERE k <= a.k) FROM asks a');
    expect(nodes[0]['Actual Rows']).toBe(100_000);
    const [sum] = ofType(nodes, 'Aggregate');
    expect(actualRows([sum, ...sum.Plans])).toEqual([3, 10 + 20 + 30]);
  });

  test('a CTE that is used twice runs once', async () => {
    const nodes = await analyze('WITH c AS (SELECT k, max(id) FROM asks GROUP BY k) SELECT * FROM c a, c b');
    expect(actualRows(ofType(nodes, 'Scan'))).toEqual([100_000]);
    expect(actualRows(ofType(nodes, 'SpoolScan'))).toEqual([3, 3]);
  });

  test('the rounds of a recursion add up', async () => {
    const sql = 'WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9) SELECT sum(n) FROM r';
    expect(actualRows(ofType(await analyze(sql), 'SpoolScan'))).toEqual([9]);
  });

  test('a trace shows a LIMIT stop its scan before the last row', async () => {
    expect(await lines('EXPLAIN (TRACE) SELECT x FROM (VALUES (1), (2), (3), (4)) v (x) WHERE x <> 2 LIMIT 2')).toEqual(
      [
        'Limit: next -> row (1)',
        '  Filter: next -> row (1)',
        '    Values v: next -> row (1)',
        'Limit: next -> working',
        '  Filter: next -> working',
        '    Values v: next -> row (2)',
        'Limit: next -> row (3)',
        '  Filter: next -> row (3)',
        '    Values v: next -> row (3)',
        'Limit: next -> done',
      ],
    );
  });

  test.each(['SELECT * FROM asks', 'SELECT * FROM asks ORDER BY -id'])('the trace of %s is cut short', async (sql) => {
    const trace = await lines(`EXPLAIN (TRACE) ${sql}`);
    expect([trace.length, trace.at(-1)]).toEqual([1001, 'The trace stops after 1000 calls.']);
  });

  test('the state of a cursor has every kind of operator', async () => {
    const sql = `WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9),
      c AS (SELECT rank() OVER (ORDER BY k) FROM nums)
      SELECT n FROM r UNION ALL TABLE c UNION ALL SELECT generate_series(1, rank) FROM c`;
    const { next_cursor: token } = (await dogear.query(sql, { limit: 5 }).expect(200)).body;
    const flat = (node) => [node, ...node.inputs.flatMap(flat)];
    const nodes = flat((await dogear.get(`/v1/cursors/${token}/state`).expect(200)).body.plan);
    const named = (...kinds) => nodes.filter(({ operator }) => kinds.includes(operator));
    for (const kind of ['With', 'Append', 'Expand', 'Window']) expect(named(kind), kind).not.toEqual([]);
    expect(named('Recursive')).toMatchObject([{ rows: 5, state: { round: 5 } }]);
    const spools = named('Spool', 'Recursive').map(({ spool }) => spool);
    expect(named('SpoolScan').map(({ spool }) => spools.includes(spool))).toEqual([true, true, true]);
  });
});

describeOnBothStores('a cursor on EXPLAIN ANALYZE', (dogear) => {
  const SQL = 'EXPLAIN ANALYZE SELECT k, count(*) FROM nums GROUP BY k ORDER BY 2, 1';
  const open = (options = {}) => dogear.query(SQL, { wait_ms: 0, limit: 3, shape: 'arrays', ...options });
  const rest = async (first) => rowsOf(await dogear.follow(first)).flat();
  const spillsOf = (token) => filesIn(dogear.data, `spills/${decodeToken(token).cursorId}`);
  const loseCheckpoints = (token) => dogear.instances[0].service.state.discardCheckpoints(decodeToken(token).cursorId);

  test('stops at the deadline, goes on in another process, and gives the same lines to every retry', async () => {
    const first = await open({ count: true }).expect(303);
    await dogear.get(`/v1/cursors/${first.body.next_cursor}/state`).expect(200);
    const [lines, ...others] = await Promise.all(range(0, 4).map(() => rest(first)));
    expect(lines[0]).toContain('actual rows=100 ');
    expect(others).toEqual([lines, lines, lines]);
    expect(await rest(first)).toEqual(lines);
    const { body } = await dogear.fetch(first.body.next_cursor, { offset: 2, count: true, shape: 'arrays' });
    expect([body.total, body.data.flat()]).toEqual([lines.length, lines.slice(2)]);
  });

  test('starts again if a spill is lost while the query runs', async () => {
    const first = await open().expect(303);
    const second = await dogear.get(nextPath(first)).expect(303);
    for (const file of spillsOf(first.body.next_cursor)) rmSync(file);
    expect((await rest(second))[0]).toContain('actual rows=100 ');
  });

  test('keeps its lines if either copy of them is lost, and is gone with both', async () => {
    const first = await open({ wait_ms: 20_000 }).expect(200);
    const token = first.body.next_cursor;
    const lines = await rest(first);
    await dogear.get(`/v1/cursors/${token}/state`).expect(200);
    await loseCheckpoints(token);
    expect(await rest(first)).toEqual(lines);
    for (const file of spillsOf(token)) rmSync(file);
    expect(await rest(first)).toEqual(lines);
    await loseCheckpoints(token);
    await dogear.fetch(token).expect(410);
  });
});
