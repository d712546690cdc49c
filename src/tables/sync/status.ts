import type { BlobStore } from '../../storage/blob-store.js';
import { encodeRecord, ignoreDamage, readRecord } from '../../storage/records.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Origin } from '../../storage/sync.js';

/** What a follower last said of itself. It is no commit, so an idle source adds nothing to the log. */
export interface Heartbeat {
  readonly syncedAt: number;
  readonly retainedBytes?: number;
  /** Why it has stopped. */
  readonly error?: string;
}

export interface SyncStatus extends Heartbeat {
  readonly name: string;
  readonly isFollowed: boolean;
}

function heartbeatKey(run: string): string {
  return `syncs/${run}.json`;
}

export function writeHeartbeat(blobs: BlobStore, run: string, heartbeat: Heartbeat): Promise<void> {
  return blobs.put(heartbeatKey(run), encodeRecord(heartbeat), 'scratch');
}

export function readHeartbeat(blobs: BlobStore, run: string): Promise<Heartbeat | undefined> {
  return readRecord<Heartbeat>(blobs, heartbeatKey(run)).catch(ignoreDamage);
}

export function removeHeartbeat(blobs: BlobStore, run: string): Promise<void> {
  return blobs.delete(heartbeatKey(run));
}

export function lagSeconds({ syncedAt }: SyncStatus): number {
  return Math.max(0, Date.now() - syncedAt) / 1000;
}

/** Reads the heartbeats, and gives the way to tell the status of each copied table. */
export async function readStatuses(blobs: BlobStore, { syncs }: Snapshot): Promise<(origin: Origin) => SyncStatus> {
  const followed = [...(syncs?.values() ?? [])].filter(({ position }) => position !== undefined);
  const heartbeats = await Promise.all(followed.map(({ run }) => readHeartbeat(blobs, run)));
  return ({ sync: name, run, syncedAt, isFollowed = false }) => {
    const at = followed.findIndex((sync) => sync.run === run);
    if (at < 0) return { name, isFollowed, syncedAt };
    const heartbeat = heartbeats[at];
    return { ...heartbeat, name, isFollowed, syncedAt: Math.max(followed[at].syncedAt, heartbeat?.syncedAt ?? 0) };
  };
}
