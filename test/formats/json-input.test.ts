import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../support/client.js';
import { filesIn, useInstances } from '../support/services.js';
import { useUploads } from './uploads.js';

const dogear = useInstances('LMDB');
const { upload, loaded } = useUploads(dogear);

describe('JSON', () => {
  it('does not guess whether the day or the month is first', async () => {
    const options = { format: 'json', types: 'day:date' };
    const { body } = await dogear.load('days', '[{"day": "2024-02-01"}, {"day": "01/02/2024"}]', options).expect(400);
    expect(body.detail).toMatch(/column 33: "01\/02\/2024" could have the day or the month first/);
  });

  it('keeps every value in a new table', async () => {
    const { columns, rows } = await loaded(
      'json',
      `\ufeff[\r\n{"id": 9007199254740993, "money": 12345678901234567890.10, "zip": "00501", "n": "12", "__proto__": true},
       {"money": 1, "id": -1, "late": {"b": 1.50, "a": [1e2]}, "mixed": 1.0, "day": "2024-02-29", "tiny": 1e-7},\r\n
       {"late": "x", "mixed": "a\\"\\u00e9\\n", "at": "2024-01-01T00:00:00.000001+01:00", "tiny": "NaN", "none": null}, {}]`,
    );
    expect(columns).toBe(
      'id bigint, money numeric, zip text, n text, __proto__ boolean, late jsonb, mixed text, day date, ' +
        'tiny double precision, at timestamptz, none text',
    );
    const at = '2023-12-31 23:00:00.000001+00';
    expect(rows).toEqual([
      ['9007199254740993', '12345678901234567890.10', '00501', '12', 'true', ...Array(6).fill(null)],
      ['-1', '1', null, null, null, '{"a": [100], "b": 1.50}', '1.0', '2024-02-29', '1e-07', null, null],
      [...Array(5).fill(null), '"x"', 'a"é\n', null, 'NaN', at, null],
      Array(11).fill(null),
    ]);
  });

  it.each([
    ['1, 9223372036854775808', 'numeric'],
    ['1, "9223372036854775807"', 'bigint'],
    ['"9223372036854775807"', 'text'],
    ['1, "2"', 'text'],
    ['1e3, 0.12345678901234567891', 'numeric'],
    ['1e400', 'numeric'],
    ['true, 1', 'text'],
    ['"2024-01-01", ""', 'text'],
    ['"2024-01-01T00:00:00.123456789"', 'text'],
  ])('gives %s the type %s', async (values, type) => {
    const lines = values.split(', ').map((value) => `{"v":${value}}`);
    expect((await loaded('ndjson', lines.join('\r\n\r\n'))).columns).toBe(`v ${type}`);
  });

  it('widens a column for a value or a key far down the file', async () => {
    const lines = [...range(0, 9000).map((id) => JSON.stringify({ id, v: id })), '{"v":"x","id":9000,"é":1}'];
    const { columns, rows } = await loaded('json', `{"data":[${lines}],"more":false}`);
    expect(columns).toBe('id bigint, v text, é bigint');
    expect(rows).toEqual([...range(0, 9000).map((id) => [`${id}`, `${id}`, null]), ['9000', 'x', '1']]);
    expect(filesIn(dogear.data, 'staging')).toEqual([]);
  });

  it('reads what JSON.parse reads, and refuses what it refuses', async () => {
    const damage = fc.option(fc.tuple(fc.nat(), fc.constantFrom(...'",:[]{}\\0-.e \n', '')));
    const property = fc.asyncProperty(fc.jsonValue({ maxDepth: 3 }), damage, async (value, change) => {
      let text = JSON.stringify([value], null, 1);
      if (change) text = text.slice(0, change[0] % text.length) + change[1] + text.slice((change[0] % text.length) + 1);
      const file = `[{"v": ${text}}, {"v": []}]`;
      let expected;
      try {
        expected = JSON.parse(file)[0].v;
      } catch {
        return void expect((await upload('t', 'json', file)).body).toMatchObject({ code: 'bad_file' });
      }
      const [[stored]] = (await loaded('json', file)).rows;
      expect(JSON.parse(stored)).toEqual(JSON.parse(JSON.stringify(expected)));
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 40) });
  });

  it('converts to the types of an existing table', async () => {
    await dogear.write('CREATE TABLE typed (id int PRIMARY KEY, price numeric(6,2), tags text[], doc json, note text)');
    const rows =
      '{"ID":"12","price":1,"tags":["a b",null],"doc":"x"}\n{"ID":3.0,"price":"2.5","tags":"{c}","doc":[1, 2]}';
    await upload('typed', 'ndjson', rows).expect(200);
    expect(await dogear.rows('SELECT * FROM typed ORDER BY id')).toEqual([
      [3, '2.50', ['c'], [1, 2], null],
      [12, '1.00', ['a b', null], 'x', null],
    ]);
    const failure = async (body) => (await upload('typed', 'ndjson', body).expect(400)).body;
    expect(await failure('{"id":1}\n{"id": 1.5}')).toMatchObject({ line: 2, column: 8, sqlstate: '22P02' });
    expect(await failure('{"id":1,"price":""}')).toMatchObject({ line: 1, column: 17, sqlstate: '22P02' });
    expect(await failure('{"id":1}\n\n{"price":1}')).toMatchObject({ line: 3, sqlstate: '23502' });
    expect((await upload('typed', 'json', '[]', { mode: 'replace' }).expect(200)).body.row_count).toBe(0);
  });

  it.each([
    ['{"a":1}\n{"a":2}', {}, 2],
    ['{\n "a": 1\n}', {}, 1],
    ['{"columns":[{"name":"a"}],"data":[{"a":1},{"a":2}]}', {}, 2],
    ['{"items":[{"a":1},{"a":2}]}', {}, 2],
    ['{"total":2,"items":[{"a":1},{"a":2}]}', { rows_key: 'items' }, 2],
    ['{"data":[{"a":1},{"a":2}]}\n{"data":[]}\n{"data":[]}', {}, 3],
    ['{"data":[{"a":1},{"a":2}]}', { format: 'ndjson' }, 1],
  ])('finds the rows of %s', async (body, options, count) => {
    expect((await loaded('json', body, options)).rows).toHaveLength(count);
  });

  it.each([
    ['', 'line 1, column 1: the file is empty'],
    ['[]', 'no columns'],
    ['[{"é":1},\n {"é":"é" "b":2}]', 'line 2, column 11: expected "," or "}"'],
    ['[{"a":1},]', 'line 1, column 10: expected a row'],
    ['[{"a":1}', 'line 1, column 9: the file ends too soon'],
    ['[{"a":1}] x', 'line 1, column 11: expected the end of the file'],
    ['[{"a":007}]', 'no zero in front'],
    ['[{"a":1,"\\u0061":2}]', 'line 1, column 9: the row has the key "a" twice'],
    ['[{"a":"\\u0000"}]', 'line 1, column 7: \\u0000 cannot'],
    [Buffer.from('[{"a":"caf\xe9"}]', 'latin1'), 'line 1, column 11: the file is not valid UTF-8'],
    ['{"order":1,"items":[{"a":1}]}', 'set rows_key=items'],
    [`[{"a":${'['.repeat(600)}`, 'nested more than 500'],
    [`${'{"a":1}\n'.repeat(1000)}{"a":}`, 'line 1001, column 6'],
  ])('names the fault of file %#', async (body, message) => {
    expect((await upload('t', 'json', body).expect(400)).body.detail).toContain(message);
  });

  it('refuses an option that it cannot follow', async () => {
    expect((await upload('t', 'json', '[{"a":1}]', { date_order: 'dmy' })).body.sqlstate).toBe('0A000');
  });
});

describe('gzip', () => {
  const lines = range(0, 2000).map((id) => `{"id":${id}}\n`);
  const members = Buffer.concat([gzipSync(lines.slice(0, 5).join('')), gzipSync(lines.slice(5).join(''))]);

  it('is read with or without Content-Encoding', async () => {
    expect((await loaded('ndjson', members)).rows).toHaveLength(2000);
    const { body } = await upload('zipped', 'csv', gzipSync('a\n1\n')).set('Content-Encoding', 'gzip').expect(200);
    expect(body.row_count).toBe(1);
  });

  it.each([
    ['cut off', members.subarray(0, -3)],
    ['changed', members.map((byte, at) => (at === members.length - 6 ? ~byte : byte))],
    ['followed by other bytes', Buffer.concat([members, Buffer.from('\0{"id":1}')])],
    ['not gzip', Buffer.from(lines[0])],
  ])('commits nothing if it is %s', async (_, bytes) => {
    const { body } = await upload('t', 'ndjson', Buffer.from(bytes)).set('Content-Encoding', 'gzip').expect(400);
    expect(body.detail).toContain('the gzip stream is damaged');
    await dogear.get('/v1/tables/t').expect(404);
  });
});
