import { crc32 } from 'node:zlib';

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

export interface BlobInfo {
  readonly key: string;
  /** Milliseconds since 1970. */
  readonly modified: number;
}

/**
 * Named, immutable byte strings. Keys are paths with `/`. A blob appears whole or not at all. A store that cannot be
 * reached throws `store_unavailable`.
 */
export interface BlobStore {
  /** The blob, or as much of the range as it has, at the start of a buffer of its own. Undefined if there is none. */
  get(key: string, range?: ByteRange): Promise<Uint8Array | undefined>;
  /** Only where that is known at once. False if there is such a blob, or if `get` must tell. */
  lacks?(key: string): boolean;
  /** A `scratch` blob may be lost or damaged when the machine loses power. */
  put(key: string, bytes: Uint8Array, durability?: 'durable' | 'scratch'): Promise<void>;
  /** Durable. Of all who race for one key, exactly one gets true. */
  putIfAbsent(key: string, bytes: Uint8Array): Promise<boolean>;
  /** Every blob below a folder, in no particular order. */
  list(folder: string): Promise<BlobInfo[]>;
  /** Removes a blob, or a folder with all below it. It need not exist. */
  delete(key: string): Promise<void>;
}

/** A range of a blob with the CRC-32 of its bytes. */
export type CheckedRange = readonly [offset: number, length: number, checksum: number];

export function checkedRange(blob: Uint8Array, offset: number, length: number): CheckedRange {
  return [offset, length, crc32(blob.subarray(offset, offset + length))];
}

/** Reading through a gap this small costs less than another request. */
const SMALL_GAP = 32 * 1024;

/** Reads ranges, joining neighbours that come in order. Undefined if any is missing or damaged. */
export async function readChecked(
  read: (range: ByteRange) => Promise<Uint8Array | undefined>,
  ranges: readonly CheckedRange[],
): Promise<Uint8Array[] | undefined> {
  const spans: { offset: number; length: number; parts: CheckedRange[] }[] = [];
  for (const range of ranges) {
    const [offset, length] = range;
    const last = spans.at(-1);
    const gap = last ? offset - last.offset - last.length : -1;
    if (last && gap >= 0 && gap <= SMALL_GAP) {
      last.length += gap + length;
      last.parts.push(range);
    } else {
      spans.push({ offset, length, parts: [range] });
    }
  }
  const fetched = await Promise.all(spans.map(read));
  const parts = spans.flatMap((span, index) =>
    span.parts.map(([offset, length, checksum]) => {
      const bytes = fetched[index]?.subarray(offset - span.offset, offset - span.offset + length);
      return bytes?.length === length && crc32(bytes) === checksum ? bytes : undefined;
    }),
  );
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

/** How many requests a long job has under way at once. */
export const GROUP_SIZE = 16;

/** Acts on a group of the items at a time, in order. */
export async function inGroups<T>(items: readonly T[], act: (item: T) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < items.length; at += GROUP_SIZE) await Promise.all(items.slice(at, at + GROUP_SIZE).map(act));
}
