import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { filesIn, useInstances } from '../support/services.js';

describe('a CSV file', () => {
  const dogear = useInstances('LMDB');
  let tables = 0;

  async function loaded(csv, options = {}) {
    const table = `t${++tables}`;
    const { body } = await dogear.load(table, csv, options).expect(200);
    const columns = body.columns.map(({ name, type }) => `${name} ${type}`).join(', ');
    return { table, columns, rows: await dogear.rows(`TABLE ${table}`), notes: body.notes.join('\n') };
  }

  const refusal = async (table, csv, options = {}) => (await dogear.load(table, csv, options).expect(400)).body.detail;

  test.each([
    ['Name,PRICE , Day\nAl,1234.50,2024-01-31\r\nBo,-0.25,2024-02-03\r', ''],
    ['Sales report\n\nname,price,day\nAl,1234.50,2024-01-31\nBo,-0.25,2024-02-03\n', 'line 3.*"Sales report"'],
    ['Sales, March;;\nFrom:;2024-01-01;\n;;\nname;price;day\nAl;1.234,50;31.01.2024\nBo;-0,25;03.02.2024\n', 'line 4'],
    ['Who,What,\nname,price,day\nAl,"1,234.50",1/31/2024\nBo,(0.25),2/3/2024\n', '"1/31/2024" on line 3'],
    [
      'name\tprice\tday\nAl\t1\u00a0234,50\t31 Jan 2024\n\t\t\nBo\t\u22120,25\t3-Feb-24\n\t\t\n',
      '2 empty rows.*line 3',
    ],
    ['name, price, day\nAl, 1234.50, "January 31, 2024"\nBo, -0.25, 2024/2/3\n', 'spaces'],
    ['name,price,day,\nAl,1234.50,2024-01-31,\nBo,-0.25,2024-02-03\n', '"column4"'],
    ['"name","price","day"\n"Al","1234.50","2024-01-31"\n"","",""\n"Bo","-0.25","2024-02-03"', '1 empty row'],
  ])('%j is the same table, and says what was done', async (csv, note) => {
    expect(await loaded(csv)).toMatchObject({
      columns: 'name text, price numeric, day date',
      rows: [
        ['Al', '1234.50', '2024-01-31'],
        ['Bo', '-0.25', '2024-02-03'],
      ],
      notes: expect.stringMatching(note || /^$/),
    });
  });

  test.each([
    ['v;w\n1.234;x\n', { decimal_mark: 'comma' }, 'bigint', [1234]],
    ['v;w\n1.234;x\n', { decimal_mark: 'point' }, 'numeric', ['1.234']],
    ['v;w\n1.234;0,5\n', {}, 'bigint', [1234]],
    ['v,w\n1.234,x\n', {}, 'numeric', ['1.234']],
    ['v,w\n"1,234",0.5\n', {}, 'bigint', [1234]],
    ['v,w\n01/02/2024,13/01/2024\n', {}, 'date', ['2024-02-01']],
    ['v\n01/02/03\n', { date_order: 'ymd' }, 'date', ['2001-02-03']],
    ['v\n1/13/24 12:05 AM\n1/2/99 1:05:09 pm\n', {}, 'timestamp', ['2024-01-13T00:05:00', '1999-01-02T13:05:09']],
    ['v\n1\nNULL\n\\N\n', {}, 'bigint', [1, null, null]],
    ['v\n1\n"NA"\n-\n', { null_text: 'NA,-' }, 'bigint', [1, null, null]],
    ['v\nNULL\n"NA"\nNA\n', { null_text: 'NA' }, 'text', ['NULL', 'NA', null]],
    ['v\n1\n""\n', {}, 'text', ['1', '']],
    ['v\n"1"\n""\n', {}, 'bigint', [1, null]],
    ['v\n"$1,200.50"\n-$3\n', { types: 'V:numeric(6, 2)' }, 'numeric(6,2)', ['1200.50', '-3.00']],
    ['v\n192.168.100.200\n', {}, 'text', ['192.168.100.200']],
    ['v\n555 123 456\n', {}, 'text', ['555 123 456']],
    ['v\n1.2.10\n', {}, 'text', ['1.2.10']],
    ['v\n13/01/2024\n01/13/2024\n', {}, 'text', ['13/01/2024', '01/13/2024']],
    ['v;w\n1.5;x\n1,5;y\n', {}, 'text', ['1.5', '1,5']],
    ['v,w\n,\n', { empty_rows: 'keep' }, 'text', [null]],
    ['v,w\n1,x;y;2\n2,p;q;3\n', {}, 'bigint', [1, 2]],
    ['1,5;2,5\n3,5;4,5\n', { header_row: 0 }, 'numeric', ['1.5', '3.5']],
    ['Name, given;Sum, EUR\nRoth, Al;12,50\n', {}, 'text', ['Roth, Al']],
    ['id,lat;lon,n\n1,5.1;6.2,3\n', {}, 'bigint', [1]],
    ['v\tw\n"Hi" I said\t1\n"a\t2\n12"\t3\n', { quotes: 'none' }, 'text', ['"Hi" I said', '"a', '12"']],
    ['v\n1\n\n2\n\n', { empty_rows: 'skip' }, 'bigint', [1, 2]],
    ['v\n1\n2,5\n', { delimiter: ';', decimal_mark: 'comma' }, 'numeric', ['1', '2.5']],
    ['v;w\n1.000;a\n2,5;b\n', { decimal_mark: 'comma' }, 'numeric', ['1000', '2.5']],
    ['1:x\n', { header_row: 0, delimiter: ':' }, 'bigint', [1]],
    ['a,b\nv,w\n1,2\n', { header_row: 2 }, 'bigint', [1]],
    [Buffer.from('v\ncaf\xe9 \x80\n', 'latin1'), { encoding: 'windows-1252' }, 'text', ['café €']],
    [Buffer.from('\ufeffv\tw\r\né\t1\r\n', 'utf16le'), { encoding: 'utf-16le' }, 'text', ['é']],
  ])('%j with %j starts with a %s column', async (csv, options, type, values) => {
    const { columns, rows } = await loaded(csv, options);
    expect(columns.split(', ')[0].replace(/^\w+ /, '')).toBe(type);
    expect(rows.map(([value]) => value)).toEqual(values);
  });

  test.each([
    ['a,d\n1,01/01/2024\n2,01/02/2024\n', {}, /line 3, column 2: "01\/02\/2024".*date_order=dmy/],
    ['a;n\n1;1.234\n', {}, /line 2, column 2: "1.234".*decimal_mark=/],
    ['a,n\n"1,2",1.234\n', {}, /line 2, column 2: "1.234".*decimal_mark=/],
    ['n\n"1,234"\n', {}, /line 2, column 1: "1,234".*decimal_mark=/],
    ['d\n01/02/2024\n', { types: 'd:date' }, /date_order=/],
    ['d\n13/01/2024\n01/13/2024\n', { types: 'd:date' }, /line 3.*order dmy/],
    ['n\n1.5\n', { types: 'n:numeric', decimal_mark: 'comma' }, /decimal comma/],
    ['n\nn/a\n', { types: 'n:integer' }, /null_text=n\/a/],
    ['name,city\nAl,Rome,IT\nBo,Oslo,NO\n', {}, /line 2, column 3/],
    ['name,city\nAl,Rome,IT\nBo,Oslo,5\n', {}, /line 2, column 3/],
    ['name\nSmith, Al\nDoe, Bo\n', {}, /line 2, column 2/],
    ['n\n1\n', { types: 'n:integer not null' }, /not a type/],
    ['n\n1\n', { key: 'm' }, /"m", which is not a column/],
    ['n\n1\n', { encoding: 'morse' }, /no encoding "morse"/],
    ['n\n1\n', { mode: 'upsert' }, /needs a primary key/],
    ['n\n7\n8\n7\n', { key: 'n' }, /\(7\)/],
    ['n,m\n1,1\n,2\n', { key: 'n' }, /line 3, column 1.*not-null/],
  ])('%j with %j is refused', async (csv, options, detail) => {
    expect(await refusal('refused', csv, options)).toMatch(detail);
  });

  test.each([
    ['v\n1\n\n', {}, /loaded 1 empty row \(line 3\).*empty_rows=skip/],
    ['Al,5\nBo,6\n', {}, /header_row=0/],
    ['a,b;c\nx,y;z\n', {}, /";" was taken for the delimiter, but "," fits too/],
    ['v\n00501\n', { types: 'v:bigint' }, /"00501" on line 2 lost its leading zeros/],
    ['v\n12345678901234567891\n', { types: 'v:float8' }, /were rounded/],
    ['v\n2024-01-31 13:45\n', { types: 'v:date' }, /times of day were dropped/],
    ['v\n2024-01-31 13:45+02\n', { types: 'v:timestamp' }, /time zones were dropped/],
  ])('%j with %j has a note', async (csv, options, note) => {
    expect((await loaded(csv, options)).notes).toMatch(note);
  });

  test.each([
    ['close', 'identity'],
    ['keep-alive', 'identity'],
    ['keep-alive', 'gzip'],
  ])('that fails early is still taken whole from a client that reads last (%s, %s)', async (connection, encoding) => {
    const csv = Buffer.from(`a,b\n${'1,2,3\n'.repeat(4e6)}`);
    const body = encoding === 'gzip' ? gzipSync(csv, { level: 0 }) : csv;
    const { host, hostname, port } = new URL(dogear.instances[0].url);
    const socket = connect(Number(port), hostname);
    const headers = `Host: ${host}\r\nConnection: ${connection}\r\nContent-Encoding: ${encoding}`;
    socket.write(
      `POST /v1/tables/early/rows?format=csv HTTP/1.1\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n`,
    );
    await promisify<Buffer>(socket.write.bind(socket))(body);
    expect(await text(socket.end())).toContain('line 2, column 3');
  });

  test('cannot make a table with the name of an index', async () => {
    const { table } = await loaded('id\n1\n', { key: 'id' });
    expect(await refusal(`${table}_pkey`, 'id\n1\n')).toContain('is not a table');
  });

  test('whose last line changes how the rest is read is read again, and leaves no other files', async () => {
    const before = filesIn(dogear.data, 'segments').length;
    const lines = range(0, 899).map((id) => `${id};${id};1.${100 + id};01/02/2024`);
    const { columns, rows, notes } = await loaded(`id;code;n;day\n${lines.join('\n')}\n899;n/a;0,5;13/02/2024`, {
      key: 'id',
    });
    expect(columns).toBe('id bigint, code text, n numeric, day date');
    expect(rows.slice(0, -1)).toEqual(range(0, 899).map((id) => [id, `${id}`, `${1100 + id}`, '2024-02-01']));
    expect(notes).toContain('"code" is text because it has "n/a" on line 901');
    expect(filesIn(dogear.data, 'segments')).toHaveLength(before + 3);
    expect(filesIn(dogear.data, 'staging')).toEqual([]);
  });

  test('names columns that queries can spell as the header did, but never instead of a valid name', async () => {
    const { table, columns } = await loaded(`First Name,CustomerID,Fee %,Fee,${'k'.repeat(64)}\nAl,7,1,2,3\n`);
    expect(columns).toBe(`first_name text, customerid bigint, Fee % bigint, Fee bigint, ${'k'.repeat(63)} bigint`);
    await dogear.write(`UPDATE ${table} SET "First Name" = "First Name" || 'f' WHERE customer_id = 7`).expect(200);
    const names = 'first_name, "First Name", t.FirstName, CustomerID, "CustomerID"';
    expect(await dogear.rows(`SELECT ${names} FROM (TABLE ${table}) t`)).toEqual([['Alf', 'Alf', 'Alf', 7, 7]]);
    const outer = `SELECT (SELECT "CustomerID" FROM ${table}) FROM (SELECT 1 AS "CustomerID") o`;
    expect(await dogear.rows(outer)).toEqual([[1]]);
    expect((await dogear.query(`SELECT fee FROM ${table}`)).body.sqlstate).toBe('42703');
    await dogear.write('CREATE TABLE declared ("Up" integer)').expect(200);
    expect((await dogear.query('SELECT up FROM declared')).body.sqlstate).toBe('42703');
  });

  test.each([2, 700])(
    'of %i rows is appended, upserted and replaced, with defaults and the same key',
    async (count) => {
      const table = `modes${count}`;
      const columns = `"Tenant" int, id int, name text, n serial, tag text DEFAULT 'new', PRIMARY KEY ("Tenant", id)`;
      await dogear.write(`CREATE TABLE ${table} (${columns})`).expect(200);
      const csv = `ID,tenant,Name\n${range(0, count)
        .map((id) => `${id},1,a`)
        .join('\n')}`;
      const { body } = await dogear.load(table, csv, { key: 'tenant,id' }).expect(200);
      expect(body.notes).toHaveLength(2);
      expect(await dogear.rows(`TABLE ${table}`)).toEqual(range(0, count).map((id) => [1, id, 'a', id + 1, 'new']));

      expect(await refusal(table, csv)).toMatch(/\(1, 0\)/);
      expect(await refusal(table, csv, { key: 'id' })).toContain('is (Tenant, id), not (id)');
      expect(await refusal(table, csv, { types: 'id:text' })).toContain('is integer, not text');
      expect(await refusal(table, 'tenant,id\n2,0')).toContain('"name", which has no default');

      await dogear.load(table, 'tenant,id,tag\n1,0,old\n2,0,other', { mode: 'upsert' }).expect(200);
      expect(await dogear.rows(`SELECT name, tag FROM ${table} WHERE id = 0 ORDER BY "Tenant"`)).toEqual([
        ['a', 'old'],
        [null, 'other'],
      ]);
      await dogear.load(table, csv, { mode: 'replace' }).expect(200);
      expect(await dogear.rows(`SELECT count(*) FROM ${table}`)).toEqual([[count]]);
      await refusal(table, csv);
    },
  );
});
