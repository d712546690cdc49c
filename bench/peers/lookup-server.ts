// `lookup-server.ts URL JSON`: the two Express endpoints that a user would otherwise write, with prepared statements.
import type { AddressInfo } from 'node:net';
import express from 'express';
import { BY_KEY, BY_TENANT, PAGE_ROWS } from '../lookup-queries.js';
import { createPool } from './postgres.js';

const [url, json] = process.argv.slice(2);
const pool = createPool(url);
const app = express().disable('x-powered-by').disable('etag');

for (const [name, select] of Object.entries({ key: BY_KEY, tenant: `${BY_TENANT} LIMIT ${PAGE_ROWS}` })) {
  const text = json === 'node' ? select : `SELECT json_agg(page) AS json FROM (${select}) page`;
  app.get(`/${name}/:value`, async (request, response) => {
    const { rows } = await pool.query<{ json: string }>({ name, text, values: [request.params.value] });
    const body = Buffer.from(`{"data":${json === 'node' ? JSON.stringify(rows) : rows[0].json}}`);
    response.writeHead(200, { 'Content-Type': 'application/json', 'Content-Length': body.length }).end(body);
  });
}

const server = app.listen(0, '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
server.keepAliveTimeout = 75_000;
