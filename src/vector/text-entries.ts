/** Numbered UTF-8 strings, end to end: entry `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`. */
export class TextEntries {
  /** The same bytes, for reading four at a time. */
  readonly view: DataView;
  /** Each entry's hash, once many more rows have been hashed than there are entries. */
  hashes: Int32Array | null = null;
  hashedRows = 0;

  constructor(
    readonly bytes: Buffer,
    readonly offsets: Int32Array,
  ) {
    this.view = viewOf(bytes);
  }

  get count(): number {
    return this.offsets.length - 1;
  }

  get(entry: number): string {
    return this.bytes.toString('utf8', this.offsets[entry], this.offsets[entry + 1]);
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function asBuffer(array: ArrayBufferView): Buffer {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}

export function compareBytes(a: Buffer, aStart: number, aEnd: number, b: Buffer, bStart: number, bEnd: number): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  for (let at = 0; at < shared; at++) {
    const difference = a[aStart + at] - b[bStart + at];
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

export function sameBytes(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  let different = 0;
  if (length < 4) {
    for (let at = 0; at < length; at++) different |= a.getUint8(aStart + at) ^ b.getUint8(bStart + at);
    return different === 0;
  }
  const last = length - 4;
  for (let at = 0; at < last; at += 4) different |= a.getInt32(aStart + at, true) ^ b.getInt32(bStart + at, true);
  return (different | (a.getInt32(aStart + last, true) ^ b.getInt32(bStart + last, true))) === 0;
}

/** The bytes that the chosen entries take together. */
export function totalLength({ offsets }: TextEntries, codes: Int32Array): number {
  let total = 0;
  for (let row = 0; row < codes.length; row++) total += offsets[codes[row] + 1] - offsets[codes[row]];
  return total;
}

/** Below this length a loop copies faster than a native call. */
const SHORT = 96;

/** Copies the chosen entries into `target` as its entries from `first` on. The target must have room. */
export function copyEntries(source: TextEntries, codes: Int32Array, target: TextEntries, first: number): void {
  const { view: from, offsets: starts } = source;
  const { view: to, offsets: ends } = target;
  let at = ends[first];
  // Finding all the ends first lets the processor overlap its cache misses.
  for (let row = 0, end = at; row < codes.length; row++) {
    ends[first + row + 1] = end += starts[codes[row] + 1] - starts[codes[row]];
  }
  const lastSource = source.bytes.length - 16;
  const lastTarget = target.bytes.length - 16;
  for (let row = 0; row < codes.length; row++) {
    const start = starts[codes[row]];
    const length = ends[first + row + 1] - at;
    if (length > SHORT || start + length > lastSource || at + length > lastTarget) {
      source.bytes.copy(target.bytes, at, start, start + length);
    } else {
      // Sixteen bytes at a time leave no branch to mispredict. The next entry covers what runs over.
      let k = 0;
      do {
        to.setInt32(at + k, from.getInt32(start + k, true), true);
        to.setInt32(at + k + 4, from.getInt32(start + k + 4, true), true);
        to.setInt32(at + k + 8, from.getInt32(start + k + 8, true), true);
        to.setInt32(at + k + 12, from.getInt32(start + k + 12, true), true);
      } while ((k += 16) < length);
    }
    at += length;
  }
}

/** Collects entries one by one or a column at a time. */
export class TextBuilder {
  private room: TextEntries;
  private count = 0;

  constructor(entries = 16, bytes = entries * 8) {
    this.room = new TextEntries(Buffer.allocUnsafeSlow(bytes), new Int32Array(entries + 1));
  }

  get byteLength(): number {
    return this.room.offsets[this.count];
  }

  private reserve(entries: number, length: number): void {
    let { bytes, offsets } = this.room;
    if (this.byteLength + length > bytes.length) {
      bytes = Buffer.allocUnsafeSlow(Math.max(this.byteLength + length, bytes.length * 2));
      this.room.bytes.copy(bytes, 0, 0, this.byteLength);
    }
    if (this.count + entries >= offsets.length) {
      offsets = new Int32Array(Math.max(this.count + entries + 1, offsets.length * 2));
      offsets.set(this.room.offsets);
    }
    if (bytes !== this.room.bytes || offsets !== this.room.offsets) this.room = new TextEntries(bytes, offsets);
  }

  pushString(text: string): void {
    this.reserve(1, text.length * 3);
    const { bytes, offsets } = this.room;
    const start = this.byteLength;
    let length = 0;
    if (text.length <= SHORT) {
      for (let unit; length < text.length && (unit = text.charCodeAt(length)) < 0x80;) bytes[start + length++] = unit;
    }
    if (length < text.length) length = bytes.write(text, start);
    offsets[++this.count] = start + length;
  }

  pushBytes(source: Buffer, start: number, end: number): void {
    this.reserve(1, end - start);
    const { bytes, offsets } = this.room;
    const at = this.byteLength;
    if (end - start > SHORT) source.copy(bytes, at, start, end);
    else for (let k = 0; k < end - start; k++) bytes[at + k] = source[start + k];
    offsets[++this.count] = at + end - start;
  }

  pushEntries(source: TextEntries, codes: Int32Array): void {
    this.reserve(codes.length, totalLength(source, codes));
    copyEntries(source, codes, this.room, this.count);
    this.count += codes.length;
  }

  pushAll({ bytes, offsets, count }: TextEntries): void {
    this.reserve(count, offsets[count]);
    const start = this.byteLength;
    const ends = this.room.offsets;
    bytes.copy(this.room.bytes, start, 0, offsets[count]);
    for (let entry = 1; entry <= count; entry++) ends[this.count + entry] = start + offsets[entry];
    this.count += count;
  }

  /** The entries so far, without copying. */
  entries(): TextEntries {
    return new TextEntries(this.room.bytes.subarray(0, this.byteLength), this.room.offsets.subarray(0, this.count + 1));
  }
}
