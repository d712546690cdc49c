// `write-server.ts URL`: the Express endpoints that a user would otherwise write, with prepared statements.
import type { AddressInfo } from 'node:net';
import express from 'express';
import { WRITES } from '../write-statements.js';
import { createPool } from './postgres.js';

const pool = createPool(process.argv[2]);
const app = express().disable('x-powered-by').disable('etag').use(express.json());

for (const [name, text] of Object.entries(WRITES)) {
  app.post(`/${name}`, async (request, response) => {
    const { rowCount } = await pool.query({ name, text, values: (request.body as { params: number[] }).params });
    response.json({ results: [{ row_count: rowCount }] });
  });
}

const server = app.listen(0, '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
server.keepAliveTimeout = 75_000;
