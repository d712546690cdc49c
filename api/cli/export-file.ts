import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import type { RemoteFile } from './export-client.js';

/** A download on its way to the disk. Every byte passes through its part's checksum, those of an earlier run too. */
export class PartialFile {
  length = 0;
  private part = 0;
  private partStart = 0;
  private hash = createHash('sha256');

  private constructor(
    readonly handle: FileHandle,
    private readonly parts: RemoteFile['parts'],
  ) {}

  /** Keeps what the file already has, up to the first part that is wrong. */
  static async open(path: string, parts: RemoteFile['parts']): Promise<PartialFile> {
    const file = new PartialFile(await open(path, 'a+'), parts);
    const buffer = Buffer.alloc(2 ** 20);
    for (;;) {
      const { bytesRead } = await file.handle.read(buffer, 0, buffer.length, file.length);
      if (bytesRead === 0 || !file.check(buffer.subarray(0, bytesRead))) break;
    }
    await file.handle.truncate(file.length);
    return file;
  }

  /** False if the bytes complete a part that fails its checksum. The file then ends where that part starts. */
  async append(bytes: Uint8Array): Promise<boolean> {
    await this.handle.appendFile(bytes);
    if (this.check(bytes)) return true;
    await this.handle.truncate(this.length);
    return false;
  }

  async clear(): Promise<void> {
    this.length = this.part = this.partStart = 0;
    this.hash = createHash('sha256');
    await this.handle.truncate(0);
  }

  private check(bytes: Uint8Array): boolean {
    for (let rest = bytes; rest.length > 0;) {
      const part = this.parts.at(this.part);
      if (!part) return false;
      const piece = rest.subarray(0, this.partStart + part.bytes - this.length);
      rest = rest.subarray(piece.length);
      this.hash.update(piece);
      this.length += piece.length;
      if (this.length < this.partStart + part.bytes) break;
      const isRight = this.hash.digest('hex') === part.sha256;
      this.hash = createHash('sha256');
      if (!isRight) {
        this.length = this.partStart;
        return false;
      }
      this.partStart = this.length;
      this.part++;
    }
    return true;
  }
}
