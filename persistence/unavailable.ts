import { DogearError } from '../src/types/errors.js';

/** Turns any failure of a store's operation into the error that asks the caller to retry. */
export async function reaching<T>(store: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (cause) {
    const code = (cause as { code?: unknown }).code;
    throw new DogearError(
      'store_unavailable',
      `the ${store} is unavailable${typeof code === 'string' ? ` (${code})` : ''}`,
      {},
      { cause },
    );
  }
}
