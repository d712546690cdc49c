import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { describeError } from '../../api/cli/log.js';
import { serveCommand } from '../../api/cli/serve.js';
import { onceASecond } from '../../api/once-a-second.js';
import { createClient } from '../support/client.js';
import { ENDLESS, metric } from '../support/operation.js';
import { removeFolder, scratchFolder, startDogear } from '../support/processes.js';
import { NUMS_CSV, startInstance } from '../support/services.js';

const data = scratchFolder();
const running = [];
const eventually = (check) => vi.waitFor(check, 30_000);

async function start(args, variables = {}, command = 'serve') {
  const server = await startDogear(['--data', data, '--threads', '0', ...args], variables, command);
  running.push(server);
  return { ...server, ...createClient(() => [server]) };
}

async function startHere(appOptions) {
  const instance = await startInstance({ data, runsExports: false }, appOptions);
  running.push(instance);
  return createClient(() => [instance]);
}

beforeAll(async () => void (await (await startHere()).load('nums', NUMS_CSV).expect(200)));
afterEach(() => Promise.all(running.splice(0).map((server) => server.stop())));
afterAll(() => removeFolder(data));

test('after SIGTERM a process is unready but serves, and a second signal ends it', async () => {
  const server = await start(['--drain-delay', '1h']);
  await server.get('/readyz').expect(200);
  server.child.kill('SIGTERM');
  await eventually(() => server.get('/readyz').expect(503, { status: 'draining' }));
  await server.get('/healthz').expect(200);
  await server.query('SELECT 1').set('Connection', 'keep-alive').expect(200).expect('Connection', 'close');
  await server.stop('SIGTERM');
  expect(server.child.signalCode).toBe('SIGTERM');
});

test('draining makes a running query checkpoint and answer, and lets a stream finish', async () => {
  const server = await start(['--drain-delay', '0', '--drain-timeout', '1h']);
  const sql = 'SELECT a.id, b.id FROM nums a, nums b';
  const stream = await fetch(`${server.url}/v1/query?${new URLSearchParams({ sql, format: 'ndjson' })}`);
  const reply = server.query(ENDLESS, { wait_ms: 300_000 }).then((response) => response);
  await eventually(async () => expect(await metric(server, 'dogear_requests_in_flight')).toBe(2));
  const stopped = server.stop('SIGTERM');
  const { status, body } = await reply;
  expect([status, (await stream.text()).split('\n').length]).toEqual([303, 1_000_001]);
  await stopped;
  expect(server.child.exitCode).toBe(0);
  await (await startHere()).fetch(body.next_cursor, { wait_ms: 0 }).expect(303);
});

test('a reply that outlasts --drain-timeout is broken off', async () => {
  const server = await start(['--drain-delay', '0', '--drain-timeout', '100ms']);
  const stream = await fetch(`${server.url}/v1/query?format=csv&sql=SELECT a.id FROM nums a, nums b, nums c`);
  await server.stop('SIGTERM');
  await expect(stream.text()).rejects.toThrow('terminated');
  expect(server.output()).toMatch('outlast --drain-timeout');
});

test('logs and metrics count requests by route, without tokens, keys or parameters', async () => {
  const server = await start(['--log-level', 'debug']);
  const query = { sql: 'SELECT id, $1::text FROM nums', params: '["hidden"]', limit: 1 };
  const token = (await server.get('/v1/query').query(query).expect(200)).body.next_cursor;
  await server.fetch(token).set('Authorization', 'Bearer hidden').expect(200);
  await server.write('INSERT INTO nums VALUES ($1, 1)', ['hidden']).set('Idempotency-Key', 'hidden').expect(400);
  await server.get(`/nowhere/${token}`).expect(404);
  const count = 'dogear_request_duration_seconds_count{method="GET",route="/v1/cursors/:token",status="200"}';
  expect(await metric(server, count)).toBe(1);
  const { text } = await server.get('/metrics').expect(200);
  await server.stop('SIGINT');

  const lines = server.output().trim().split('\n');
  const entries = lines.filter((line) => !line.includes('listening on')).map((line) => JSON.parse(line));
  expect(entries).toContainEqual(expect.objectContaining({ route: '/v1/statements', status: 400 }));
  expect(text).toMatch('process_resident_memory_bytes');
  expect(text + server.output()).not.toMatch(new RegExp(`hidden|${token}`));
});

