import { request } from 'node:http';
import { expect, test, vi } from 'vitest';
import { LIMITS } from '../../src/types/limits.js';
import { range } from '../support/client.js';
import { describeOnBothStores, filesIn, NUMS_CSV } from '../support/services.js';

describeOnBothStores('loading CSV', (dogear) => {
  let tables = 0;

  async function loaded(csv) {
    const table = `t${++tables}`;
    const { columns } = (await dogear.load(table, csv).expect(200)).body;
    const rows = await dogear.rows(`SELECT * FROM ${table}`);
    return { names: columns.map(({ name }) => name), types: columns.map(({ type }) => type), rows };
  }

  const files = () => ['log', 'segments', 'staging'].map((folder) => filesIn(dogear.data, folder));

  test.each([
    ['boolean', ['true', 'FALSE'], [true, false]],
    ['bigint', ['0', '-7', '9223372036854775807'], [0, -7, '9223372036854775807']],
    ['numeric', ['1', '9223372036854775808']],
    ['numeric', ['1', '12.50', '-0.001']],
    ['numeric', ['1.5e3', '0.12345678901234567890'], ['1500', '0.12345678901234567890']],
    ['double precision', ['0.1', '1.5e-7', 'NaN'], [0.1, 1.5e-7, 'NaN']],
    ['date', ['2024-02-29', '0001-01-01']],
    ['timestamp', ['2024-01-31', '9999-01-31 12:00:00.1231'], ['2024-01-31T00:00:00', '9999-01-31T12:00:00.1231']],
    [
      'timestamptz',
      ['2024-01-31T12:00:00Z', '2024-01-31 12:00-0130'],
      ['2024-01-31T12:00:00Z', '2024-01-31T13:30:00Z'],
    ],
    ['text', ['501', '00501']],
    ['text', ['1', '+15551234']],
    ['text', ['1', '12e3']],
    ['bigint', ['1', ' 2'], [1, 2]],
    ['text', ['1', 'true']],
    ['text', ['2024-01-31', '2023-02-29']],
    ['text', ['2024-01-31 12:00', '2024-01-31 12:00Z']],
    ['text', ['2024-01-31 12:00', '2024-01-31 12:00:00.1234567']],
    ['text', []],
  ])('a column is %s if it has %j, even segments apart', async (type, cells, values = cells) => {
    const lines = cells.flatMap((cell) => [`1,${cell}`, ...Array(300).fill('1,')]);
    const { types, rows } = await loaded(['n,v', '1,', ...lines].join('\n'));
    expect(types[1]).toBe(type);
    expect(rows).toHaveLength(lines.length + 1);
    expect(rows.flatMap(([, value]) => value ?? [])).toEqual(values);
  });

  test.each([
    'a,b\n1,x\n2,y\n',
    '\ufeff"a","b"\r\n"1","x"\r\n"2","y"',
    'a,b\r1,x\r2,y\r',
    'a,b\r\n1,x\n2,"y"\r\n',
    'a,b\r\r\n1,x\r\r\n2,y\r\r\n',
    '\n\n a , b \n1,x\n\n2,y\n\n',
    'a;b\n1;x\n2;y\n',
    'sep=;\r\na;b\r\n1;x\r\n  \r\n2;y\r\n',
    'a|b\n1|x\n2|y\n',
    '"a"\t"b"\n"1"\t"x"\n"2"\t"y"\n',
  ])('%j is the same table', async (csv) => {
    expect(await loaded(csv)).toEqual({
      names: ['a', 'b'],
      types: ['bigint', 'text'],
      rows: [
        [1, 'x'],
        [2, 'y'],
      ],
    });
  });

  test('quotes keep delimiters and line ends, and tell empty text from NULL', async () => {
    const { names, rows } = await loaded(',"b;c;d"\n"x,""y""\r\nz",""\n5" disk,\n');
    expect(names).toEqual(['column1', 'b_c_d']);
    expect(rows).toEqual([
      ['x,"y"\r\nz', ''],
      ['5" disk', null],
    ]);
  });

  test('only the header decides the delimiter', async () => {
    expect((await loaded('"a"\nx;y\n\nz\n')).rows).toEqual([['x;y'], [null], ['z']]);
    expect((await loaded('inches";b\n1;2\n')).rows).toEqual([[1, 2]]);
  });

  test('a file goes into an existing table by column name, appending or replacing', async () => {
    await dogear.write('CREATE TABLE typed (id smallint NOT NULL, price numeric(4,2), code varchar(2), ok boolean)');
    await dogear.load('typed', 'OK,code,price,id\nyes,07,1.005,1\n').expect(200);
    const { body } = await dogear.post('/v1/tables/typed/rows?format=csv').type('form').send('id,price,code,ok\n2,3,,');
    expect(body.row_count).toBe(1);
    expect(await dogear.rows('SELECT * FROM typed')).toEqual([
      [1, '1.01', '07', true],
      [2, '3.00', null, null],
    ]);
    const replaced = await dogear.load('typed', 'id,price,code,ok\n', { mode: 'replace' }).expect(200);
    expect(replaced.body).toEqual({ ...body, snapshot: body.snapshot + 1, row_count: 0 });
    expect(await dogear.rows('SELECT * FROM typed')).toEqual([]);
  });

  test.each([
    ['', 1, 1, 'empty'],
    ['id,id\n', 1, 2, 'twice'],
    ['id,k,more\n', 1, 3, '"more"'],
    ['id\n1\n', 1, 2, '"k"'],
    ['...1\n', 1002, 2, '1 cell'],
    ['...1,2,3\n', 1002, 3, '3 cells'],
    ['...1,"2\n3,4\n', 1002, 2, 'quote'],
    ['...1,"2"x\n3,"4"\n', 1002, 2, 'quote'],
    ['..."1\n",2\n3,x\n', 1004, 2, '"x"'],
    ['...1,2147483648\n', 1002, 2, 'out of range'],
    ['...1,2\n,3\n', 1003, 1, 'not-null'],
    ['...1,caf\xe9\n', 1002, 2, 'UTF-8'],
    ['...1,\0\n', 1002, 2, 'NUL'],
  ])('%j fails at line %i, column %i, and changes nothing', async (text, line, column, detail) => {
    await dogear.write('CREATE TABLE IF NOT EXISTS strict (id bigint NOT NULL, k integer)').expect(200);
    const before = files();
    const csv = Buffer.from(text.replace('...', NUMS_CSV), 'latin1');
    const { body } = await dogear.load('strict', csv, { mode: 'replace' }).expect(400);
    expect(body).toMatchObject({ code: 'bad_file', line, column, detail: expect.stringContaining(detail) });
    expect(files()).toEqual(before);
  });

  test('what is over a limit, or not offered, is refused', async () => {
    await dogear.load('refused', range(0, LIMITS.columns + 1).join()).expect(413);
    await dogear.load('refused', `a\n"${'x'.repeat(LIMITS.recordBytes + 2 ** 20)}`).expect(413);
    await dogear.load('r'.repeat(64), 'a\n').expect(400);
    await dogear.load('refused', 'a\n', { mode: 'merge' }).expect(400);
    await dogear.load('refused', 'a\n').type('text/html').expect(400);
    await dogear.get('/v1/tables/refused').expect(404);
  });

  test('an upload that breaks off changes nothing and leaves no file', async () => {
    const before = files();
    const upload = request(`${dogear.instances[0].url}/v1/tables/nums/rows?format=csv`, { method: 'POST' });
    upload.on('error', () => undefined).write(NUMS_CSV);
    await vi.waitFor(() => expect(filesIn(dogear.data, 'staging')).not.toEqual([]), 20_000);
    upload.destroy();
    await vi.waitFor(() => expect(files()).toEqual(before), 20_000);
    expect((await dogear.get('/v1/tables/nums')).body.row_count).toBe(1000);
  });

  test('racing loads into a new table all arrive, and with one Idempotency-Key only one does', async () => {
    await Promise.all(range(0, 4).map(() => dogear.load('raced', NUMS_CSV).expect(200)));
    const keyed = (csv) => dogear.load('raced', csv).set('Idempotency-Key', 'load');
    const replies = await Promise.all(range(0, 4).map(() => keyed(NUMS_CSV).expect(200)));
    expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
    await keyed('id,k\n').expect(400);
    expect(await dogear.rows('SELECT count(*) FROM raced')).toEqual([[5000]]);
  });
});
