import { crc32 } from 'node:zlib';
import { checkVersion, DogearError } from '../types/errors.js';
import { asBuffer } from '../vector/text-entries.js';
import type { BlobStore } from './blob-store.js';

/** The version of the catalog's records, and with them of the segments that they describe. */
export const STORE_FORMAT = 1;

interface Envelope {
  readonly format: number;
  readonly crc32: number;
  readonly record: unknown;
}

/** A catalog record as JSON, with its format version and the checksum of its text. */
export function encodeRecord(record: object): Uint8Array {
  const text = JSON.stringify(record);
  return Buffer.from(`{"format":${STORE_FORMAT},"crc32":${crc32(text)},"record":${text}}\n`);
}

export function damaged(key: string, cause?: unknown): DogearError {
  return new DogearError('data_damaged', `${key} is missing or damaged in the data store`, {}, { cause });
}

export async function readRecord<T>(blobs: BlobStore, key: string): Promise<T | undefined> {
  const bytes = await blobs.get(key);
  if (!bytes) return undefined;
  const text = asBuffer(bytes).toString();
  let envelope: Envelope | null;
  try {
    envelope = JSON.parse(text) as Envelope | null;
  } catch (error) {
    throw damaged(key, error);
  }
  if (!envelope) throw damaged(key);
  checkVersion(key, envelope.format, STORE_FORMAT);
  if (crc32(text.slice(text.indexOf('"record":') + 9, -2)) !== envelope.crc32) throw damaged(key);
  return envelope.record as T;
}
