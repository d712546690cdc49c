// One process of a peer: `server.ts KIND SOURCE`. It is the Express endpoint that a user would otherwise write.
import type { AddressInfo } from 'node:net';
import express from 'express';
import type { Peer, QueryName } from './peer.js';
import { postgresCursor, postgresKeyset } from './postgres.js';

const PEERS = {
  keyset: (url: string) => postgresKeyset(url, 'orders'),
  'indexed keyset': (url: string) => postgresKeyset(url, 'orders_indexed'),
  'cursor, JSON in Node': (url: string) => postgresCursor(url, 'node'),
  'cursor, JSON in PostgreSQL': (url: string) => postgresCursor(url, 'postgres'),
  duckdb: async (file: string) => (await import('./duckdb.js')).duckDbKeyset(file),
};

export type PeerKind = keyof typeof PEERS;

const [kind, source] = process.argv.slice(2);
const peer: Peer = await PEERS[kind as PeerKind](source);
const app = express().disable('x-powered-by').disable('etag');

app.get('/rows', async (request, response) => {
  const { query, limit, cursor } = request.query as { query: QueryName; limit: string; cursor?: string };
  const { rows, next } = await peer.page(query, Number(limit), cursor);
  const body = Buffer.from(`{"data":${rows},"next_cursor":${JSON.stringify(next)}}`);
  const headers = { 'Content-Type': 'application/json', 'Content-Length': body.length };
  response.writeHead(200, next === null ? headers : { ...headers, 'Next-Cursor': next }).end(body);
});

app.delete('/rows/:cursor', async (request, response) => {
  await peer.close?.(request.params.cursor);
  response.status(204).end();
});

const server = app.listen(0, '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
server.keepAliveTimeout = 75_000;
