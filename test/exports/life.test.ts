import { mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LOCAL_CALLER } from '../../api/http/loopback.js';
import { DEFAULTS } from '../../api/settings.js';
import { startWorkerThreads } from '../../api/worker-threads.js';
import { LANES } from '../../src/exports/export-log.js';
import { ExportStore } from '../../src/exports/export-store.js';
import { Sweeper } from '../../src/exports/sweeper.js';
import { Scheduler } from '../../src/runtime/scheduler.js';
import { hasCode } from '../../src/types/errors.js';
import { createClient, range } from '../support/client.js';
import { metric } from '../support/operation.js';
import { hasProgram } from '../support/programs.js';
import { describeOnBothStores, filesIn, useInstances } from '../support/services.js';
import {
  addWorker,
  create,
  describeExport,
  download,
  ending,
  finished,
  IDLE,
  removeAll,
  runFiles,
  SORTED,
  stepperFor,
  streamed,
  until,
} from './exporting.js';

const SCAN = 'SELECT * FROM nums';

function cleanAfterEach(dogear) {
  afterEach(async () => {
    vi.restoreAllMocks();
    vi.useRealTimers();
    await removeAll(dogear);
  });
}

/** An export with its breakers finished and one part written. */
async function begun(dogear, sql) {
  const { id } = await create(dogear, sql);
  const stepper = stepperFor(dogear.instances[0], id);
  await stepper.prepare();
  await stepper.step(0);
  return { id, ...stepper };
}

async function expectWhole(dogear, id, sql) {
  expect(String((await finished(dogear, id)).file)).toBe(await streamed(dogear, sql));
}

/** Runs `first` before each upload of a part. */
function beforeUpload(blobs, first) {
  const put = blobs.put.bind(blobs);
  vi.spyOn(blobs, 'put').mockImplementation(async (key, ...rest) => {
    if (key.includes('/data/')) await first();
    return put(key, ...rest);
  });
}

describeOnBothStores(
  'exports',
  (dogear) => {
    cleanAfterEach(dogear);
    const withKey = (key, sql) => dogear.post('/v1/exports').set('Idempotency-Key', key).send({ sql });

    test('wait for a worker, and are listed newest first', async () => {
      const first = await create(dogear, SCAN);
      expect(first).toMatchObject({ status: 'queued', rows: 0, progress: 0, parts: [], expires_at: null });
      await until(() => Date.now() > Date.parse(first.created_at));
      const second = await create(dogear, 'SELECT 1', { format: 'csv' });
      await dogear.get('/v1/exports').expect(200, { data: [second, first] });
      expect((await download(dogear, first.id).expect(409)).body.code).toBe('not_ready');
      await addWorker(dogear);
      await expectWhole(dogear, first.id, SCAN);
    });

    test('stand still while paused', async () => {
      const { id, step } = await begun(dogear, SCAN);
      const { body: paused } = await dogear.post(`/v1/exports/${id}/pause`).expect(200);
      expect(paused).toMatchObject({ status: 'paused', rows: 300 });
      expect(await step(1)).toBe(false);
      const other = await create(dogear, SCAN);
      const worker = await addWorker(dogear);
      await finished(dogear, other.id);
      await dogear.post(`/v1/exports/${id}/pause`).expect(200, paused);
      await createClient(() => [worker])
        .post(`/v1/exports/${id}/resume`)
        .expect(200);
      await expectWhole(dogear, id, SCAN);
      expect((await dogear.post(`/v1/exports/${id}/pause`).expect(200)).body.status).toBe('succeeded');
    });

    test('honour an Idempotency-Key across instances, until deleted', async () => {
      const [a, b] = await Promise.all([withKey('k', SCAN).expect(202), withKey('k', SCAN).expect(202)]);
      expect(a.body).toEqual(b.body);
      await withKey('k', 'SELECT 1').expect(400);
      expect((await dogear.get('/v1/exports')).body.data).toHaveLength(1);
      await dogear.delete(`/v1/exports/${a.body.id}`).expect(204);
      const { body } = await withKey('k', 'SELECT 1').expect(202);
      await addWorker(dogear);
      await expectWhole(dogear, body.id, 'SELECT 1');
    });

    test('read the snapshot that they began at, or were given', async () => {
      const { body } = await dogear.write('CREATE TABLE t (n integer); INSERT INTO t VALUES (1)').expect(200);
      const early = await create(dogear, 'SELECT n FROM t');
      await dogear.write('DROP TABLE t').expect(200);
      const late = await create(dogear, 'SELECT n FROM t', { snapshot: body.snapshot });
      await addWorker(dogear);
      for (const { id } of [early, late]) {
        expect(await finished(dogear, id)).toMatchObject({ snapshot: body.snapshot, file: Buffer.from('{"n":1}\n') });
      }
    });

    test('compute deleted spills again, and keep none at the end', async () => {
      const { id } = await begun(dogear, SORTED);
      const spills = runFiles(dogear, 'spills');
      expect(spills).not.toEqual([]);
      for (const file of spills) rmSync(file);
      await addWorker(dogear);
      await expectWhole(dogear, id, SORTED);
      await until(() => runFiles(dogear, 'spills').length === 0);
    });

    test('take turns, and leave nothing when deleted while running', async () => {
      const endless = await create(
        dogear,
        'SELECT a.id FROM nums a, nums b, nums c, nums d WHERE a.k + b.k + c.k + d.k < 0',
      );
      const { service } = await addWorker(dogear);
      await until(async () => (await describeExport(dogear, endless.id)).status === 'running');
      const small = await create(dogear, 'SELECT 1');
      await service.collect();
      await finished(dogear, small.id);
      expect((await describeExport(dogear, endless.id)).status).toBe('running');
      await removeAll(dogear);
      await dogear.get(`/v1/exports/${endless.id}`).expect(404);
      await until(() => filesIn(dogear.data, 'exports').length === 0);
    });

    test('fail at --max-spill but not at --max-run-time', async () => {
      const [sort, scan] = [await create(dogear, SORTED), await create(dogear, 'SELECT count(*) FROM nums')];
      await addWorker(dogear, { maxSpillBytes: 10_000, maxRunMs: 0 });
      expect((await ending(dogear, sort.id)).error).toMatchObject({ code: 'limit_exceeded', sqlstate: '53400' });
      expect((await finished(dogear, scan.id)).rows).toBe(1);
    });
  },
  IDLE,
);

