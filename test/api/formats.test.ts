import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { nextPath, range } from '../support/client.js';
import { describeOnBothStores, filesIn } from '../support/services.js';

/** A type, a value as PostgreSQL reads it, and its JSON. */
const FORMS = [
  ['boolean', 't', true],
  ['boolean', 'f', false],
  ['smallint', '-32768', -32768],
  ['integer', '-2147483648', -2147483648],
  ['integer', '2147483647', 2147483647],
  ['bigint', '9007199254740991', 9007199254740991],
  ['bigint', '-9007199254740991', -9007199254740991],
  ['bigint', '9007199254740992', '9007199254740992'],
  ['bigint', '-9223372036854775808', '-9223372036854775808'],
  ['bigint', '9223372036854775807', '9223372036854775807'],
  ['numeric', '12.50', '12.50'],
  ['numeric', '-.001', '-0.001'],
  ['numeric', '7', '7'],
  ['numeric', '1e20', '100000000000000000000'],
  ['numeric', '12345678901234567890.10', '12345678901234567890.10'],
  ['numeric', 'NaN', 'NaN'],
  ['real', '0.1', 0.1],
  ['real', '3.4028235e38', 3.4028235e38],
  ['real', '-inf', '-Infinity'],
  ['double precision', '0.30000000000000004', 0.30000000000000004],
  ['double precision', '5e-324', 5e-324],
  ['double precision', '1.7976931348623157e308', 1.7976931348623157e308],
  ['double precision', 'nan', 'NaN'],
  ['double precision', 'inf', 'Infinity'],
  ['text', '', ''],
  ['text', '"\\/\b\f\n\r\t\x01\x1f\x7f', '"\\/\b\f\n\r\t\x01\x1f\x7f'],
  ['text', '\ufeffé日本😀\u2028', '\ufeffé日本😀\u2028'],
  ['varchar', 'null', 'null'],
  ['date', '2024-02-29', '2024-02-29'],
  ['date', '0001-01-01', '0001-01-01'],
  ['date', '9999-12-31', '9999-12-31'],
  ['date', 'infinity', 'infinity'],
  ['timestamp', '2024-01-31 12:00:00.1231', '2024-01-31T12:00:00.1231'],
  ['timestamp', '1969-12-31 23:59:59.999999', '1969-12-31T23:59:59.999999'],
  ['timestamp', '9999-12-31 23:59:59.999999', '9999-12-31T23:59:59.999999'],
  ['timestamp', '-infinity', '-infinity'],
  ['timestamptz', '2024-01-01 01:00+05:30', '2023-12-31T19:30:00Z'],
  ['timestamptz', '0001-01-01 00:00:00.000001+00', '0001-01-01T00:00:00.000001Z'],
  ['time', '24:00', '24:00:00'],
  ['time', '1:02:03.00045', '01:02:03.00045'],
  ['interval', 'P1Y2DT3H', '1 year 2 days 03:00:00'],
  ['bpchar', 'a  ', 'a  '],
  ['uuid', 'A'.repeat(32), 'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa'],
  ['bytea', 'a\\000', '\\x6100'],
  ['json', '{"b":\n[1, null], "a": "é"}', { b: [1, null], a: 'é' }],
  ['jsonb', '[true, {}]', [true, {}]],
  ['jsonb', 'plain', 'plain'],
  ['jsonb', '12', '12'],
  ['integer[]', '{}', []],
  ['boolean[]', '{t,NULL}', [true, null]],
  ['bigint[]', '{1,9007199254740993}', [1, '9007199254740993']],
  ['numeric[]', '{1.50,NaN}', ['1.50', 'NaN']],
  ['text[]', '{"a,\\"\n",NULL,"NULL",""}', ['a,"\n', null, 'NULL', '']],
  ['timestamptz[]', '{2024-01-01 01:00+01}', ['2024-01-01T00:00:00Z']],
  ['jsonb[]', '{"[1]","\\"[\\"",2}', [[1], '[', 2]],
];

const PAIRS = "SELECT id, 'n' || id AS name FROM nums WHERE id < 3";
const MANY = 'SELECT a.id * 50 + b.id AS n FROM nums a, nums b WHERE b.id < 50';

