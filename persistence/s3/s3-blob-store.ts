import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { paginateListObjectsV2, S3, type S3ClientConfig, S3ServiceException } from '@aws-sdk/client-s3';
import type { BlobInfo, BlobStore, ByteRange } from '../../src/storage/blob-store.js';
import { reaching } from '../unavailable.js';
import { Outage } from './outage.js';

const STORE = 'data store';

/** For connecting, and for silence on a connection. The SDK has no limit of its own. */
const TIMEOUT_MS = 3000;
const PROBE_TIMEOUT_MS = 1500;
/** An upload of this size may keep a slow link from carrying anything else. */
const LARGE_BYTES = 256 * 1024;
const CONFLICT_ATTEMPTS = 6;
const PARALLEL_DELETES = 16;

function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

function createClient(timeoutMs: number, keepAlive: boolean, config?: S3ClientConfig): S3 {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL } = process.env;
  const hasEndpoint = [AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL].some(Boolean);
  // The SDK's notice about future releases would be the one line of the log that is not JSON.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  return new S3({
    // A store other than Amazon's seldom has a host name for each bucket, or a region.
    ...(hasEndpoint && { forcePathStyle: true, region: process.env.AWS_REGION ?? 'us-east-1' }),
    // The connection timeout includes the wait for a free socket, so there must always be one.
    requestHandler: {
      connectionTimeout: timeoutMs,
      socketTimeout: timeoutMs,
      httpAgent: { maxSockets: Infinity, keepAlive },
      httpsAgent: { maxSockets: Infinity, keepAlive },
    },
    // Dogear checks what it reads against checksums of its own.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    ...config,
  });
}

/** The SDK's own collector may answer with a part of a shared buffer. */
async function collect(body: Readable): Promise<Uint8Array> {
  const chunks = (await body.toArray()) as Buffer[];
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}

/** Blobs as objects below `s3://bucket/prefix`. The endpoint and credentials come from the SDK's usual sources. */
export class S3BlobStore implements BlobStore {
  private readonly s3 = createClient(TIMEOUT_MS, true);
  /** It has one attempt, so it must not meet a kept connection that has gone stale. */
  private readonly prober = createClient(PROBE_TIMEOUT_MS, false, {
    maxAttempts: 1,
    credentials: this.s3.config.credentials,
  });
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly outage = new Outage(
    () => this.prober.headObject(this.object('store.json')),
    (error) => statusOf(error) === undefined,
  );

  constructor(
    url: string,
    private readonly keysPerPage = 1000,
  ) {
    const [bucket = '', ...folders] = url.slice('s3://'.length).split('/').filter(Boolean);
    this.bucket = bucket;
    this.prefix = folders.map((folder) => `${folder}/`).join('');
  }

  /** Only the wait for the reply's head is watched. A body that stops arriving meets the socket's timeout. */
  get(key: string, range?: ByteRange): Promise<Uint8Array | undefined> {
    // HTTP has no empty range, and a store answers a malformed one with the whole object.
    const Range = range && `bytes=${range.offset}-${range.offset + Math.max(range.length, 1) - 1}`;
    const reading = this.outage
      .watch((abortSignal) => this.s3.getObject({ ...this.object(key), Range }, { abortSignal }))
      .then(
        async ({ Body }) => (await collect(Body as Readable)).subarray(0, range?.length),
        (error: Error) => {
          // A missing bucket is a 404 too, and must not pass for an empty one.
          if (error.name === 'NoSuchKey') return undefined;
          if (statusOf(error) === 416) return new Uint8Array(0);
          throw error;
        },
      );
    return reaching(STORE, reading);
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await reaching(STORE, this.upload(key, bytes));
  }

  /** The SDK sends a put again if its answer is lost, so the blob that refuses this one may be the caller's own. */
  putIfAbsent(key: string, bytes: Uint8Array): Promise<boolean> {
    return reaching(STORE, this.claim(key, bytes));
  }

  list(folder: string): Promise<BlobInfo[]> {
    return this.attempt(async (abortSignal) => {
      const blobs: BlobInfo[] = [];
      const pages = paginateListObjectsV2(
        { client: this.s3, pageSize: this.keysPerPage },
        { Bucket: this.bucket, Prefix: `${this.prefix}${folder}/` },
        { abortSignal },
      );
      for await (const { Contents = [] } of pages) {
        for (const { Key = '', LastModified } of Contents)
          blobs.push({ key: Key.slice(this.prefix.length), modified: Number(LastModified) });
      }
      return blobs;
    });
  }

  /** Object by object, because stores disagree on the checksum that a bulk delete needs. */
  async delete(key: string): Promise<void> {
    const keys = [...(await this.list(key)).map((blob) => blob.key), key];
    const deleteOne = (one: string) =>
      this.attempt((abortSignal) => this.s3.deleteObject(this.object(one), { abortSignal }));
    while (keys.length > 0) await Promise.all(keys.splice(0, PARALLEL_DELETES).map(deleteOne));
  }

  private async claim(key: string, bytes: Uint8Array): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      try {
        await this.upload(key, bytes, '*');
        return true;
      } catch (error) {
        if (statusOf(error) === 412) return false;
        // A 409 says that another request for the key was under way, not that it won.
        if (statusOf(error) !== 409 || attempt === CONFLICT_ATTEMPTS) throw error;
        await sleep(Math.random() * 20 * 2 ** attempt);
      }
    }
  }

  private upload(key: string, Body: Uint8Array, IfNoneMatch?: string): Promise<unknown> {
    const send = (abortSignal?: AbortSignal) =>
      this.s3.putObject({ ...this.object(key), Body, IfNoneMatch }, { abortSignal });
    return Body.length < LARGE_BYTES ? this.outage.watch(send) : this.outage.guard(send);
  }

  private object(key: string) {
    return { Bucket: this.bucket, Key: this.prefix + key };
  }

  private attempt<T>(operation: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return reaching(STORE, this.outage.watch(operation));
  }
}
