import { DogearError } from '../src/types/errors.js';

/** As a file system, and MinIO, say it. */
const FULL = new Set(['ENOSPC', 'EDQUOT', 'XMinioStorageFull']);

/** Turns any failure of a store's operation into the error that asks the caller to retry. */
export async function reaching<T>(store: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (cause) {
    const { code, name } = cause as { code?: unknown; name?: string };
    const fullness = [code, name].find((text) => typeof text === 'string' && FULL.has(text)) as string | undefined;
    if (fullness !== undefined)
      throw new DogearError('store_unavailable', `the ${store} has no space left (${fullness})`, {}, { cause });
    throw new DogearError(
      'store_unavailable',
      `the ${store} is unavailable${typeof code === 'string' ? ` (${code})` : ''}`,
      {},
      { cause },
    );
  }
}
