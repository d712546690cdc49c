import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { type Client, parsed } from './client.js';

/** Enough orders for three segments, and for two workers to share an export. */
const TABLES = {
  orders: {
    columns: 'id bigint, customer integer, amount numeric(12,2), weight double precision, placed timestamp, note text',
    rows: `SELECT i + 9007199254700000, i * 7919 % 5003, i * 104729 % 1000003 / 100, (i % 977) / 7,
             TIMESTAMP '2024-01-01' + to_microseconds(i * 123456789),
             CASE WHEN i % 11 > 0 THEN 'né "' || i * 31 % 1009 || '",' || chr(10) || 'x' END
           FROM range(140000) AS numbers(i)`,
  },
  customers: {
    columns: 'id integer, name text, joined date, active boolean',
    rows: `SELECT i, 'customer ' || i, DATE '2020-01-01' + i::integer, i % 3 = 0 FROM range(5000) AS numbers(i)`,
  },
};

/** Ties, float sums and a missing ORDER BY are deliberate: those too must come out the same each time. */
export const PAGED = {
  scan: 'SELECT id, amount, note FROM orders WHERE customer % 13 = 0',
  join: `SELECT o.id, c.name, p.amount FROM orders o JOIN orders p ON p.id = o.id + 1
         LEFT JOIN customers c ON c.id = o.customer WHERE o.customer % 17 = 5`,
  sort: 'SELECT id, note, placed FROM orders WHERE customer % 4 = 0 ORDER BY note DESC',
  aggregate: 'SELECT customer, id % 3 AS third, count(*), sum(amount), sum(weight) AS weight FROM orders GROUP BY 1, 2',
};

/** DuckDB gives the same rows for these. */
export const EXPORTED = {
  scan: 'SELECT * FROM orders WHERE customer % 5 = 0',
  sort: `SELECT o.*, c.joined, c.active FROM orders o JOIN customers c ON c.id = o.customer
         WHERE c.id % 3 < 1 OR c.id < 100 ORDER BY o.note, o.amount`,
  aggregate: `SELECT customer, id % 5 AS fifth, count(*) AS orders, sum(amount)::numeric(18,2) AS total,
              max(placed) AS latest FROM orders GROUP BY 1, 2`,
};

/** Makes the tables in DuckDB, and loads them into Dogear from its CSV. */
export async function loadDataset(client: Client, duck: DuckDBConnection, folder: string): Promise<void> {
  for (const [name, { columns, rows }] of Object.entries(TABLES)) {
    const [sql, file] = [`CREATE TABLE ${name} (${columns})`, path.join(folder, `${name}.csv`)];
    await duck.run(`${sql}; INSERT INTO ${name} ${rows}; COPY ${name} TO '${file}'`);
    parsed(await client.post('/v1/statements', { sql }), 200);
    const body = readFileSync(file, 'utf8');
    parsed(await client.send(`/v1/tables/${name}/rows?format=csv`, { method: 'POST', body }), 200);
  }
}
