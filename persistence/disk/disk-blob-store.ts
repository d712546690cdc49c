import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { link, mkdir, open, readdir, rename, rm, stat, unlink } from 'node:fs/promises';
import path from 'node:path';
import type { BlobInfo, BlobStore, ByteRange } from '../../src/storage/blob-store.js';
import { reaching } from '../unavailable.js';
import { readRange } from './read-range.js';

const UNFINISHED = '.unfinished';

/** The operation's result, or undefined if it fails with this error code. */
async function unless<T>(code: string, operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}

/** Gives a finished file its name, and says whether it got it. */
type Naming = (temporary: string, file: string) => Promise<boolean>;

const replaceName: Naming = (temporary, file) => rename(temporary, file).then(() => true);

/** A hard link, unlike a rename, fails if its name is taken. */
const claimName: Naming = async (temporary, file) =>
  (await unless(
    'EEXIST',
    link(temporary, file).then(() => true),
  )) ?? false;

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** Blobs as files in a directory, which several processes may share. */
export class DiskBlobStore implements BlobStore {
  private readonly root: string;

  constructor(root: string) {
    this.root = path.resolve(root);
  }

  get(key: string, range?: ByteRange): Promise<Uint8Array | undefined> {
    return reaching('data store', unless('ENOENT', readRange(this.fileOf(key), range)));
  }

  /** Every query asks for the commit after the last. A lookup of a name costs far less than a trip to the thread pool. */
  lacks(key: string): boolean {
    try {
      return statSync(this.fileOf(key), { throwIfNoEntry: false }) === undefined;
    } catch {
      return false;
    }
  }

  async put(key: string, bytes: Uint8Array, durability = 'durable'): Promise<void> {
    await reaching('data store', this.publish(key, bytes, durability === 'durable', replaceName));
  }

  putIfAbsent(key: string, bytes: Uint8Array): Promise<boolean> {
    return reaching('data store', this.publish(key, bytes, true, claimName));
  }

  list(folder: string): Promise<BlobInfo[]> {
    return reaching('data store', this.walk(folder));
  }

  delete(key: string): Promise<void> {
    return reaching('data store', rm(this.fileOf(key), { recursive: true, force: true, maxRetries: 3 }));
  }

  private fileOf(key: string): string {
    return path.join(this.root, key);
  }

  private async walk(folder: string): Promise<BlobInfo[]> {
    const blobs: BlobInfo[] = [];
    for (const name of (await unless('ENOENT', readdir(this.fileOf(folder)))) ?? []) {
      const key = `${folder}/${name}`;
      const stats = await unless('ENOENT', stat(this.fileOf(key)));
      if (stats?.isDirectory()) for (const blob of await this.walk(key)) blobs.push(blob);
      else if (stats) blobs.push({ key, modified: stats.mtimeMs });
    }
    return blobs;
  }

  /** Writes under a temporary name beside the file, so that readers see all of it or nothing. */
  private async publish(key: string, bytes: Uint8Array, durable: boolean, name: Naming): Promise<boolean> {
    const file = this.fileOf(key);
    const folder = path.dirname(file);
    const temporary = path.join(folder, `${UNFINISHED}-${randomUUID()}`);
    let created: string | undefined;
    try {
      // Each call waits for the thread pool, which is much of what a small commit costs.
      let handle = await unless('ENOENT', open(temporary, 'wx'));
      if (!handle) created = await mkdir(folder, { recursive: true });
      handle ??= await open(temporary, 'wx');
      try {
        await handle.writeFile(bytes);
        if (durable) await handle.sync();
      } finally {
        await handle.close();
      }
      if (!(await name(temporary, file))) return false;
    } finally {
      await unless('ENOENT', unlink(temporary));
    }
    if (!durable) return true;
    await syncFolder(folder);
    for (let made = folder; created !== undefined && made.length >= created.length;)
      await syncFolder((made = path.dirname(made)));
    return true;
  }
}
