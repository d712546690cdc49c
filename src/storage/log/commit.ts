import type { BlobStore } from '../blob-store.js';
import type { Change } from '../changes.js';
import { decodeRecord } from '../records.js';
import { filesOf } from '../table.js';

// These shapes are stored: see docs/formats.md before changing them.

/** What a write answered, kept so that a retry with the same idempotency key gets that answer again. */
export interface Receipt {
  readonly key: string;
  /** A hash of the request. */
  readonly fingerprint: string;
  readonly reply: unknown;
}

/** What the collector has decided. Each such record replaces the one before it. */
export interface Collection {
  /** The oldest snapshot that can still be opened. The commits after it are retained. */
  readonly horizon: number;
  /** Files that no commit may name. They leave the list only once they are deleted. */
  readonly condemned: readonly string[];
  /** The last commit that condemned any. */
  readonly condemnedAt: number;
}

export const NO_COLLECTION: Collection = { horizon: 0, condemned: [], condemnedAt: 0 };

export interface Commit {
  readonly id: string;
  readonly time: number;
  readonly changes: readonly Change[];
  readonly receipts?: readonly Receipt[];
  readonly collection?: Collection;
}

export function numbered(folder: string, number: number): string {
  return `${folder}/${String(number).padStart(12, '0')}.json`;
}

export function slotKey(number: number): string {
  return numbered('log', number);
}

/** The slot of an old commit is emptied. If it were deleted, a writer that had been paused could win it again. */
export const EMPTIED = Symbol('emptied');

/** Undefined beyond the end of the log. */
export async function readSlot(blobs: BlobStore, number: number): Promise<Commit | typeof EMPTIED | undefined> {
  const key = slotKey(number);
  const bytes = blobs.lacks?.(key) ? undefined : await blobs.get(key);
  return bytes && (bytes.length === 0 ? EMPTIED : decodeRecord<Commit>(key, bytes));
}

/** The keys of the blobs that the changes bring into a table. */
export function filesAddedBy(changes: readonly Change[]): string[] {
  return changes.flatMap((change) => {
    if (change.kind === 'rows') return change.added?.flatMap(filesOf) ?? [];
    const patches = change.kind === 'alter' ? Object.values(change.segments ?? {}) : [];
    return patches.flatMap(({ keyFiles = {} }) => Object.values(keyFiles).flatMap(({ key }) => key ?? []));
  });
}
