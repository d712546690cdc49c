import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { limitError } from '../types/errors.js';
import { LIMITS } from '../types/limits.js';
import { fileError } from './incoming-file.js';

const MAGIC = Buffer.of(0x1f, 0x8b);
const CHUNK_BYTES = 256 * 1024;

/** Reads any number of gzip members, end to end. */
export async function* inflated(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let sent = 0;
  let size = 0;
  let sourceError: unknown;
  const input = Readable.from(source, { objectMode: false });
  input.on('error', (error) => gunzip.destroy((sourceError = error)));
  input.on('data', (bytes: Buffer) => (sent += bytes.length)).pipe(gunzip);
  try {
    for await (const bytes of gunzip as AsyncIterable<Buffer>) {
      if ((size += bytes.length) > Math.max(LIMITS.decodedBytes, sent * LIMITS.gzipRatio)) break;
      yield bytes;
    }
  } catch (error) {
    throw error === sourceError ? error : fileError(`the gzip stream is damaged: ${(error as Error).message}`);
  } finally {
    input.destroy();
  }
  if (!gunzip.readableEnded) {
    const message = `the gzip stream grows to more than ${LIMITS.gzipRatio} times its size; send the file uncompressed`;
    throw limitError('program_limit_exceeded', message);
  }
  // zlib stops without complaint at a zero byte after a member.
  if (gunzip.bytesWritten < sent) throw fileError('the gzip stream is damaged: other bytes follow its end');
}

/** The bytes, decompressed if they start as gzip does. No file that can be loaded otherwise starts so. */
export async function* gunzipped(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  const head: Uint8Array[] = [];
  for (let length = 0; length < MAGIC.length;) {
    const next = await chunks.next();
    if (next.done) break;
    head.push(next.value);
    length += next.value.length;
  }
  async function* whole() {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  try {
    yield* Buffer.concat(head, MAGIC.length).equals(MAGIC) ? inflated(whole()) : whole();
  } finally {
    // A reader may stop within the head. This waits behind any read that is under way, which a failure must not.
    chunks.return?.().catch(() => undefined);
  }
}
