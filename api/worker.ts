import { move, transferableSymbol, valueSymbol, workerData } from 'piscina';
import { openBlobStore } from '../persistence/open-blob-store.js';
import type { PartMessage } from '../src/exports/encode-part.js';
import { answerTask, type TaskMessage } from '../src/runtime/task.js';
import type { Answer } from '../src/runtime/threads.js';
import { Cache } from '../src/storage/cache.js';
import { Catalog } from '../src/storage/catalog.js';
import { DogearError } from '../src/types/errors.js';

// The entry of a worker thread.

export interface WorkerSettings {
  readonly data: string;
  readonly cacheBytes: number;
}

const { data, cacheBytes } = workerData as WorkerSettings;
const blobs = await openBlobStore(data);
const resources = { blobs, catalog: await Catalog.open(blobs), cache: new Cache(cacheBytes) };

/** An error loses its class on the way to another thread, so its fields travel instead. */
export type Reply = Answer<unknown> | { readonly error: Pick<DogearError, 'code' | 'message' | 'details'> };

/** The file formats and their libraries are loaded only for an export. */
async function answerPart(message: PartMessage) {
  return (await import('../src/exports/encode-part.js')).encodePart(message, resources);
}

export default async function answer(message: TaskMessage | PartMessage): Promise<unknown> {
  try {
    const reply = await (message.kind === 'task' ? answerTask(message, resources) : answerPart(message));
    return reply.bytes?.buffer instanceof ArrayBuffer
      ? move({ [transferableSymbol]: [reply.bytes.buffer], [valueSymbol]: reply })
      : reply;
  } catch (error) {
    if (!(error instanceof DogearError)) throw error;
    return { error: { code: error.code, message: error.message, details: error.details } } satisfies Reply;
  }
}
