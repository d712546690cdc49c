import { Gauge, type Registry } from 'prom-client';
import type { Runtime } from '../src/runtime/execution.js';
import { relationsOf, type Snapshot } from '../src/storage/snapshot.js';
import type { Table } from '../src/storage/table.js';
import type { View } from '../src/storage/view.js';
import { lagSeconds, readStatuses, type SyncStatus } from '../src/tables/sync/status.js';

/** Gives the way to describe the `sync` of each table in openapi.yaml. */
export async function syncDescriber({ blobs }: Runtime, snapshot: Snapshot) {
  const statusOf = await readStatuses(blobs, snapshot);
  return (relation: Table | View) => {
    const status = 'segments' in relation && relation.origin && statusOf(relation.origin);
    if (!status) return undefined;
    return {
      name: status.name,
      followed: status.isFollowed,
      synced_at: new Date(status.syncedAt).toISOString(),
      lag_seconds: lagSeconds(status),
      retained_log_bytes: status.retainedBytes ?? null,
      error: status.error ?? null,
    };
  };
}

/** For each sync, the status of its table that is furthest behind. */
async function readWorst({ blobs, catalog }: Runtime): Promise<SyncStatus[]> {
  const snapshot = await catalog.latest();
  const statusOf = await readStatuses(blobs, snapshot);
  const statuses = relationsOf(snapshot).flatMap((each) =>
    'segments' in each && each.origin ? statusOf(each.origin) : [],
  );
  statuses.sort((a, b) => Number(a.isFollowed) - Number(b.isFollowed) || b.syncedAt - a.syncedAt);
  return [...new Map(statuses.map((status) => [status.name, status])).values()];
}

/** So that the other metrics are answered while the store is away. The last statuses stand then, and their lag grows. */
const PATIENCE_MS = 1000;

export function observeSyncs(registry: Registry, runtime: Runtime): void {
  let statuses: SyncStatus[] = [];
  let reading: Promise<unknown> | undefined;
  const refresh = () => {
    reading ??= readWorst(runtime)
      .then((found) => (statuses = found))
      .catch(() => undefined)
      .finally(() => (reading = undefined));
    return Promise.race([reading, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref())]);
  };
  const gauge = (name: string, help: string, read: (status: SyncStatus) => number | undefined) =>
    new Gauge({
      name,
      help,
      labelNames: ['sync'],
      registers: [registry],
      async collect() {
        await refresh();
        this.reset();
        for (const status of statuses) {
          const value = read(status);
          if (value !== undefined) this.set({ sync: status.name }, value);
        }
      },
    });
  gauge(
    'dogear_sync_synced_at_seconds',
    'The copy has all that its source committed before this time.',
    (status) => status.syncedAt / 1000,
  );
  gauge('dogear_sync_lag_seconds', 'The time since then.', lagSeconds);
  gauge(
    'dogear_sync_retained_log_bytes',
    'Log that the source keeps for the follower, as last seen.',
    (status) => status.retainedBytes,
  );
}
