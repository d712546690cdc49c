import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { DOGEAR, removeFolder, scratchFolder } from '../support/processes.js';
import { filesIn, useInstances } from '../support/services.js';
import { exported, removeAll, streamed, until } from './exporting.js';

const SCAN = 'SELECT * FROM nums';
const dogear = useInstances('LMDB');
let folder;
const inFolder = (name) => path.join(folder, name);

beforeEach(() => void (folder = scratchFolder()));
afterEach(async () => {
  removeFolder(folder);
  await removeAll(dogear);
});

function run(args, url = dogear.instances[0].url) {
  const options = { cwd: folder, env: { ...process.env, DOGEAR_URL: url } };
  let child;
  const result = new Promise<{ code; stdout; stderr }>((resolve) => {
    child = execFile(process.execPath, [DOGEAR, 'export', ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return Object.assign(result, { kill: () => child.kill('SIGKILL') });
}

/** A proxy to the server. Its first POSTs and downloads each meet the next of their faults. */
async function startProxy(faults) {
  const downloads = [];
  const relay = async (request, response) => {
    const { method, url, headers } = request;
    const body = method === 'POST' ? await buffer(request) : undefined;
    const reply = await fetch(dogear.instances[0].url + url, { method, headers, body });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const isDownload = method === 'GET' && /\/download$|\/files\//.test(url);
    if (isDownload) downloads.push({ range: headers.range, status: reply.status, ifRange: 'if-range' in headers });
    const fault = (isDownload ? faults.download : faults[method])?.shift();
    response.statusCode = reply.status;
    response.setHeaders(reply.headers);
    if (fault) fault(response, bytes);
    else response.end(bytes);
  };
  const server = createServer((request, response) => void relay(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, downloads };
}

const refuse = (status) => (response) => response.writeHead(status, { 'Content-Length': 0 }).end();
const webPage = (response) => response.writeHead(200, { 'Content-Type': 'text/html', 'Content-Length': 3 }).end('<p>');
const hangUp = (response) => response.destroy();
const cut = (response, bytes) => response.write(bytes.subarray(0, 1000), () => response.socket.end());
const stall = (length) => (response, bytes) => response.write(bytes.subarray(0, length));
const garble = (response, bytes) => response.end(bytes.fill('x', bytes.length - 5));

test('takes the format and compression from the name, and leaves only the file', async () => {
  const sql = 'SELECT id, $1::bigint AS big FROM nums';
  const { code, stdout, stderr } = await run([sql, '--params', '[9007199254740993]', '-o', 'out.csv.gz']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('out.csv.gz: 1,000 rows');
  const expected = await streamed(dogear, sql, { format: 'csv', params: ['9007199254740993'] });
  expect(String(gunzipSync(readFileSync(inFolder('out.csv.gz'))))).toBe(expected);
  expect(readdirSync(folder)).toEqual(['out.csv.gz']);
});

test('writes an empty result, in the format that it is told', async () => {
  expect((await run([`${SCAN} LIMIT 0`, '--format', 'ndjson', '-o', 'out.csv'])).code).toBe(0);
  expect(readFileSync(inFolder('out.csv'), 'utf8')).toBe('');
});

test('goes on through refusals, broken connections and wrong bytes, with one export', async () => {
  const proxy = await startProxy({ POST: [hangUp, refuse(429)], download: [refuse(503), cut, garble, hangUp] });
  expect((await run([SCAN, '-o', 'out.ndjson'], proxy.url)).code).toBe(0);
  expect(readFileSync(inFolder('out.ndjson'), 'utf8')).toBe(await streamed(dogear, SCAN));
  expect(proxy.downloads.at(-1)).toMatchObject({ status: 206, ifRange: true });
  expect((await dogear.get('/v1/exports')).body.data).toHaveLength(1);
});

test('leaves a server that goes silent, before its reply or in the middle of it', async () => {
  const proxy = await startProxy({ POST: [() => undefined], download: [stall(7000)] });
  const { code, stderr } = await run([SCAN, '--retry-for', '5s', '-o', 'out.ndjson'], proxy.url);
  expect([code, stderr]).toEqual([0, 'dogear: the server has gone silent; trying again\n'.repeat(2)]);
  expect(readFileSync(inFolder('out.ndjson'), 'utf8')).toBe(await streamed(dogear, SCAN));
});

test('resumes after being killed, when run again', async () => {
  const args = ['SELECT id, random() FROM nums', '-o', 'out.csv'];
  const proxy = await startProxy({ download: [stall(7000)] });
  const first = run(args, proxy.url);
  await until(() => statSync(inFolder('out.csv.partial'), { throwIfNoEntry: false })?.size === 7000);
  first.kill();
  await first;
  expect(existsSync(inFolder('out.csv'))).toBe(false);
  expect((await run(args, proxy.url)).code).toBe(0);
  expect(proxy.downloads.slice(1)).toEqual([{ range: 'bytes=7000-', status: 206, ifRange: true }]);
  expect((await dogear.get('/v1/exports')).body.data).toMatchObject([{ bytes: statSync(inFolder('out.csv')).size }]);
  expect(readdirSync(folder)).toEqual(['out.csv']);
});

test('writes a split export into a directory, and resumes after being killed', async () => {
  const sql = 'SELECT id, k % 2 AS odd FROM nums';
  const args = [sql, '--partition-by', 'odd', '--format', 'csv', '-o', 'out/'];
  const proxy = await startProxy({ download: [stall(1000)] });
  const first = run(args, proxy.url);
  const sizes = () => filesIn(folder, '').flatMap((file) => (file.endsWith('.csv') ? statSync(file).size : []));
  await until(() => sizes().includes(1000) && Math.max(...sizes()) > 2900);
  first.kill();
  await first;
  expect(existsSync(inFolder('out'))).toBe(false);
  expect((await run(args, proxy.url)).stdout).toContain('1,000 rows in 2 files');
  expect(proxy.downloads.slice(2)).toEqual([{ range: 'bytes=1000-', status: 206, ifRange: true }]);
  expect(readdirSync(folder)).toEqual(['out']);
  for (const { name, value } of JSON.parse(readFileSync(inFolder('out/_manifest.json'), 'utf8')).files) {
    const expected = await streamed(dogear, `${sql} WHERE k % 2 = ${value}`, { format: 'csv' });
    expect(readFileSync(inFolder(`out/${name}`), 'utf8')).toBe(expected);
  }
  expect((await run(args)).stderr).toContain('is not an empty directory');
});

test('with --id, keeps only those parts of an earlier download that are right', async () => {
  const { id, file, parts } = await exported(dogear, SCAN);
  const start = parts[0].bytes;
  writeFileSync(inFolder('out.partial'), Buffer.from(file).fill('x', start + 5, start + 6));
  const proxy = await startProxy({});
  expect((await run(['--id', id, '-o', 'out'], proxy.url)).code).toBe(0);
  expect(proxy.downloads).toEqual([{ range: `bytes=${start}-`, status: 206, ifRange: true }]);
  expect(readFileSync(inFolder('out')).equals(file)).toBe(true);
});

test.each([
  [['SELECT 10 / (id - 4) FROM nums'], {}, 'the export failed: division by zero (SQLSTATE 22012)'],
  [['SELECT nope'], {}, '"nope" does not exist'],
  [[SCAN], { POST: [webPage] }, 'does not answer as a Dogear server does'],
  [[], {}, 'give either SQL or --id'],
  [[SCAN], { download: [garble, garble, garble] }, 'does not match its checksum'],
  [[SCAN, '--retry-for', '0'], { POST: [refuse(503)] }, 'gave up'],
])('fails, and leaves an older file alone: %j', async (args, faults, message) => {
  writeFileSync(inFolder('out'), 'older');
  const { code, stderr } = await run([...args, '-o', 'out'], (await startProxy(faults)).url);
  expect(stderr).toContain(message);
  expect(code).toBe(1);
  expect(readFileSync(inFolder('out'), 'utf8')).toBe('older');
});
