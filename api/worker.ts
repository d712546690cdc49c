import { move, workerData } from 'piscina';
import { DiskBlobStore } from '../persistence/disk/disk-blob-store.js';
import { answerTask, type TaskMessage } from '../src/runtime/task.js';
import { Cache } from '../src/storage/cache.js';
import { Catalog } from '../src/storage/catalog.js';

// The entry of a worker thread.

export interface WorkerSettings {
  readonly data: string;
  readonly cacheBytes: number;
}

const { data, cacheBytes } = workerData as WorkerSettings;
const blobs = new DiskBlobStore(data);
const resources = { blobs, catalog: await Catalog.open(blobs), cache: new Cache(cacheBytes) };

/** A chunk is moved to the main thread as bare bytes, not copied. */
export default async function runTask(message: TaskMessage): Promise<unknown> {
  const reply = await answerTask(message, resources);
  return reply instanceof Uint8Array ? move(reply) : reply;
}
