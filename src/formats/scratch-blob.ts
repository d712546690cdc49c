import { randomUUID } from 'node:crypto';
import { type BlobStore, type CheckedRange, checkedRange, readChecked } from '../storage/blob-store.js';
import { damaged } from '../storage/records.js';

/** A blob that a load reads back whole. */
export interface Scratch {
  readonly key: string;
  readonly range: CheckedRange;
}

/** Names and describes the blob, which the caller then puts. */
export function scratchFor(folder: string, bytes: Uint8Array): Scratch {
  return { key: `${folder}/${randomUUID()}`, range: checkedRange(bytes, 0, bytes.length) };
}

export async function readScratch(blobs: BlobStore, { key, range }: Scratch): Promise<Uint8Array> {
  const parts = await readChecked((wanted) => blobs.get(key, wanted), [range]);
  if (!parts) throw damaged(key);
  return parts[0];
}
