import { crc32 } from 'node:zlib';
import { checkVersion, DogearError, hasCode } from '../types/errors.js';
import { asBuffer } from '../vector/text-entries.js';
import type { BlobStore } from './blob-store.js';

/** The version of the catalog's records, and with them of the segments that they describe. */
export const STORE_FORMAT = 1;

interface Envelope {
  readonly format: number;
  readonly crc32: number;
  readonly record: unknown;
}

/** It covers the version too, so that a damaged one is not taken for that of a newer release. */
function checksum(text: string, format: number): number {
  return crc32(text, (format - 1) >>> 0);
}

/** A catalog record as JSON, with its format version and the checksum of its text. */
export function encodeRecord(record: object, format = STORE_FORMAT): Uint8Array {
  const text = JSON.stringify(record);
  return Buffer.from(`{"format":${format},"crc32":${checksum(text, format)},"record":${text}}\n`);
}

export function damaged(key: string, cause?: unknown): DogearError {
  return new DogearError('data_damaged', `${key} is missing or damaged in the data store`, {}, { cause });
}

/** For `catch`, where a damaged record is as good as none. */
export function ignoreDamage(error: unknown): undefined {
  if (!hasCode(error, 'data_damaged')) throw error;
}

export async function readRecord<T>(blobs: BlobStore, key: string): Promise<T | undefined> {
  const bytes = await blobs.get(key);
  return bytes && decodeRecord<T>(key, bytes);
}

export function decodeRecord<T>(key: string, bytes: Uint8Array): T {
  const text = asBuffer(bytes).toString();
  let envelope: Envelope | null;
  try {
    envelope = JSON.parse(text) as Envelope | null;
  } catch (error) {
    throw damaged(key, error);
  }
  if (!envelope) throw damaged(key);
  if (checksum(text.slice(text.indexOf('"record":') + 9, -2), envelope.format) !== envelope.crc32) throw damaged(key);
  checkVersion(key, envelope.format, STORE_FORMAT);
  return envelope.record as T;
}

/** Writes a record unless its key is taken, and returns the one that stands: `record` itself if this call wrote it. */
export async function claimRecord<T extends object>(blobs: BlobStore, key: string, record: T): Promise<T> {
  let failure: unknown;
  const written = await blobs.putIfAbsent(key, encodeRecord(record)).catch((error: unknown) => {
    failure = error;
    return false;
  });
  // A put that failed or was refused may all the same have been written, by an attempt whose answer was lost.
  const winner = written ? record : await readRecord<T>(blobs, key);
  if (!winner) throw failure instanceof Error ? failure : damaged(key);
  return winner;
}
