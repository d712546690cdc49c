import { randomUUID } from 'node:crypto';
import { readScratch, type Scratch, scratchFor } from '../../formats/scratch-blob.js';
import type { BlobStore } from '../../storage/blob-store.js';
import { asBuffer } from '../../vector/text-entries.js';
import { STAGING_FOLDER } from '../environment.js';

/** Any number of messages, which can be read again and again. All but the last chunk of them are in scratch blobs. */
export class MessageSpool {
  private readonly folder = `${STAGING_FOLDER}/${randomUUID()}`;
  private readonly spilled: Scratch[] = [];
  private messages: Buffer[] = [];
  private heldBytes = 0;

  constructor(
    private readonly blobs: BlobStore,
    private readonly chunkBytes: number,
  ) {}

  get isEmpty(): boolean {
    return this.messages.length === 0 && !this.hasSpilled;
  }

  get hasSpilled(): boolean {
    return this.spilled.length > 0;
  }

  /** Whether `spill` is due. */
  get isFull(): boolean {
    return this.heldBytes >= this.chunkBytes;
  }

  add(message: Buffer): void {
    this.messages.push(message);
    this.heldBytes += 4 + message.length;
  }

  async spill(): Promise<void> {
    const bytes = Buffer.allocUnsafe(this.heldBytes);
    let at = 0;
    for (const message of this.messages) at += 4 + message.copy(bytes, bytes.writeUInt32BE(message.length, at));
    const scratch = scratchFor(this.folder, bytes);
    this.spilled.push(scratch);
    [this.messages, this.heldBytes] = [[], 0];
    await this.blobs.put(scratch.key, bytes, 'scratch');
  }

  async *chunks(): AsyncGenerator<readonly Buffer[]> {
    for (const scratch of this.spilled) {
      const bytes = asBuffer(await readScratch(this.blobs, scratch));
      const messages: Buffer[] = [];
      for (let at = 0; at < bytes.length;) messages.push(bytes.subarray(at + 4, (at += 4 + bytes.readUInt32BE(at))));
      yield messages;
    }
    yield this.messages;
  }

  /** The collector removes what this cannot. */
  async discard(): Promise<void> {
    if (this.hasSpilled) await this.blobs.delete(this.folder).catch(() => undefined);
  }
}
