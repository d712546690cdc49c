import type { BlobStore } from '../../src/storage/blob-store.js';

/** A store that keeps what is put in memory and reads the rest from `base`, so a query can spill thousands of times. */
export function withMemorySpills(base: BlobStore): BlobStore {
  const written = new Map<string, Uint8Array>();
  return {
    async get(key, range) {
      const bytes = written.get(key);
      return bytes ? bytes.slice(range?.offset, range && range.offset + range.length) : base.get(key, range);
    },
    put: async (key, bytes) => void written.set(key, new Uint8Array(bytes)),
    putIfAbsent: (key, bytes) => base.putIfAbsent(key, bytes),
    list: (folder) => base.list(folder),
    delete: (key) => base.delete(key),
  };
}
