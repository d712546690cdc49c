import fs from 'node:fs';
import { promisify } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import type { ByteRange } from '../../src/storage/blob-store.js';

/** A read up to this long does not first ask for the file's size. */
const SHORT_READ_BYTES = 2 ** 20;

const read = promisify(fs.read);

/** A worker thread has nothing else to do, and blocking costs it much less than going through the thread pool. */
const io = isMainThread
  ? {
      open: promisify(fs.open),
      stat: promisify(fs.fstat),
      read: async (fd: number, bytes: Uint8Array, at: number, length: number, position: number) =>
        (await read(fd, bytes, at, length, position)).bytesRead,
      close: promisify(fs.close),
    }
  : { open: fs.openSync, stat: (fd: number) => fs.fstatSync(fd), read: fs.readSync, close: fs.closeSync };

/** As much of the range as the file has, in a buffer of its own. */
export async function readRange(file: string, range?: ByteRange): Promise<Uint8Array> {
  const fd = await io.open(file, 'r');
  try {
    const offset = range?.offset ?? 0;
    let length = range?.length ?? Infinity;
    if (length > SHORT_READ_BYTES) length = Math.max(0, Math.min(length, (await io.stat(fd)).size - offset));
    const bytes = new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
    let filled = 0;
    for (let count = 1; count > 0 && filled < length; filled += count) {
      count = await io.read(fd, bytes, filled, length - filled, offset + filled);
    }
    return bytes.subarray(0, filled);
  } finally {
    await io.close(fd);
  }
}
