import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../src/types/limits.js';
import { createClient, nextPath } from '../support/client.js';
import { describeOnBothStores, startInstance } from '../support/services.js';

describeOnBothStores('errors', (dogear) => {
  test.each([
    ['limit', [0, -1, 100_001, 1.5, 'ten', true]],
    ['offset', [-1, 2 ** 53, '1e3']],
    ['shape', ['rows']],
    ['format', ['xml', 1]],
    ['count', ['perhaps', 2]],
    ['bigints', ['number']],
    ['wait_ms', [-1, LIMITS.waitMs + 1]],
    ['on_deadline', ['fail']],
    ['ttl_s', [0, 604_801]],
    ['snapshot', [-1, 'latest']],
    ['params', ['{', '{}', 5]],
  ])('a bad %s is named', async (name, values) => {
    for (const value of values) {
      const fields = { sql: 'SELECT 1', [name]: value };
      for (const request of [dogear.post('/v1/query').send(fields), dogear.get('/v1/query').query(fields)]) {
        const { body } = await request.expect(400);
        expect(body).toMatchObject({ code: 'bad_request', detail: expect.stringContaining(name) });
      }
    }
  });

  test.each([
    ['', '"sql" is required'],
    ['{"sql": 1}', '"sql" must be a string'],
    ['{"__proto__": {"sql": "SELECT 1"}}', '"sql" is required'],
    ['{"sql": ', 'not valid JSON'],
    ['SELECT 1', 'not valid JSON'],
    ['[]', 'JSON object'],
    ['null', 'JSON object'],
  ])('the body %j is refused', async (text, detail) => {
    expect((await dogear.post('/v1/query').type('json').send(text).expect(400)).body.detail).toContain(detail);
  });

  test('a body that is too large, too deep or not UTF-8 is refused', async () => {
    const post = (bytes) => dogear.post('/v1/query').type('application/octet-stream').send(bytes);
    expect((await post(Buffer.alloc(LIMITS.requestBytes + 1, ' ')).expect(413)).body.code).toBe('limit_exceeded');
    await post(Buffer.alloc(200_000, '[')).expect(400);
    await post(Buffer.from('{"sql": "SELECT \'é\'"}', 'latin1')).expect(400);
  });

  test.each([
    ['SELEC 1', { sqlstate: '42601', position: 1 }],
    ["SELECT 'é😀', nope FROM nums", { sqlstate: '42703', position: 14 }],
    ['SELECT * FROM "NUMS"', { sqlstate: '42P01', hint: expect.stringContaining('"nums"') }],
    ['SELECT 1 / (id - 4) FROM nums', { sqlstate: '22012' }],
    ['SELECT $1', { sqlstate: '42P02' }],
    ['SELECT * FROM nums FOR UPDATE', { sqlstate: '0A000' }],
    ['DROP TABLE nums', { sqlstate: '25006' }],
    ['SELECT 1; SELECT 2', { sqlstate: '42601' }],
    ['-- nothing', { sqlstate: '42601' }],
    ['SELECT 1\0 + 1', {}],
  ])('%j is an SQL error', async (sql, details) => {
    expect((await dogear.query(sql).expect(400)).body).toMatchObject({ code: 'sql_error', ...details });
  });

  test('an error in a later row fails only the page that has it, each time', async () => {
    const first = await dogear.query('SELECT 10 / (id - 4) FROM nums', { limit: 4 }).expect(200);
    expect((await dogear.get(nextPath(first)).expect(400)).body.sqlstate).toBe('22012');
    expect((await dogear.get(nextPath(first)).expect(400)).body.sqlstate).toBe('22012');
  });

  test('unknown routes and tables, and broken addresses, get problem documents', async () => {
    expect((await dogear.get('/v2/query').expect(404)).body.code).toBe('not_found');
    await dogear.delete('/v1/query').expect(404);
    await dogear.get('/v1/tables/nope').expect(404);
    await dogear.get('/v1/tables/%E0%A4/rows').expect(400);
    await dogear.get('/v1/query?sql=SELECT+1&limit=1&limit=2').expect(400);
  });

  test.each([
    [{ Host: 'localhost:1234' }, 200],
    [{ Host: '[::1]:1234' }, 200],
    [{ Host: 'localhost:1234', Origin: 'http://localhost:1234' }, 200],
    [{ Host: 'other.example' }, 403],
    [{ Host: '127.0.0.1.other.example' }, 403],
    [{ Origin: 'https://other.example' }, 403],
    [{ Origin: 'null' }, 403],
    [{ Host: 'localhost:1234', Origin: 'http://localhost:3000' }, 403],
  ])('%j gets %i', async (headers, status) => {
    await dogear.query('SELECT 1').set(headers).expect(status);
    await dogear.write('DROP TABLE IF EXISTS nope').set(headers).expect(status);
  });

  test('the public URL is a Host and an Origin of its own, and the start of links', async () => {
    const instance = await startInstance(dogear.options, { publicUrl: new URL('https://data.example/dogear') });
    onTestFinished(instance.stop);
    const request = (headers) =>
      createClient(() => [instance])
        .query('SELECT * FROM nums', { limit: 1 })
        .set(headers);
    const { headers } = await request({ Host: 'data.example', Origin: 'https://data.example' }).expect(200);
    expect(headers.link).toMatch('<https://data.example/dogear/v1/cursors/');
    await request({ Host: 'data.example', Origin: 'http://data.example' }).expect(403);
    await request({ Host: 'other.example' }).expect(403);
  });
});
