import { createReadStream, createWriteStream } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { request } from 'undici';

export const ORDERS = 2_000_000;
const CUSTOMERS = 100_000;

export const SCHEMAS = {
  orders: 'id bigint, customer_id bigint, product text, quantity integer, amount numeric(10,2), ordered_at timestamp',
  customers: 'id bigint, name text, city text',
};

const TABLES = ['orders', 'customers'] as const;

/** Every system gives the table's rows in the order of `id`, in which they were loaded. */
export const SCAN = 'SELECT * FROM orders';

export function join(orders = 'orders'): string {
  return `SELECT o.id, c.name, c.city, o.product, o.amount, o.ordered_at FROM ${orders} o JOIN customers c ON c.id = o.customer_id`;
}

export const JOIN_ORDER = 'ORDER BY o.amount, o.id';

function* csvText(header: string, count: number, row: (id: number) => (string | number)[]): Generator<string> {
  yield `${header}\n`;
  for (let first = 1; first <= count; first += 10_000) {
    yield Array.from({ length: Math.min(10_000, count - first + 1) }, (_, at) => `${row(first + at).join(',')}\n`).join(
      '',
    );
  }
}

export function fileOf(folder: string, table: string): string {
  return path.join(folder, `${table}.csv`);
}

/** Writes the same made-up shop every time. */
export async function writeDataset(folder: string, orders = ORDERS): Promise<void> {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const word = (length: number) => Array.from({ length }, () => String.fromCharCode(97 + below(26))).join('');
  const products = Array.from({ length: 1000 }, () => `${word(3 + below(6))} ${word(4 + below(6))}`);
  const cities = Array.from({ length: 200 }, (_, at) => word(5 + below(6)) + (at % 5 === 0 ? 'ö' : ''));
  const rows = {
    orders: csvText('id,customer_id,product,quantity,amount,ordered_at', orders, (id) => [
      id,
      1 + below(CUSTOMERS),
      products[below(products.length)],
      1 + below(20),
      (below(1_000_000) / 100).toFixed(2),
      new Date(Date.UTC(2023, 0, 1) + id * 40_000 + below(40_000)).toISOString().slice(0, -1),
    ]),
    customers: csvText('id,name,city', CUSTOMERS, (id) => [
      id,
      `${word(4 + below(5))} ${word(5 + below(6))}`,
      cities[below(cities.length)],
    ]),
  };
  for (const table of TABLES) await pipeline(rows[table], createWriteStream(fileOf(folder, table)));
}

/** `orders_indexed` is a copy with an index on the join's sort key. */
export async function loadPostgres(folder: string, url: string): Promise<string> {
  const client = new pg.Client(url);
  await client.connect();
  for (const table of TABLES) {
    await client.query(`CREATE TABLE ${table} (${SCHEMAS[table]})`);
    await pipeline(
      createReadStream(fileOf(folder, table)),
      client.query(copyFrom(`COPY ${table} FROM STDIN (FORMAT csv, HEADER)`)),
    );
    await client.query(`ALTER TABLE ${table} ADD PRIMARY KEY (id)`);
  }
  await client.query(
    'CREATE TABLE orders_indexed AS SELECT * FROM orders; CREATE INDEX ON orders_indexed (amount, id)',
  );
  await client.query('VACUUM (FREEZE, ANALYZE)');
  await client.query('CHECKPOINT');
  const { rows } = await client.query<{ server_version: string }>('SHOW server_version');
  await client.end();
  return rows[0].server_version;
}

export async function loadDuckDb(folder: string, file: string): Promise<void> {
  const instance = await DuckDBInstance.create(file);
  const connection = await instance.connect();
  for (const table of TABLES) {
    await connection.run(`CREATE TABLE ${table} (${SCHEMAS[table]})`);
    await connection.run(`INSERT INTO ${table} SELECT * FROM read_csv($1, all_varchar = true)`, [
      fileOf(folder, table),
    ]);
  }
  connection.closeSync();
  instance.closeSync();
}

export async function post(
  url: string,
  body: NonNullable<Parameters<typeof request>[1]>['body'],
  type = 'application/json',
) {
  const response = await request(url, { method: 'POST', body, headers: { 'content-type': type }, headersTimeout: 0 });
  const text = await response.body.text();
  const reply = JSON.parse(text) as unknown;
  if (response.statusCode >= 300) throw new Error(`${response.statusCode} ${(reply as { detail: string }).detail}`);
  return reply;
}

export async function loadDogearTable(url: string, table: string, createSql: string, file: string): Promise<void> {
  await post(`${url}/v1/statements`, JSON.stringify({ sql: createSql }));
  await post(`${url}/v1/tables/${table}/rows`, createReadStream(file), 'text/csv');
}

export async function loadDogear(folder: string, url: string): Promise<void> {
  for (const table of TABLES) {
    await loadDogearTable(url, table, `CREATE TABLE ${table} (${SCHEMAS[table]})`, fileOf(folder, table));
  }
}

export const LARGE_ROWS = 10 * ORDERS;

/** `large` is ten copies of the orders, each with ids of its own. */
export async function createLargeTable(url: string): Promise<void> {
  const run = (sql: string) => post(`${url}/v1/statements`, JSON.stringify({ sql }));
  await run(`CREATE TABLE large (${SCHEMAS.orders})`);
  for (let first = 0; first < LARGE_ROWS; first += ORDERS) {
    await run(`INSERT INTO large SELECT id + ${first}, customer_id, product, quantity, amount, ordered_at FROM orders`);
  }
}
