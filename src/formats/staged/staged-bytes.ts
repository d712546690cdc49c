import type { BlobStore } from '../../storage/blob-store.js';
import { damaged } from '../../storage/records.js';
import { asBuffer } from '../../vector/text-entries.js';
import { fileError, type Upload } from '../incoming-file.js';

const PART_BYTES = 8 * 2 ** 20;

/** A file this small travels with each task instead of being stored. */
const INLINE_BYTES = 128 * 1024;

/** An upload that is kept as numbered parts of `PART_BYTES` in a folder. */
export interface Staged {
  readonly folder: string;
  readonly size: number;
  readonly inline?: Uint8Array;
}

export async function stage({ bytes, blobs, folder }: Upload): Promise<Staged> {
  const part = Buffer.allocUnsafeSlow(PART_BYTES);
  let size = 0;
  const store = (length: number) =>
    blobs.put(`${folder}/${(size - length) / PART_BYTES}`, part.subarray(0, length), 'scratch');
  for await (const chunk of bytes) {
    for (let used = 0; used < chunk.length;) {
      const copied = asBuffer(chunk).copy(part, size % PART_BYTES, used);
      used += copied;
      size += copied;
      if (size % PART_BYTES === 0) await store(PART_BYTES);
    }
  }
  if (size <= INLINE_BYTES) return { folder, size, inline: new Uint8Array(part.subarray(0, size)) };
  if (size % PART_BYTES > 0) await store(size % PART_BYTES);
  return { folder, size };
}

/** Reads any range of a staged upload, on any thread. */
export class StagedBytes {
  readonly size: number;
  private window: Buffer = Buffer.alloc(0);
  private windowStart = 0;

  constructor(
    private readonly blobs: BlobStore,
    private readonly staged: Staged,
  ) {
    this.size = staged.size;
  }

  /** Also fetches up to `ahead` bytes more, for the next reads. The result is shared with them. */
  async read(offset: number, length: number, ahead = 0): Promise<Buffer> {
    if (!(offset >= 0 && length >= 0 && offset + length <= this.size))
      throw fileError('the file is cut off or damaged: it refers to bytes that it does not have');
    if (length === 0) return Buffer.alloc(0);
    if (offset < this.windowStart || offset + length > this.windowStart + this.window.length) {
      this.window = await this.fetch(offset, Math.min(offset + length + ahead, this.size));
      this.windowStart = offset;
    }
    return this.window.subarray(offset - this.windowStart, offset - this.windowStart + length);
  }

  private async fetch(start: number, end: number): Promise<Buffer> {
    const { folder, inline } = this.staged;
    if (inline) return asBuffer(inline.slice(start, end));
    const parts: Uint8Array[] = [];
    for (let at = start; at < end;) {
      const key = `${folder}/${Math.floor(at / PART_BYTES)}`;
      const range = { offset: at % PART_BYTES, length: Math.min(end - at, PART_BYTES - (at % PART_BYTES)) };
      const part = await this.blobs.get(key, range);
      if (part?.length !== range.length) throw damaged(key);
      parts.push(part);
      at += part.length;
    }
    return parts.length === 1 ? asBuffer(parts[0]) : Buffer.concat(parts);
  }
}
