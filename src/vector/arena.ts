/** An arena that has needed more than this lets the rest go. */
const KEPT_BYTES = 16 * 2 ** 20;

/**
 * Zeroed arrays that are all given up at once, so that their memory can be used again. V8 starts a full collection for
 * every few megabytes of new arrays. A new arena has no memory of its own, and need not be released.
 */
export class Arena {
  private static readonly spare: Arena[] = [];
  private memory = new ArrayBuffer(0);
  private used = 0;

  static borrow(): Arena {
    return Arena.spare.pop() ?? new Arena();
  }

  /** None of its arrays may be used after this. */
  release(): void {
    if (this.used > this.memory.byteLength && this.memory.byteLength < KEPT_BYTES)
      this.memory = new ArrayBuffer(Math.min(Math.ceil(this.used * 1.25), KEPT_BYTES));
    this.used = 0;
    // A load holds one while the segment writer borrows another.
    if (Arena.spare.length < 2) Arena.spare.push(this);
  }

  bytes(length: number): Uint8Array {
    const start = this.used;
    this.used += Math.ceil(length / 8) * 8;
    return this.used > this.memory.byteLength
      ? new Uint8Array(length)
      : new Uint8Array(this.memory, start, length).fill(0);
  }

  ints(length: number): Int32Array {
    const { buffer, byteOffset } = this.bytes(length * 4);
    return new Int32Array(buffer, byteOffset, length);
  }

  doubles(length: number): Float64Array {
    const { buffer, byteOffset } = this.bytes(length * 8);
    return new Float64Array(buffer, byteOffset, length);
  }
}