test('a logged error keeps its causes, but no value, argument or cursor id', () => {
  const cause = Object.assign(new Error("open 'spills/hidden/1'"), { code: 'ENOSPC', command: { args: ['hidden'] } });
  const described = describeError(new SyntaxError('Cannot convert\n    at hidden to a BigInt', { cause }));
  expect(described).toMatchObject({ type: 'SyntaxError', cause: { code: 'ENOSPC', message: "open 'spills/.../1'" } });
  expect(JSON.stringify(described)).not.toMatch('hidden');
});

test('an outage is reported once a second', () => {
  vi.useFakeTimers();
  const reported = [];
  const report = onceASecond((time) => reported.push(time));
  for (let time = 0; time <= 2000; time += 250, vi.advanceTimersByTime(250)) report(time);
  vi.useRealTimers();
  expect(reported).toEqual([0, 1000, 2000]);
});

test('a worker serves only probes and metrics, and runs what --no-worker leaves', async () => {
  const server = await start(['--no-worker']);
  const { id } = (await server.post('/v1/exports').send({ sql: 'SELECT * FROM nums' }).expect(202)).body;
  const status = async () => (await server.get(`/v1/exports/${id}`)).body;
  expect(await status()).toMatchObject({ status: 'queued' });

  const worker = await start(['--drain-delay', '0'], {}, 'worker');
  await eventually(async () => expect(await status()).toMatchObject({ status: 'succeeded', rows: 1000 }));
  for (const path of ['/healthz', '/readyz', '/metrics']) await worker.get(path).expect(200);
  expect(await metric(worker, 'dogear_export_rows_total')).toBe(1000);
  expect((await fetch(`${worker.url}/v1/tables`)).status).toBe(404);
  await worker.stop('SIGTERM');
  expect(worker.child.exitCode).toBe(0);
});

test.each([
  ['DOGEAR_PORT', 'tcp://127.0.0.1:80', { port: 4680 }],
  ['DOGEAR_NO_WORKER', 'false', { worker: true }],
  ['DOGEAR_NO_WORKER', '1', { worker: false }],
  ['DOGEAR_RETAIN', '2h', { retain: 7_200_000 }],
])('%s=%s means %j', (name, value, options) => {
  vi.stubEnv(name, value);
  const command = serveCommand().action(() => undefined);
  expect(command.parse([], { from: 'user' }).opts()).toMatchObject(options);
  vi.unstubAllEnvs();
});

test('the probes answer under any Host', async () => {
  const dogear = await startHere();
  for (const path of ['/healthz', '/readyz']) await dogear.get(path).set('Host', 'pod.example').expect(200);
  await dogear.get('/metrics').set('Host', 'pod.example').expect(403);
});

test('--anonymous read reads under any Host, but neither writes nor serves other origins', async () => {
  const dogear = await start(['--anonymous', 'read']);
  const read = () => dogear.get('/v1/tables/nums/rows').set('Host', 'data.example');
  await read().expect(200);
  await read().set('Origin', 'https://data.example').expect(200);
  await read().set('Origin', 'https://other.example').expect(403);
  await dogear.query('SELECT 1').expect(200);
  await dogear.write('DROP TABLE nums').expect(403);
  await dogear.load('nums', NUMS_CSV).expect(403);
  expect((await fetch(`${dogear.url}/V1/Statements/`, { method: 'POST' })).status).toBe(403);
});

test('--anonymous write writes', async () => {
  const dogear = await startHere({ anonymous: 'write' });
  await dogear.write('CREATE TABLE t (id int)').set('Host', 'data.example').expect(200);
});
