import { constants } from 'node:os';
import { DogearError } from '../src/types/errors.js';

/** As a file system, LMDB and MinIO say it. */
const FULL = new Set<unknown>(['ENOSPC', 'EDQUOT', constants.errno.ENOSPC, 'XMinioStorageFull']);

/** Turns any failure of a store's operation into the error that asks the caller to retry. */
export async function reaching<T>(store: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (cause) {
    const { code, name } = cause as { code?: unknown; name?: string };
    if (FULL.has(code) || FULL.has(name))
      throw new DogearError(
        'store_unavailable',
        `the ${store} is full: no space is left on its disk (ENOSPC)`,
        {},
        { cause },
      );
    throw new DogearError(
      'store_unavailable',
      `the ${store} is unavailable${typeof code === 'string' ? ` (${code})` : ''}`,
      {},
      { cause },
    );
  }
}
