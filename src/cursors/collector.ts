import { spillFolder, SPILLS_FOLDER } from '../operators/spills/spills.js';
import type { BlobStore } from '../storage/blob-store.js';
import { STAGING_FOLDER } from '../tables/environment.js';
import { LIMITS } from '../types/limits.js';
import type { StateStore } from './state-store.js';

/** Among a cursor's spills, says that the cursor was put in the state store: if it is not there now, it has ended. */
export const STORED_MARK = 'stored';

/** Spills without the mark may belong to a first request that is still running. */
const UNMARKED_LIFE_MS = LIMITS.waitMs * 2;
const STAGING_LIFE_MS = 24 * 3600 * 1000;

interface Folder {
  readonly name: string;
  marked: boolean;
  modified: number;
}

async function subfolders(blobs: BlobStore, parent: string): Promise<Folder[]> {
  const folders = new Map<string, Folder>();
  for (const { key, modified } of await blobs.list(parent)) {
    const [, name, file] = key.split('/');
    const folder = folders.get(name) ?? { name, marked: false, modified };
    folder.marked ||= file === STORED_MARK;
    folder.modified = Math.max(folder.modified, modified);
    folders.set(name, folder);
  }
  return [...folders.values()];
}

/**
 * Deletes the spills of cursors that have ended, and what crashed loads left. Any process may do so at any time. If the
 * state store is out of reach this throws, and no spill is deleted.
 */
export async function collectScratch(blobs: BlobStore, state: StateStore, now = Date.now()): Promise<void> {
  for (const { name, marked, modified } of await subfolders(blobs, SPILLS_FOLDER)) {
    if ((marked || now - modified > UNMARKED_LIFE_MS) && !(await state.exists(name)))
      await blobs.delete(spillFolder(name));
  }
  for (const { name, modified } of await subfolders(blobs, STAGING_FOLDER)) {
    if (now - modified > STAGING_LIFE_MS) await blobs.delete(`${STAGING_FOLDER}/${name}`);
  }
}
