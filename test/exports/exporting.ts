import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { LocalQueue } from '../../persistence/queue/local-queue.js';
import { ExportStore } from '../../src/exports/export-store.js';
import { Stepper } from '../../src/exports/stepper.js';
import { filesIn, startInstance } from '../support/services.js';

/** A sort of 10,000 rows, which has spills and more sections than there are lanes. */
export const SORTED = 'SELECT a.id AS x, b.id AS y FROM nums a JOIN nums b ON a.k = b.k ORDER BY b.k DESC, a.id % 7';

/** Instances with these options run nothing until a test does a step or adds a worker. */
export const IDLE = {
  runsExports: false,
  budgets: { batchRows: 64, taskRows: 256, threads: 2, taskWork: 2 ** 14, blockBytes: 512, chunkBytes: 4096 },
};

export function sha256(bytes) {
  return createHash('sha256').update(bytes).digest('hex');
}

export function until(check) {
  return vi.waitUntil(check, { timeout: 50_000, interval: 20 });
}

export async function create(client, sql, options = {}) {
  const response = await client.post('/v1/exports').send({ sql, ...options });
  expect(response.status, response.text).toBe(202);
  return response.body;
}

export async function describeExport(client, id) {
  return (await client.get(`/v1/exports/${id}`).expect(200)).body;
}

export function ending(client, id) {
  return until(async () => {
    const described = await describeExport(client, id);
    return described.expires_at !== null && described;
  });
}

/** The body is a Buffer, or a problem. */
export function download(client, id, route = 'download') {
  return client.get(`/v1/exports/${id}/${route}`).parse((response, done) => {
    buffer(response).then((bytes) => done(null, response.statusCode < 400 ? bytes : JSON.parse(String(bytes))), done);
  });
}

/** Waits for success, downloads the file, and checks that it is the parts end to end. */
export async function finished(client, id) {
  const described = await ending(client, id);
  expect(described.error).toBeUndefined();
  expect(described).toMatchObject({ status: 'succeeded', progress: 1 });
  return { ...described, file: await verified(download(client, id), described) };
}

async function verified(request, { parts, bytes }) {
  const { body: file } = await request.expect(200);
  let offset = 0;
  const checksums = parts.map((part) => sha256(file.subarray(offset, (offset += part.bytes))));
  expect(checksums).toEqual(parts.map((part) => part.sha256));
  expect([offset, bytes]).toEqual([file.length, file.length]);
  return file;
}

/** The same for a split export: the manifest's files, each with its bytes as `file`. */
export async function finishedFiles(client, id) {
  expect((await ending(client, id)).error).toBeUndefined();
  const { files } = (await client.get(`/v1/exports/${id}/manifest`).expect(200)).body;
  for (const [number, entry] of files.entries())
    entry.file = await verified(download(client, id, `files/${number}`), entry);
  return files;
}

export async function exported(client, sql, options = {}) {
  return finished(client, (await create(client, sql, options)).id);
}

export async function streamed(client, sql, options = {}) {
  return (await client.query(sql, { format: 'ndjson', ...options }).expect(200)).text;
}

/** The files of all exports in one of their folders: `data`, `spills`, `parts` or `log`. */
export function runFiles({ data }, folder) {
  return filesIn(data, 'exports/runs').filter((file) => file.split('/').at(-2) === folder);
}

export async function removeAll(client) {
  const { body } = await client.get('/v1/exports').expect(200);
  for (const { id } of body.data) await client.delete(`/v1/exports/${id}`).expect(204);
}

/** Another instance, which runs exports until the end of the test. */
export async function addWorker(dogear, options = {}) {
  const worker = await startInstance({ ...dogear.options, runsExports: true, ...options });
  onTestFinished(worker.stop);
  return worker;
}

/** Does single steps of an export, so that a test can act between any two. */
export function stepperFor({ service }, id, scheduler = undefined) {
  const runtime = { ...service.writes.runtime, scheduler };
  const store = new ExportStore(runtime.blobs);
  const stepper = new Stepper(runtime, store, new LocalQueue(() => undefined));
  const step = (lane) => stepper.step({ exportId: id, lane });
  const prepare = async () => {
    while (!(await store.open(id)).preparation.sections) await step(0);
  };
  return { step, prepare, blobs: runtime.blobs };
}
