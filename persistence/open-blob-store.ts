import { randomUUID } from 'node:crypto';
import type { BlobStore } from '../src/storage/blob-store.js';
import { STAGING_FOLDER } from '../src/tables/environment.js';
import { DiskBlobStore } from './disk/disk-blob-store.js';

export function isS3(data: string): boolean {
  return data.startsWith('s3://');
}

/** `data` is a directory or `s3://bucket/prefix`. The S3 client is large, so it is loaded only when it is used. */
export async function openBlobStore(data: string): Promise<BlobStore> {
  if (!isS3(data)) return new DiskBlobStore(data);
  const { S3BlobStore } = await import('./s3/s3-blob-store.js');
  return new S3BlobStore(data);
}

/** Some stores ignore `If-None-Match`. There, two writers would both win a commit and one would be lost. */
export async function requireConditionalWrites(blobs: BlobStore): Promise<void> {
  // If this process dies here, the collector removes what it leaves.
  const key = `${STAGING_FOLDER}/${randomUUID()}/probe`;
  await blobs.putIfAbsent(key, Uint8Array.of(1));
  const wonAgain = await blobs.putIfAbsent(key, Uint8Array.of(2));
  const kept = await blobs.get(key);
  await blobs.delete(key);
  if (wonAgain || kept?.[0] !== 1)
    throw new Error('the data store does not honour conditional writes (If-None-Match), so it could lose commits');
}
