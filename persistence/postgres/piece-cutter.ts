import type { CopyTextPiece } from '../../src/formats/copy-text.js';
import { SEGMENT_BYTES } from '../../src/tables/environment.js';

/** It leaves room for what the text takes once it is in columns. */
const PIECE_BYTES = SEGMENT_BYTES / 2;

/** A message starts with its kind and its length. */
const HEADER_BYTES = 5;
const [COPY_DATA] = Buffer.from('d');

export type Rows = Omit<CopyTextPiece, 'names'>;

/** Gathers the rows of COPY, which come one to a message, straight from a connection's bytes and with no object for each. */
export class PieceCutter {
  private bytes = Buffer.allocUnsafeSlow(2 ** 17);
  private length = 0;
  /** Up to here the bytes are whole rows. */
  private scanned = 0;
  private rows = 0;

  constructor(private readonly mostRows: number) {}

  /** `onOther` gets each message that is not a row. */
  add(more: Buffer, onPiece: (piece: Rows) => void, onOther: (message: Buffer) => void): void {
    if (this.length + more.length > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(this.bytes.length * 2 + more.length);
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
    const { bytes } = this;
    this.length += more.copy(bytes, this.length);
    while (this.scanned + HEADER_BYTES <= this.length) {
      const end = this.scanned + 1 + bytes.readInt32BE(this.scanned + 1);
      if (end > this.length) return;
      if (bytes[this.scanned] === COPY_DATA) {
        this.scanned = end;
        if (++this.rows === this.mostRows || end >= PIECE_BYTES) this.cut(onPiece);
      } else {
        onOther(this.remove(this.scanned, end));
      }
    }
  }

  cut(onPiece: (piece: Rows) => void): void {
    const { rows, scanned } = this;
    this.rows = this.scanned = 0;
    if (rows > 0) onPiece({ kind: 'copy-text', bytes: this.remove(0, scanned), rows, headerBytes: HEADER_BYTES });
  }

  private remove(start: number, end: number): Buffer {
    const removed = Buffer.allocUnsafeSlow(end - start);
    this.bytes.copy(removed, 0, start, end);
    this.bytes.copyWithin(start, end, this.length);
    this.length -= end - start;
    return removed;
  }
}
