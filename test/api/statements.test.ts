import { expect, onTestFinished, test } from 'vitest';
import { createClient, range } from '../support/client.js';
import { describeOnBothStores, filesIn, NUMS, startInstance } from '../support/services.js';

describeOnBothStores('statements', (dogear) => {
  test('make one commit, in which each sees those before it', async () => {
    const { snapshot } = (await dogear.query('SELECT 1')).body;
    const sql = `CREATE TABLE a (id int, price numeric(5,2)); INSERT INTO a VALUES (1, $1), (2, NULL);
      INSERT INTO a (id) SELECT id + 2 FROM a; CREATE TABLE b (id int); DROP TABLE b`;
    await dogear.write(sql, ['1.005']).expect(200, {
      snapshot: snapshot + 1,
      results: [
        { command: 'CREATE TABLE', row_count: 0 },
        { command: 'INSERT', row_count: 2 },
        { command: 'INSERT', row_count: 2 },
        { command: 'CREATE TABLE', row_count: 0 },
        { command: 'DROP TABLE', row_count: 0 },
      ],
    });
    expect(await dogear.rows('SELECT * FROM a')).toEqual([
      [1, '1.01'],
      [2, null],
      [3, null],
      [4, null],
    ]);
  });

  test('tables are listed by name, with their declared types', async () => {
    await dogear.write('CREATE TABLE "Odd/""name" (v varchar(3), n numeric(5,2))').expect(200);
    const columns = [
      { name: 'v', type: 'varchar(3)' },
      { name: 'n', type: 'numeric(5,2)' },
    ];
    const table = { name: 'Odd/"name', kind: 'table', columns, row_count: 0, partitions: [] };
    expect((await dogear.get('/v1/tables/Odd%2F%22name')).body).toMatchObject(table);
    await dogear.get('/v1/tables/Odd%2F%22name/rows').expect(200);
    const { data } = (await dogear.get('/v1/tables')).body;
    expect(data[0]).toMatchObject(table);
    expect(data.at(-1)).toMatchObject({ name: 'nums', row_count: 1000 });
  });

  test.each([
    ['INSERT INTO fresh VALUES (1), (NULL)', '23502'],
    ['INSERT INTO fresh SELECT 1 / (id - 999) FROM nums', '22012'],
    ["INSERT INTO fresh VALUES ('x')", '22P02'],
    ['INSERT INTO fresh VALUES (2147483648)', '22003'],
    ['INSERT INTO fresh (nope) VALUES (1)', '42703'],
    ['CREATE TABLE nums (id int)', '42P07'],
    ['CREATE TABLE twice (id int, id int)', '42701'],
    ['DROP TABLE nums, nope', '42P01'],
    ['DROP TABLE nums; INSERT INTO nums VALUES (1, 1)', '42P01'],
    ['SELEC', '42601'],
  ])('nothing is changed, and no file is left, by a text that ends in %s', async (last, sqlstate) => {
    const look = async () => [
      (await dogear.get('/v1/tables')).body,
      filesIn(dogear.data, 'segments'),
      filesIn(dogear.data, 'log'),
    ];
    const before = await look();
    const sql = `CREATE TABLE fresh (id int NOT NULL); INSERT INTO nums SELECT * FROM nums ORDER BY k; ${last}`;
    expect((await dogear.write(sql).expect(400)).body.sqlstate).toBe(sqlstate);
    expect(await look()).toEqual(before);
    expect(filesIn(dogear.data, 'spills')).toEqual([]);
  });

  test('IF EXISTS and IF NOT EXISTS commit nothing when there is nothing to do', async () => {
    const { snapshot } = (await dogear.query('SELECT 1')).body;
    const { body } = await dogear.write('DROP TABLE IF EXISTS nope; CREATE TABLE IF NOT EXISTS nums (other text)');
    expect(body.snapshot).toBe(snapshot);
  });

  test('an INSERT of several segments keeps its order', async () => {
    await dogear.write('CREATE TABLE copy (id int, k int); INSERT INTO copy SELECT * FROM nums ORDER BY id DESC');
    expect(await dogear.rows('SELECT * FROM copy')).toEqual(NUMS.toReversed());
  });

  test('racing writes that read what they write come out as if they took turns', async () => {
    await dogear.write('CREATE TABLE counter (n bigint)').expect(200);
    await Promise.all(
      range(0, 10).map(() => dogear.write('INSERT INTO counter SELECT count(*) FROM counter').expect(200)),
    );
    expect((await dogear.rows('SELECT n FROM counter')).flat()).toEqual(range(0, 10));
  });

  test('many racing inserts all succeed, and of racing creations one does', async () => {
    const created = await Promise.all(range(0, 6).map(() => dogear.write('CREATE TABLE raced (n int)')));
    expect(created.map(({ status }) => status).sort()).toEqual([200, 400, 400, 400, 400, 400]);
    await Promise.all(range(0, 50).map((n) => dogear.write('INSERT INTO raced VALUES ($1)', [n]).expect(200)));
    expect((await dogear.rows('SELECT n FROM raced ORDER BY n')).flat()).toEqual(range(0, 50));
  });

  test('an Idempotency-Key applies a write once: in turn, at once, and after a restart', async () => {
    const sql = 'CREATE TABLE once (n int); INSERT INTO once VALUES ($1)';
    const write = (client, n = 1) => client.write(sql, [n]).set('Idempotency-Key', 'k1');
    await write(dogear, 'not a number').expect(400);
    const replies = await Promise.all(range(0, 6).map(() => write(dogear).expect(200)));
    const restarted = await startInstance(dogear.options);
    onTestFinished(restarted.stop);
    replies.push(await write(dogear), await write(createClient(() => [restarted])));
    expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
    expect((await write(dogear, 2).expect(400)).body.detail).toContain('different request');
    expect(await dogear.rows('SELECT * FROM once')).toEqual([[1]]);
  });
});