describeOnBothStores('formats', (dogear) => {
  test.each([...new Set(FORMS.map(([type]) => type))])(
    '%s has its JSON form, which parameters take too',
    async (type) => {
      const forms = FORMS.filter(([other]) => other === type);
      for (const [, text, json] of forms) {
        const { body } = await dogear.query(`SELECT $1::${type} a, $2::${type} b, $3::${type} c`, {
          params: [text, json, null],
        });
        expect(body.data).toEqual([{ a: json, b: json, c: null }]);
        expect(body.columns[0].type).toBe(type);
      }
      const values = forms.map((_, at) => `($${at + 1})`);
      const sql = `CREATE TABLE "${type}" (v ${type}); INSERT INTO "${type}" VALUES ${values}, (NULL)`;
      await dogear
        .write(
          sql,
          forms.map(([, text]) => text),
        )
        .expect(200);
      expect(await dogear.rows(`SELECT v FROM "${type}"`)).toEqual([...forms.map(([, , json]) => [json]), [null]]);
    },
  );

  test('number parameters lose no digit', async () => {
    const sql = 'SELECT $1::bigint a, $2::numeric b, $3::numeric c, $4::text d';
    const params = '[9007199254740993, 12345678901234567890.10, 1.50, 1e400]';
    const data = [{ a: '9007199254740993', b: '12345678901234567890.10', c: '1.50', d: '1e400' }];
    const posted = await dogear.post('/v1/query').type('json').send(`{"sql": "${sql}", "params": ${params}}`);
    expect(posted.body.data).toEqual(data);
    expect((await dogear.get('/v1/query').query({ sql, params })).body.data).toEqual(data);
  });

  test('JSON keeps every digit and key, in and out', async () => {
    const value = '{"n": 12345678901234567890.10, "__proto__": {"a": 1}}';
    const body = `{"sql": "SELECT $1::jsonb a, $2::json b", "params": [${value}, [1,\n2e400]], "format": "ndjson"}`;
    expect((await dogear.post('/v1/query').type('json').send(body)).text).toBe(`{"a":${value},"b":[1, 2e400]}\n`);
  });

  test('an array parameter serves ANY, and is not mistaken for text', async () => {
    const sql = 'SELECT id FROM nums WHERE id = ANY ($1) ORDER BY id';
    expect(await dogear.rows(sql, { params: [[2, '1', null]] })).toEqual([[1], [2]]);
    expect((await dogear.query(sql, { params: [[[1]]] })).body.sqlstate).toBe('0A000');
    expect((await dogear.query('SELECT $1', { params: [[1]] })).body.sqlstate).toBe('42804');
  });

  test('CSV loads into declared columns, and comes out as PostgreSQL writes it', async () => {
    await dogear.write(
      'CREATE TABLE assorted (c char(2), t time, i interval day to second(0), j jsonb, a varchar(3)[])',
    );
    const header = 'c,t,i,j,a\n';
    await dogear.load('assorted', `${header}=,1:00,-1.2 s,"{""b"":1,""a"":2}","{x, ""y z""}"\n"",,,"",\n`).expect(200);
    const csv = async (format) => (await dogear.query('TABLE assorted', { format })).text;
    const rest = '"{""a"": 2, ""b"": 1}","{x,""y z""}"\n  ,,,,\n';
    expect(await csv('csv-raw')).toBe(`${header}= ,01:00:00,-00:00:01,${rest}`);
    expect(await csv('csv')).toBe(`${header}'= ,01:00:00,'-00:00:01,${rest}`);
    expect((await dogear.load('assorted', `${header}a,,,{,\n`)).body).toMatchObject({
      code: 'bad_file',
      line: 2,
      column: 4,
    });
    const { columns } = (await dogear.get('/v1/tables/assorted')).body;
    expect(columns.map(({ type }) => type)).toEqual([
      'char(2)',
      'time',
      'interval day to second(0)',
      'jsonb',
      'varchar(3)[]',
    ]);
  });

  test('bigints=string changes only bigints', async () => {
    const sql = 'SELECT id, 2, NULL::bigint, id + 9007199254740992 FROM nums WHERE id = 1';
    expect(await dogear.rows(sql, { bigints: 'string' })).toEqual([['1', 2, null, '9007199254740993']]);
  });

  test('repeated names are numbered, and odd ones are escaped', async () => {
    const { body } = await dogear.query('SELECT 1 id, 2 id, 3 id_2, 4 id, 5 "a""\\é", 6 __proto__');
    const names = ['id', 'id_3', 'id_2', 'id_4', 'a"\\é', '__proto__'];
    expect(body.columns.map(({ name }) => name)).toEqual(names);
    expect(Object.entries(body.data[0])).toEqual(names.map((name, at) => [name, at + 1]));
    expect((await dogear.query('SELECT 1 id, 2 id')).body.data).toEqual([{ id: 1, id_2: 2 }]);
    expect((await dogear.query('SELECT FROM nums LIMIT 2')).body.data).toEqual([{}, {}]);
  });

  test.each([
    [{ format: 'ndjson' }, ['{"id":0,"name":"n0"}\n{"id":1,"name":"n1"}\n', '{"id":2,"name":"n2"}\n']],
    [{ format: 'ndjson', shape: 'arrays' }, ['[0,"n0"]\n[1,"n1"]\n', '[2,"n2"]\n']],
    [{ format: 'csv' }, ['id,name\n0,n0\n1,n1\n', 'id,name\n2,n2\n']],
    [{ format: 'csv-raw', bigints: 'string' }, ['id,name\n0,n0\n1,n1\n', 'id,name\n2,n2\n']],
  ])('%j is paged by its headers', async (options, texts) => {
    const pages = await dogear.follow(dogear.query(PAIRS, { limit: 2, count: true, ...options }));
    expect(pages.map(({ text }) => text)).toEqual(texts);
    expect(pages[1].headers).toMatchObject({ 'dogear-total': '3', 'dogear-snapshot': expect.any(String) });
  });

  test.each([
    ['text/csv', 'text/csv'],
    ['application/x-ndjson', 'application/x-ndjson'],
    ['application/json;q=0.5, text/csv', 'text/csv'],
    ['application/json, text/plain, */*', 'application/json'],
    ['text/html,application/xml;q=0.9,*/*;q=0.8', 'application/json'],
  ])('Accept: %s gives %s, and so do its links', async (accept, type) => {
    const pages = await dogear.follow(dogear.query(PAIRS, { limit: 2 }).accept(accept));
    expect(pages.map((page) => page.type)).toEqual([type, type]);
    expect((await dogear.query(PAIRS, { format: 'json' }).accept(accept)).type).toBe('application/json');
  });

  test('an empty result keeps its CSV header', async () => {
    expect((await dogear.query('SELECT 1 "a,b", 2 "=c" LIMIT 0', { format: 'csv' })).text).toBe('"a,b",\'=c\n');
    expect((await dogear.query('SELECT 1 LIMIT 0', { format: 'ndjson' }).expect(200)).text).toBe('');
  });

  test('with no limit the whole result is streamed, and its cursor is closed', async () => {
    const before = filesIn(dogear.data, 'spills');
    const response = await dogear.query(`${MANY} ORDER BY n`, { format: 'csv', offset: 5 }).expect(200);
    expect(response.text).toBe(`n\n${range(5, 50_000).join('\n')}\n`);
    expect(nextPath(response)).toBeUndefined();
    await vi.waitFor(() => expect(filesIn(dogear.data, 'spills')).toEqual(before), 20_000);
  });

  test('a stream that the client leaves is closed too', async () => {
    const sql = 'SELECT a.id, b.id FROM (SELECT id FROM nums ORDER BY k) a, nums b, nums c';
    const closings = vi.spyOn(dogear.instances[0].service.state, 'remove');
    const request = get(`${dogear.instances[0].url}/v1/query?${new URLSearchParams({ sql, format: 'csv' })}`);
    const [response] = await once(request, 'response');
    response.destroy();
    await vi.waitFor(() => expect(closings).toHaveBeenCalledOnce(), 20_000);
  });

  test('a stream outlives its idle time while the client reads slowly', async () => {
    const sql = `SELECT n, '${'x'.repeat(500)}' FROM (${MANY}) many`;
    const request = get(
      `${dogear.instances[0].url}/v1/query?${new URLSearchParams({ sql, format: 'csv', ttl_s: '1' })}`,
    );
    const [response] = await once(request, 'response');
    await sleep(1500);
    expect((await text(response)).split('\n')).toHaveLength(50_002);
  });

  test('a stream can start after redirects, and again from the same token', async () => {
    const replies = await dogear.follow(
      dogear.query('SELECT id FROM nums ORDER BY -id', { format: 'csv', wait_ms: 0 }),
    );
    expect(replies.at(-2).status).toBe(303);
    expect(replies.at(-1).text).toBe(`id\n${range(0, 1000).reverse().join('\n')}\n`);
    expect((await dogear.get(nextPath(replies.at(-2)))).text).toBe(replies.at(-1).text);
  });

  test('a failure is a problem document before a stream begins, and breaks the connection after', async () => {
    const failingAt = (n) => ({ sql: `SELECT 1 / (n - ${n}) FROM (${MANY}) many`, format: 'ndjson' });
    await dogear.get('/v1/query').query(failingAt(0)).expect(400);
    const streamed = fetch(`${dogear.instances[0].url}/v1/query?${new URLSearchParams(failingAt(49_999))}`);
    await expect(streamed.then((response) => response.text())).rejects.toThrow(/terminated|fetch failed/);
  });
});
