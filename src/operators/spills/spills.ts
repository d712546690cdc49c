import type { NodeId } from '../../plan/physical.js';
import type { BlobStore, ByteRange } from '../../storage/blob-store.js';
import { DogearError } from '../../types/errors.js';

export const SPILLS_FOLDER = 'spills';

/** A spill up to this size stays in memory until a checkpoint needs it. */
const SMALL_BYTES = 256 * 1024;
const MAX_HELD_BYTES = 2 * 2 ** 20;

export function spillFolder(cursorId: string): string {
  return `${SPILLS_FOLDER}/${cursorId}`;
}

export function spillLost(): DogearError {
  return new DogearError('spill_lost', "the cursor's intermediate results are missing or damaged");
}

/** One query's spills. A name always stands for the same bytes, so racing writers do no harm. */
export class Spills {
  /** Whether the blob store may have something to delete. */
  touchedStore = false;

  constructor(
    private readonly blobs: BlobStore,
    readonly folder: string,
    /** Spills that are not yet in the blob store. */
    readonly held = new Map<string, Uint8Array>(),
  ) {}

  private key(name: string): string {
    return `${this.folder}/${name}`;
  }

  async read(name: string, range: ByteRange): Promise<Uint8Array | undefined> {
    return (
      this.held.get(name)?.slice(range.offset, range.offset + range.length) ?? this.blobs.get(this.key(name), range)
    );
  }

  /** In a task: writes a large spill out, and returns a small one for the task's owner to `adopt`. */
  async write(name: string, bytes: Uint8Array): Promise<Uint8Array | null> {
    if (bytes.length <= SMALL_BYTES) return bytes;
    await this.blobs.put(this.key(name), bytes, 'scratch');
    return null;
  }

  adopt(name: string, held: Uint8Array | null): void {
    if (held) this.held.set(name, held);
    else this.touchedStore = true;
  }

  /** Drops the held spills of a node that no state from now on will read. */
  forget(node: NodeId): void {
    for (const name of this.held.keys()) if (name.startsWith(`${node}-`)) this.held.delete(name);
  }

  get holdsTooMuch(): boolean {
    let bytes = 0;
    for (const spill of this.held.values()) bytes += spill.length + 4096;
    return bytes > MAX_HELD_BYTES;
  }

  /** Makes every spill readable by other processes. */
  async flush(): Promise<void> {
    await Promise.all(
      [...this.held].map(async ([name, bytes]) => {
        this.touchedStore = true;
        await this.blobs.put(this.key(name), bytes, 'scratch');
        this.held.delete(name);
      }),
    );
  }
}
