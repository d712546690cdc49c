import { RecordBatchReader } from 'apache-arrow';
import { beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/types/limits.js';
import { readArrow } from '../formats/readers.js';
import { NUMS, useInstances } from '../support/services.js';

const STREAM = 'application/vnd.apache.arrow.stream';
const END_OF_STREAM = 'ffffffff00000000';

function readBytes(response, done) {
  const parts: Buffer[] = [];
  response.on('data', (part) => parts.push(part));
  response.on('end', () => {
    response.text = '';
    done(null, Buffer.concat(parts));
  });
}

describe('the arrow page format', () => {
  const client = useInstances('LMDB');
  const query = (sql, options = {}) => client.query(sql, { format: 'arrow', ...options }).parse(readBytes);
  const pages = (first) => client.follow(first, (path) => client.get(path).parse(readBytes));

  beforeAll(async () => {
    await client
      .write(
        `CREATE TABLE prices (id integer, price numeric(10,2), loose numeric);
      INSERT INTO prices VALUES (1, 12.5, 1.50), (2, NULL, NULL), (3, 'NaN', 'NaN')`,
      )
      .expect(200);
  });

  test('each page is a complete stream, and the token travels in the headers', async () => {
    const responses = await pages(query('SELECT id, k FROM nums ORDER BY id', { limit: 300, count: true }));
    expect(responses.map(({ body }) => readArrow(body).rows.length)).toEqual([300, 300, 300, 100]);
    expect(responses.flatMap(({ body }) => readArrow(body).rows)).toEqual(NUMS.map((row) => row.map(String)));
    for (const { headers, body } of responses) {
      expect(headers).toMatchObject({ 'content-type': STREAM, 'dogear-total': '1000' });
      expect(body.subarray(-8).toString('hex')).toBe(END_OF_STREAM);
    }
  });

  test('with no limit, Accept gives the whole result as one stream', async () => {
    const sql = 'SELECT a.id * 50 + b.id AS n FROM nums a, nums b WHERE b.id < 50 ORDER BY 1';
    const { body } = await client.query(sql).accept(STREAM).parse(readBytes).expect(200);
    const batches = Array.from(RecordBatchReader.readAll(new Uint8Array(body)), (stream) => stream.readAll().length);
    expect(batches).toEqual([3]);
    expect(readArrow(body).rows.join()).toBe(Array.from({ length: 50_000 }, (_, n) => n).join());
    expect(body.subarray(-8).toString('hex')).toBe(END_OF_STREAM);
  });

  test.each([{}, { limit: 5 }])(
    'an empty result has its schema, with repeated names made unique (%o)',
    async (options) => {
      const { body } = await query('SELECT id, price AS id FROM prices WHERE id < 0', options).expect(200);
      expect(readArrow(body)).toEqual({ names: ['id', 'id_2'], types: ['Int32', 'Decimal[10e+2]'], rows: [] });
    },
  );

  test('a page ends with the row that reaches the byte limit', async () => {
    const params = ['x'.repeat(2 ** 20)];
    const responses = await pages(query('SELECT $1 || id FROM nums WHERE id < 20', { params, limit: 100 }));
    expect(responses.map(({ body }) => readArrow(body).rows.length)).toEqual([16, 4]);
    expect(responses[0].body.length).toBeLessThan(LIMITS.pageBytes + 2 ** 20);
  });

  test.each([
    ['SELECT * FROM (SELECT price AS p FROM prices) s', 'Decimal[10e+2]'],
    ['SELECT DISTINCT price FROM prices GROUP BY price ORDER BY 1', 'Decimal[10e+2]'],
    ['SELECT price FROM prices a FULL JOIN prices b USING (price)', 'Decimal[10e+2]'],
    ['SELECT coalesce(price, 0::numeric(10,2)) FROM prices', 'Decimal[10e+2]'],
    ['SELECT sum(loose)::numeric(20,1) FROM prices', 'Decimal[20e+1]'],
    ['SELECT 1.5::numeric(3)', 'Decimal[3e0]'],
    ['SELECT coalesce(price, 0.001) FROM prices', 'Utf8'],
    ['SELECT price FROM prices FULL JOIN (SELECT loose AS price FROM prices) b USING (price)', 'Utf8'],
    ['SELECT price::numeric FROM prices', 'Utf8'],
    ['SELECT price * 2 FROM prices', 'Utf8'],
    ['SELECT sum(price) FROM prices', 'Utf8'],
  ])('%s is %s', async (sql, type) => {
    expect(readArrow((await query(`${sql} LIMIT 0`).expect(200)).body).types).toEqual([type]);
  });

  test('a value that Arrow cannot hold fails its own page only', async () => {
    const sql = 'SELECT price, loose FROM prices ORDER BY id';
    const first = await query(sql, { limit: 2 }).expect(200);
    expect(readArrow(first.body).rows).toEqual([
      ['12.50', '1.50'],
      [null, null],
    ]);
    const token = first.headers['dogear-next-cursor'];
    const { body } = await client.fetch(token, { format: 'arrow' }).expect(400);
    expect(body).toMatchObject({ sqlstate: '22003', hint: expect.stringContaining('Cast') });
  });

  test('JSON describes a declared column by its name and type alone', async () => {
    const { body } = await client.query('SELECT price FROM prices').expect(200);
    expect(body.columns).toEqual([{ name: 'price', type: 'numeric' }]);
  });
});