describe('step by step', () => {
  const dogear = useInstances('LMDB', IDLE);
  cleanAfterEach(dogear);

  test.each([
    SCAN,
    'SELECT * FROM nums ORDER BY k',
    'SELECT a.id FROM nums a JOIN nums b ON a.id = b.id',
    'SELECT a.id, random() FROM nums a, nums b WHERE a.id + b.id < 50 AND b.id < 50',
  ])('progress only rises: %s', async (sql) => {
    const { id } = await create(dogear, sql);
    const { step } = stepperFor(dogear.instances[0], id);
    const seen = [];
    for (const lane of range(0, LANES)) {
      for (let more = true; more; seen.push((await describeExport(dogear, id)).progress)) more = await step(lane);
    }
    expect(seen).toEqual(seen.toSorted((a, b) => a - b));
    expect(seen.some((progress) => progress > 0 && progress < 1)).toBe(true);
    expect(seen.at(-1)).toBe(1);
  });

  test('a worker that stalls in a step changes nothing when it wakes', async () => {
    const { id, step, blobs } = await begun(dogear, SCAN);
    beforeUpload(blobs, () => addWorker(dogear).then(() => ending(dogear, id)));
    await step(1);
    await expectWhole(dogear, id, SCAN);
    expect(runFiles(dogear, 'data')).toHaveLength((await describeExport(dogear, id)).parts.length);
  });

  test('a step that outlives a delete removes what it wrote', async () => {
    const { step, blobs } = await begun(dogear, SCAN);
    beforeUpload(blobs, () => removeAll(dogear));
    await step(1);
    expect(filesIn(dogear.data, 'exports')).toEqual([]);
  });

  test('a step that a delete breaks ends quietly', async () => {
    const { step, blobs } = await begun(dogear, SCAN);
    beforeUpload(blobs, () => removeAll(dogear).then(() => Promise.reject(new Error('ENOENT'))));
    expect(await step(1)).toBe(false);
  });

  test('a spill that lands after its step and a delete is removed', async () => {
    const { id } = await create(dogear, SORTED);
    const { step, blobs } = stepperFor(dogear.instances[0], id);
    const put = blobs.put.bind(blobs);
    let land;
    vi.spyOn(blobs, 'put')
      .mockImplementationOnce((...args) => new Promise((done) => (land = () => put(...args).then(done))))
      .mockRejectedValueOnce(new Error('away'));
    await expect(step(0)).rejects.toThrow('away');
    await removeAll(dogear);
    await land();
    await until(() => filesIn(dogear.data, 'exports').length === 0);
  });

  test('so is one that a thread writes for a task that its step gave up', async () => {
    const { id } = await create(dogear, SORTED);
    const { runtime } = dogear.instances[0].service.writes;
    let land;
    const late = (key) => new Promise((_, end) => (land = () => runtime.blobs.put(key, Uint8Array.of(1)).then(end)));
    const send = vi
      .fn()
      .mockRejectedValueOnce(new Error('away'))
      .mockImplementationOnce((_, { query }) => late(`${query.spillFolder}/late`))
      .mockRejectedValue(new Error('away'));
    const scheduler = new Scheduler({ count: 2, send }, false);
    const { step } = stepperFor(dogear.instances[0], id, scheduler);
    await expect(step(0)).rejects.toThrow('away');
    await removeAll(dogear);
    await land();
    await until(() => filesIn(dogear.data, 'exports').length === 0);
  });

  test('a pause that races a delete leaves nothing', async () => {
    const { id } = await create(dogear, SCAN);
    const { exports, writes } = dogear.instances[0].service;
    const { blobs } = writes.runtime;
    const claim = blobs.putIfAbsent.bind(blobs);
    vi.spyOn(blobs, 'putIfAbsent').mockImplementationOnce((...args) => removeAll(dogear).then(() => claim(...args)));
    await expect(exports.setPaused(id, LOCAL_CALLER, true)).rejects.toMatchObject({ code: 'not_found' });
    expect(filesIn(dogear.data, 'exports')).toEqual([]);
  });

  test.each([
    ['its first read', 'get', false],
    ['its refused put', 'putIfAbsent', true],
  ] as const)('a create is accepted if the export of its key is deleted after %s', async (_, method, isRefused) => {
    const { exports, writes } = dogear.instances[0].service;
    const request = { sql: SCAN, parameters: [], format: 'csv', compression: 'none' } as const;
    const { definition } = await exports.create(LOCAL_CALLER, request, 'key');
    const { blobs } = writes.runtime;
    const original = blobs[method].bind(blobs);
    // The put is reached only if the export came after the first read.
    if (isRefused) vi.spyOn(blobs, 'get').mockResolvedValueOnce(undefined);
    vi.spyOn(blobs, method).mockImplementationOnce(async (...args) => {
      const result = await original(...args);
      await removeAll(dogear);
      return result;
    });
    expect((await exports.create(LOCAL_CALLER, request, 'key')).definition.id).toBe(definition.id);
  });

  test('a download that races a delete is not found, rather than damaged', async () => {
    const { id } = await begun(dogear, 'SELECT 1');
    const { exports } = dogear.instances[0].service;
    const { definition, parts } = await exports.get(id, LOCAL_CALLER);
    await removeAll(dogear);
    await expect(exports.readPart(definition, parts[0])).rejects.toMatchObject({ code: 'not_found' });
  });

  test('of two workers that finish an export, the loser takes its header back', async () => {
    const { id } = await create(dogear, 'SELECT 1 WHERE false', { format: 'csv' });
    const [loser, winner] = dogear.instances.map((instance) => stepperFor(instance, id));
    await loser.prepare();
    beforeUpload(loser.blobs, () => winner.step(0));
    await loser.step(0);
    expect((await finished(dogear, id)).parts).toHaveLength(1);
    expect(runFiles(dogear, 'data')).toHaveLength(1);
  });

  test('a worker counts its steps, rows, bytes and outcomes', async () => {
    const [good, bad] = [await create(dogear, SCAN), await create(dogear, 'SELECT 1 / (id - id) FROM nums')];
    const worker = await addWorker(dogear);
    const { bytes, parts } = await finished(dogear, good.id);
    await ending(dogear, bad.id);
    const read = (name) => metric(worker, `dogear_${name}`);
    await until(async () => (await read('export_steps_running')) === 0);
    const ended = ['succeeded', 'failed'].map((status) => `exports_ended_total{status="${status}"}`);
    const names = ['export_rows_total', 'export_bytes_total', ...ended];
    expect(await Promise.all(names.map(read))).toEqual([1000, bytes, 1, 1]);
    expect(await read('export_step_duration_seconds_count{outcome="ok"}')).toBeGreaterThan(parts.length);
  });

  test('the sweeper removes what a dead worker left', async () => {
    const folder = path.join(dogear.data, 'exports/runs/gone/data');
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, 'part'), 'rows');
    await begun(dogear, SCAN);
    await dogear.instances[1].service.collect();
    expect(filesIn(dogear.data, 'exports/runs/gone')).toEqual([]);
    expect(runFiles(dogear, 'data')).toHaveLength(1);
  });

  test("the sweeper queues an id that has come back, even if the store's clock is behind", async () => {
    const post = () => dogear.post('/v1/exports').set('Idempotency-Key', 'k').send({ sql: 'SELECT 1' }).expect(202);
    const { id } = (await post()).body;
    const { step, blobs } = stepperFor(dogear.instances[0], id);
    while (await step(0));
    const add = vi.fn();
    const sweeper = new Sweeper(new ExportStore(blobs), { add }, DEFAULTS.retainMs);
    await sweeper.sweep();
    await removeAll(dogear);
    await post();
    const earlier = new Date(Date.now() - 60_000);
    utimesSync(filesIn(dogear.data, 'exports/definitions')[0], earlier, earlier);
    await sweeper.sweep();
    expect(add.mock.calls).toEqual([[[{ exportId: id, lane: 0 }]]]);
  });

  test('a thread that starts while the store is away works once it is back', async () => {
    const data = path.join(dogear.data, 'mount');
    writeFileSync(data, 'not a directory');
    const threads = startWorkerThreads(1, { data, cacheBytes: 2 ** 20 });
    onTestFinished(() => threads.stop().then(() => rmSync(data)));
    const { id } = await create(dogear, SCAN);
    const { prepare, step } = stepperFor(dogear.instances[0], id, new Scheduler(threads));
    await prepare();
    await expect(step(0)).rejects.toSatisfy((error) => hasCode(error, 'store_unavailable'));
    rmSync(data);
    symlinkSync(dogear.data, data);
    await step(0);
    expect((await describeExport(dogear, id)).rows).toBe(300);
  });

  test('a lane that keeps crashing fails the export, whatever the other lanes do', async () => {
    const { id, step, blobs } = await begun(dogear, SCAN);
    beforeUpload(blobs, () => Promise.reject(new TypeError('a bug')));
    for (let attempt = 1; attempt < 3; attempt++) {
      await expect(step(1)).rejects.toThrow('a bug');
      await step(0);
    }
    await step(1);
    expect(await describeExport(dogear, id)).toMatchObject({ status: 'failed', error: { code: 'internal_error' } });
    expect(runFiles(dogear, 'data')).toEqual([]);
  });

  describe('with a damaged record', () => {
    /** An export beside a healthy one. No instance has read the record that is then damaged. */
    async function damage(folder) {
      const { id } = await begun(dogear, SCAN);
      const [file] = folder === 'definitions' ? filesIn(dogear.data, 'exports/definitions') : runFiles(dogear, folder);
      // The sweeper may have read the log so far, and would not read it again.
      const target = folder === 'log' ? path.join(file, '..', `${runFiles(dogear, 'log').length}.json`) : file;
      writeFileSync(target, readFileSync(file, 'utf8').replace('"format":1', '"format":7'));
      return { id, healthy: await create(dogear, 'SELECT 1') };
    }
    const listed = async () => (await dogear.get('/v1/exports').expect(200)).body.data;

    test.each([
      ['definitions', []],
      ['log', [{ status: 'failed', error: { code: 'data_damaged' } }]],
      ['parts', [{ status: 'running' }]],
    ])('among its %s, the others are listed and it can be deleted', async (folder, shown) => {
      const { id, healthy } = await damage(folder);
      expect((await listed()).filter((other) => other.id === id)).toMatchObject(shown);
      await dogear.delete(`/v1/exports/${id}`).expect(204);
      expect(await listed()).toEqual([healthy]);
      expect(filesIn(dogear.data, 'exports')).toHaveLength(1);
    });

    test('of a part, the worker that needs it fails the export', async () => {
      const { id } = await damage('parts');
      await stepperFor(dogear.instances[0], id).step(0);
      expect(await describeExport(dogear, id)).toMatchObject({ status: 'failed', error: { code: 'data_damaged' } });
    });

    test.each(['definitions', 'log'])('among its %s, it expires', async (folder) => {
      const { healthy } = await damage(folder);
      const { service } = dogear.instances[0];
      await service.collect().catch(() => undefined);
      expect(filesIn(dogear.data, 'exports/definitions')).toHaveLength(2);
      vi.setSystemTime(Date.now() + DEFAULTS.retainMs + 1000);
      await service.collect();
      expect(await listed()).toEqual([healthy]);
      expect(filesIn(dogear.data, 'exports')).toHaveLength(1);
    });
  });

  test('expiry counts from the end, frees the Idempotency-Key, and leaves nothing', async () => {
    const post = () => dogear.post('/v1/exports').set('Idempotency-Key', 'k').send({ sql: 'SELECT 1' }).expect(202);
    const finishAndExpire = async ({ id }) => {
      const { step } = stepperFor(dogear.instances[0], id);
      while (await step(0));
      const expiry = Date.parse((await describeExport(dogear, id)).expires_at);
      vi.setSystemTime(expiry - 1);
      await dogear.instances[0].service.collect();
      await download(dogear, id).expect(200);
      vi.setSystemTime(expiry);
      await download(dogear, id).expect(404);
      await dogear.get('/v1/exports').expect(200, { data: [] });
    };
    await finishAndExpire((await post()).body);
    const { body: again } = await post();
    expect(again.status).toBe('queued');
    await finishAndExpire(again);
    await dogear.instances[0].service.collect();
    expect(filesIn(dogear.data, 'exports')).toEqual([]);
  });

  test("another caller's export is not found", async () => {
    const { exports } = dogear.instances[0].service;
    const request = { sql: SCAN, parameters: [], format: 'csv', compression: 'none' } as const;
    const { id } = (await exports.create(LOCAL_CALLER, request, 'k')).definition;
    const attempts = [
      () => exports.get(id, 'b'),
      () => exports.setPaused(id, 'b', true),
      () => exports.remove(id, 'b'),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'not_found' });
    expect(await exports.list('b')).toEqual([]);
    expect((await exports.create('b', request, 'k')).definition.id).not.toBe(id);
    expect((await describeExport(dogear, id)).status).toBe('queued');
  });

  test.each([
    [{}, 'bad_request'],
    [{ sql: SCAN, format: 'json' }, 'bad_request'],
    [{ sql: SCAN, compression: 'zip' }, 'bad_request'],
    [{ sql: SCAN, snapshot: 1e6 }, 'bad_request'],
    [{ sql: 'SELECT nope FROM nums' }, 'sql_error'],
    [{ sql: 'DROP TABLE nums' }, 'sql_error'],
  ])('%j is refused at once', async (request, code) => {
    expect((await dogear.post('/v1/exports').send(request).expect(400)).body.code).toBe(code);
    await dogear.get('/v1/exports').expect(200, { data: [] });
  });

  test.each(['nope', '0'.repeat(32), '..%2Fx'])('the id %s is not found', async (id) => {
    for (const route of ['', '/download']) await dogear.get(`/v1/exports/${id}${route}`).expect(404);
    for (const route of ['/pause', '/resume']) await dogear.post(`/v1/exports/${id}${route}`).expect(404);
    await dogear.delete(`/v1/exports/${id}`).expect(404);
  });
});

