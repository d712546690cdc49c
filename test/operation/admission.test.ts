import { once } from 'node:events';
import { get, request } from 'node:http';
import { connect } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { createClient, range } from '../support/client.js';
import { ENDLESS, metric } from '../support/operation.js';
import { removeFolder, scratchFolder } from '../support/processes.js';
import { NUMS_CSV, startInstance } from '../support/services.js';

const MB = 2 ** 20;
const WIDE = `SELECT a.id, '${'x'.repeat(1000)}' AS filler FROM nums a, nums b`;
const data = scratchFolder();
const clients = [];
let instance;
const dogear = createClient(() => [instance]);
const until = (name, check) => vi.waitFor(async () => check(expect(await metric(instance, name))), 30_000);

beforeAll(async () => {
  // The smallest budget: 64 MB, of which large requests get 48.
  instance = await startInstance({ data }, { memoryBytes: MB });
  await dogear.load('nums', NUMS_CSV).expect(200);
});

afterEach(async () => {
  for (const client of clients.splice(0)) client.destroy();
  await until('dogear_request_memory_bytes', (bytes) => bytes.toBe(0));
});

afterAll(async () => {
  await instance.stop();
  removeFolder(data);
});

/** A client that stays until the end of the test, and reads no body. */
function stay(client) {
  clients.push(client.on('error', () => undefined));
  return client;
}

const ask = (query) => stay(get(`${instance.url}/v1/query?${new URLSearchParams(query)}`));
const open = async (sql, options) => (await dogear.query(sql, { limit: 1, ...options })).body.next_cursor;

test('unsent replies fill the share of large requests, small pages pass, and the token works afterwards', async () => {
  const token = await open(WIDE);
  // Each reply is 14 MB. How many fit depends on whether they take long enough to count as heavy.
  const held = () => metric(instance, 'dogear_request_memory_bytes');
  while ((await held()) < 35 * MB) await once(ask({ sql: WIDE, limit: 14_000 }), 'response');
  await vi.waitFor(() => dogear.fetch(token, { limit: 14_000 }).expect(429).expect('Retry-After', '1'), 30_000);
  expect(await held()).toBeLessThan(49 * MB);
  await vi.waitFor(() => dogear.fetch(token, { limit: 10 }).expect(200), 30_000);

  for (const client of clients) client.destroy();
  await until('dogear_requests_in_flight', (count) => count.toBe(0));
  expect((await dogear.fetch(token, { limit: 14_000 }).expect(200)).body.data).toHaveLength(14_000);
});

test('a heavy query beyond the share is a 429 that keeps its progress, and small pages pass', async () => {
  const token = await open(ENDLESS, { wait_ms: 0 });
  const state = async () => (await dogear.get(`/v1/cursors/${token}/state`).expect(200)).body;
  const before = await state();
  range(0, 11).forEach(() => ask({ sql: ENDLESS, wait_ms: 300_000 }));
  await until('dogear_request_memory_bytes', (bytes) => bytes.toBe(11 * 4.25 * MB));
  await dogear.fetch(token).expect(429);
  await dogear.query(ENDLESS).expect(429);
  expect(await state()).not.toEqual(before);
  await dogear.query('SELECT 1').expect(200);
});

test('requests beyond the whole budget are refused on arrival, while the probes answer', async () => {
  const headers = { 'Content-Length': 1 };
  range(0, 255).forEach(() => stay(request(`${instance.url}/v1/query`, { method: 'POST', headers })).flushHeaders());
  await until('dogear_requests_in_flight', (count) => count.toBe(255));
  await dogear.get('/v1/tables').expect(429);
  await dogear.get('/readyz').expect(200);
});

test('pipelined requests give their share back when the connection breaks', async () => {
  const { port } = new URL(instance.url);
  const line = `GET /v1/query?sql=${encodeURIComponent(ENDLESS)}&wait_ms=500 HTTP/1.1\r\nHost: localhost\r\n\r\n`;
  const socket = stay(connect(Number(port), '127.0.0.1'));
  socket.write(line.repeat(3), () => socket.end());
  await once(socket.resume(), 'close');
  await until('dogear_requests_in_flight', (count) => count.toBe(0));
});

test('a fetch whose client hangs up stops, and saves its progress', async () => {
  const token = await open(ENDLESS, { wait_ms: 0 });
  const state = async () => (await dogear.get(`/v1/cursors/${token}/state`)).body;
  const before = await state();
  const client = ask({ cursor: token, wait_ms: 300_000 });
  await until('dogear_request_memory_bytes', (bytes) => bytes.toBeGreaterThan(MB));
  client.destroy();
  // A request saves only when it stops.
  await vi.waitFor(async () => expect(await state()).not.toEqual(before), 30_000);
});

test('a statement whose client hangs up stops, and writes nothing', async () => {
  await dogear.write('CREATE TABLE copy (id bigint)').expect(200);
  const write = vi.spyOn(instance.service.writes.committer, 'write');
  const client = stay(request(`${instance.url}/v1/statements`, { method: 'POST' }));
  client.end(JSON.stringify({ sql: `INSERT INTO copy VALUES (1); INSERT INTO copy ${ENDLESS}` }));
  await until('dogear_request_memory_bytes', (bytes) => bytes.toBeGreaterThan(MB));
  client.destroy();
  await expect(write.mock.results[0].value).rejects.toThrow('given up');
  expect(await dogear.rows('SELECT * FROM copy')).toEqual([]);
});
