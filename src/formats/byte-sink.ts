import { viewOf } from '../vector/text-entries.js';

const INITIAL_BYTES = 256 * 1024;
const LARGEST_POOLED = 4 * 2 ** 20;
const POOL_SIZE = 12;

/** Fresh memory costs a page fault for every 4 kB, which is more than encoding into it. */
const pool: Buffer[] = [];

/** A growing buffer that encoders write into directly. */
export class ByteSink {
  view: DataView;
  length = 0;

  constructor(public bytes = pool.pop() ?? Buffer.allocUnsafeSlow(INITIAL_BYTES)) {
    this.view = viewOf(bytes);
  }

  reserve(extra: number): void {
    if (this.length + extra <= this.bytes.length) return;
    const grown = Buffer.allocUnsafeSlow(Math.max(this.length + extra, this.bytes.length * 2));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
    this.view = viewOf(grown);
  }

  write(text: string): void {
    this.reserve(text.length * 3);
    this.length += this.bytes.write(text, this.length);
  }

  contents(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Lets another sink use the buffer. Call it once, when nothing reads the contents any more. */
  release(): void {
    if (pool.length < POOL_SIZE && this.bytes.length <= LARGEST_POOLED) pool.push(this.bytes);
  }
}
