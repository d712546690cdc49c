import { LRUCache } from 'lru-cache';

/** A value that was at hand, or the promise of one that has to be read. */
export type Eventually<T> = T | Promise<T>;

export function whenReady<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function all<T>(values: readonly Eventually<T>[]): Eventually<T[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as T[]);
}

export interface Sized<T> {
  readonly value: T;
  readonly bytes: number;
}

/** What an entry costs besides its data. */
const ENTRY_BYTES = 1024;

/** One thread's cache of things derived from immutable data. Any entry may be dropped at any time. */
export class Cache {
  private readonly entries: LRUCache<string, object>;
  private readonly loading = new Map<string, Promise<object>>();

  constructor(readonly maxBytes: number) {
    this.entries = new LRUCache({ maxSize: Math.max(1, Math.floor(maxBytes)) });
  }

  /** The value for `key`. Callers that want it at the same time share one `load`, whose result stays if `keep`. */
  obtain<T extends object>(key: string, load: () => Promise<Sized<T>>, keep = true): Eventually<T> {
    const known = this.entries.get(key) ?? this.loading.get(key);
    if (known) return known as Eventually<T>;
    const loading = load()
      .then(({ value, bytes }) => {
        if (keep) this.entries.set(key, value, { size: Math.ceil(bytes) + ENTRY_BYTES });
        return value;
      })
      .finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    return loading;
  }

  clear(): void {
    this.entries.clear();
  }
}
