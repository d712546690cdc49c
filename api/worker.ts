import { workerData } from 'piscina';
import { openBlobStore } from '../persistence/open-blob-store.js';
import type { PartMessage } from '../src/exports/encode-part.js';
import type { answerTask, TaskMessage, ThreadResources } from '../src/runtime/task.js';
import type { Answer } from '../src/runtime/threads.js';
import { Cache } from '../src/storage/cache.js';
import { Catalog } from '../src/storage/catalog.js';
import { answerKeyFile, type KeyFileMessage } from '../src/tables/build-key-files.js';
import type { LoadMessage } from '../src/tables/loading/load-tasks.js';
import { answerWriteRows, type WriteRowsMessage } from '../src/tables/write-rows-task.js';
import { DogearError } from '../src/types/errors.js';

// The entry of a worker thread.

export interface WorkerSettings {
  readonly data: string;
  readonly cacheBytes: number;
}

const { data, cacheBytes } = workerData as WorkerSettings;
const blobs = await openBlobStore(data);
const cache = new Cache(cacheBytes);
let opening: Promise<Catalog> | undefined;
/** A thread that only loads rows does without the operators. */
let tasks: Promise<{ answerTask: typeof answerTask }> | undefined;

/** If the store is away, the work at hand fails and the next tries again. A thread that failed to start would end the process. */
async function openResources(): Promise<ThreadResources> {
  try {
    return { blobs, cache, catalog: await (opening ??= Catalog.open(blobs)) };
  } catch (error) {
    opening = undefined;
    throw error;
  }
}

await openResources().catch(() => undefined);

/** An error loses its class on the way to another thread, so its fields travel instead. */
export type Reply = Answer<unknown> | { readonly error: Pick<DogearError, 'code' | 'message' | 'details'> };

/** The file formats and their libraries are loaded only for an export. */
async function answerPart(message: PartMessage, resources: ThreadResources) {
  return (await import('../src/exports/encode-part.js')).encodePart(message, resources);
}

export default async function answer(
  message: TaskMessage | PartMessage | LoadMessage | WriteRowsMessage | KeyFileMessage,
): Promise<Reply> {
  try {
    const resources = await openResources();
    // The reply is copied, not moved: once a thread has moved a buffer, V8 checks for that at every use of any array.
    if (message.kind === 'load')
      return await (await import('../src/tables/loading/load-tasks.js')).answerLoad(message, resources);
    if (message.kind === 'write-rows') return await answerWriteRows(message, resources);
    if (message.kind === 'key-file') return await answerKeyFile(message, resources);
    if (message.kind !== 'task') return await answerPart(message, resources);
    return await (await (tasks ??= import('../src/runtime/task.js'))).answerTask(message, resources);
  } catch (error) {
    if (!(error instanceof DogearError)) throw error;
    return { error: { code: error.code, message: error.message, details: error.details } } satisfies Reply;
  }
}
