import { LRUCache } from 'lru-cache';
import { DogearError } from '../../types/errors.js';
import { type BlobStore, inGroups } from '../blob-store.js';
import type { Change } from '../changes.js';
import { type Collection, filesAddedBy } from './commit.js';

/**
 * Keeps a slow write from committing a file that the collector took for an orphan. A condemned file is either on the
 * log's present list or deleted, and one that is condemned later takes the slot that the write wants. No clock is trusted.
 */
export class CondemnedFiles {
  private beforeStart = 0;
  /** The condemnation after which each file was last found, so that losing a slot does not mean looking again. */
  private readonly found = new LRUCache<string, number>({ maxSize: 2 ** 16, sizeCalculation: () => 1 });

  constructor(private readonly blobs: BlobStore) {}

  /** What was condemned before this process started cannot be a file of its own. */
  startAfter({ condemnedAt }: Collection): void {
    this.beforeStart = condemnedAt;
  }

  async check(changes: readonly Change[], { condemned, condemnedAt }: Collection): Promise<void> {
    if (condemnedAt === this.beforeStart) return;
    const files = filesAddedBy(changes).filter((file) => this.found.get(file) !== condemnedAt);
    await inGroups(files, async (file) => {
      if (condemned.includes(file) || !(await this.blobs.get(file, { offset: 0, length: 1 }))) {
        const message = 'a write took so long that its files were collected as those of a crash; nothing was written';
        throw new DogearError('store_unavailable', message, { hint: 'Send it again, or in smaller parts.' });
      }
      this.found.set(file, condemnedAt);
    });
  }
}