describe.skipIf(!hasProgram('redis-server'))('with BullMQ', () => {
  const dogear = useInstances('Redis', IDLE);
  cleanAfterEach(dogear);
  const blobsOf = ({ service }) => service.writes.runtime.blobs;

  async function command(name, ...args) {
    const redis = new Redis(dogear.redis.url);
    return redis.call(name, ...args).finally(() => redis.disconnect());
  }

  test('two workers write parts of one export at once, and leave no job', async () => {
    const uploads = [0, 0];
    for (const at of [0, 1]) {
      beforeUpload(blobsOf(await addWorker(dogear)), () => (uploads[at]++, until(() => uploads[1 - at] > 0)));
    }
    const { id } = await create(dogear, SORTED);
    await expectWhole(dogear, id, SORTED);
    expect(uploads).not.toContain(0);
    expect((await describeExport(dogear, id)).parts.length).toBeGreaterThan(LANES);
    const isOfJob = (key) => key.includes(id) || /:\d+$/.test(key);
    await until(async () => !(await command('KEYS', '*')).some(isOfJob));
  });

  test('an export survives a flush of Redis in the middle of a step', async () => {
    const worker = await addWorker(dogear);
    let flushing;
    beforeUpload(blobsOf(worker), () => (flushing ??= command('FLUSHALL')));
    const { id } = await create(dogear, SORTED);
    await until(() => flushing);
    await dogear.instances[0].service.collect();
    await expectWhole(dogear, id, SORTED);
  });
});
