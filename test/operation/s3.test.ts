import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { S3 } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { requireConditionalWrites } from '../../persistence/open-blob-store.js';
import { S3BlobStore } from '../../persistence/s3/s3-blob-store.js';
import { createClient } from '../support/client.js';
import { startRedis } from '../support/processes.js';
import { hasProgram } from '../support/programs.js';
import { useS3 } from '../support/s3.js';
import { NUMS_CSV, startInstance } from '../support/services.js';

const SORT = 'SELECT id FROM nums ORDER BY -id';

describe.skipIf(!hasProgram('minio') || !hasProgram('redis-server'))('with S3', () => {
  const s3 = useS3();
  let redis;
  beforeAll(async () => void (redis = await startRedis()));
  afterAll(() => redis.stop());

  async function start(options = {}) {
    const instance = await startInstance({ data: s3.server.data, redis: redis.url, ...options });
    onTestFinished(instance.stop);
    return createClient(() => [instance]);
  }

  /** Puts a proxy before the server. `interfere` may change a request's headers, or take it over and return true. */
  async function useProxy(interfere) {
    const proxy = createServer((incoming, outgoing) => {
      const { url, method, headers } = incoming;
      const relay = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      const pass = () => incoming.pipe(request(s3.server.url + url, { method, headers }, relay));
      if (!interfere(incoming, outgoing, pass)) pass();
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    vi.stubEnv('AWS_ENDPOINT_URL_S3', `http://127.0.0.1:${proxy.address().port}`);
    onTestFinished(() => {
      vi.stubEnv('AWS_ENDPOINT_URL_S3', s3.server.url);
      proxy.close().closeAllConnections();
    });
  }

  test('a sort by worker threads continues elsewhere, is a 503 while S3 is away, and works afterwards', async () => {
    const [first, second] = [await start({ threads: 1 }), await start()];
    await first.load('nums', NUMS_CSV).expect(200);
    const token = (await first.query(SORT, { limit: 1 }).expect(200)).body.next_cursor;

    await s3.server.stop();
    for (const { status, body } of [await second.fetch(token), await second.write('CREATE TABLE t (id int)')])
      expect([status, body.code]).toEqual([503, 'store_unavailable']);

    await s3.start();
    const { body } = await vi.waitFor(() => second.fetch(token, { limit: 1 }).expect(200), 30_000);
    expect(body.data).toEqual([{ id: 998 }]);
  });

  test('a frozen server is unavailable, and works once it thaws', async () => {
    const blobs = new S3BlobStore('s3://dogear/frozen');
    await blobs.put('a', Uint8Array.of(7));
    s3.server.child.kill('SIGSTOP');
    // The signal takes a moment to reach every thread.
    let first;
    while (!(first instanceof Error)) first = await blobs.get('a').catch((error) => error);
    const errors = [first, await blobs.list('a').catch((error) => error)];
    s3.server.child.kill('SIGCONT');
    expect(errors.map(({ code }) => code)).toEqual(['store_unavailable', 'store_unavailable']);
    // The second did not wait for a timeout of its own.
    expect(errors[1].cause).toBe(errors[0].cause);
    expect(await vi.waitFor(() => blobs.get('a'), 30_000)).toEqual(Uint8Array.of(7));
  });

  test.each(['get', 'put', 'putIfAbsent', 'list', 'delete'])(
    '%s does not spend all its attempts on a silent server',
    async (operation) => {
      const methods = [];
      await useProxy(({ method }) => methods.push(method));
      const bytes = operation.startsWith('put') ? Uint8Array.of(1) : undefined;
      const failing = new S3BlobStore('s3://dogear/silent')[operation]('a', bytes);
      await expect(failing).rejects.toMatchObject({ code: 'store_unavailable' });
      expect(methods.filter((method) => method !== 'HEAD').length).toBeLessThan(3);
    },
  );

  test('a slow request goes on while the server answers others', async () => {
    let slow;
    await useProxy(({ method }, outgoing, pass) => {
      if (method !== 'HEAD') return (slow = pass);
      outgoing.on('finish', () => slow());
      return false;
    });
    expect(await new S3BlobStore('s3://dogear/slow').get('a')).toBeUndefined();
  });

  test('a large upload goes on even if it keeps all else from getting through', async () => {
    let isBlocked = true;
    let upload;
    await useProxy(({ method }, _, pass) => {
      if (method === 'PUT') upload = pass;
      return isBlocked;
    });
    const blobs = new S3BlobStore('s3://dogear/large');
    const putting = blobs.put('a', new Uint8Array(2 ** 20));
    await expect(blobs.get('b')).rejects.toMatchObject({ code: 'store_unavailable' });
    isBlocked = false;
    upload();
    await putting;
    expect(await vi.waitFor(() => blobs.get('a'), 30_000)).toHaveLength(2 ** 20);
  });

  test('a missing bucket is unavailable, not empty', async () => {
    await expect(new S3BlobStore('s3://missing').get('a')).rejects.toMatchObject({ code: 'store_unavailable' });
  });

  test('a conditional put that meets a conflict is sent again', async () => {
    let conflicts = 2;
    await useProxy((incoming, outgoing) => {
      if (!incoming.headers['if-none-match'] || conflicts-- <= 0) return false;
      return outgoing.writeHead(409).end('<Error><Code>ConditionalRequestConflict</Code></Error>');
    });
    const blobs = new S3BlobStore('s3://dogear/conflict');
    expect(await blobs.putIfAbsent('a', Uint8Array.of(1))).toBe(true);
    expect([conflicts, await blobs.get('a')]).toEqual([-1, Uint8Array.of(1)]);
  });

  test('a store that ignores If-None-Match is refused, and the check leaves nothing', async () => {
    // The signature covers the header, so the proxy drops both, and the bucket must be open.
    const admin = new S3({ forcePathStyle: true });
    const Resource = ['arn:aws:s3:::careless', 'arn:aws:s3:::careless/*'];
    const Statement = [{ Effect: 'Allow', Principal: '*', Action: 's3:*', Resource }];
    await admin.createBucket({ Bucket: 'careless' });
    await admin.putBucketPolicy({ Bucket: 'careless', Policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
    await requireConditionalWrites(new S3BlobStore('s3://careless'));
    await useProxy(({ headers }) => {
      delete headers.authorization;
      delete headers['if-none-match'];
    });
    await expect(start({ data: 's3://careless' })).rejects.toThrow('does not honour conditional writes');
    expect((await admin.listObjectsV2({ Bucket: 'careless' })).KeyCount).toBe(0);
  });
});
