import type { Logger } from 'pino';
import { Counter, Gauge, type Registry } from 'prom-client';
import { RequestPins } from '../src/cursors/request-pins.js';
import type { StateStore } from '../src/cursors/state-store.js';
import { ExportStore } from '../src/exports/export-store.js';
import { pinnedByExports } from '../src/exports/pins.js';
import { rowCount } from '../src/storage/table.js';
import type { WriteEnvironment } from '../src/tables/environment.js';
import { Collector } from '../src/tables/upkeep/collector.js';
import { Compactor } from '../src/tables/upkeep/compactor.js';
import { repeat } from './repeat.js';

export interface UpkeepSettings {
  readonly retainMs: number;
  /** By default the retention, but from an hour to a day. */
  readonly orphanMs?: number;
  readonly compacts: boolean;
  readonly collects: boolean;
  readonly collectEveryMs: number;
  readonly log: Logger;
}

export interface UpkeepService {
  readonly collector: Collector;
  readonly compactor: Compactor;
  stop(): Promise<void>;
}

const HOUR_MS = 3_600_000;

/** Starts to pin the snapshots of long requests, to compact tables and to collect files. */
export function startUpkeep(
  writes: WriteEnvironment,
  state: StateStore,
  registry: Registry,
  settings: UpkeepSettings,
): UpkeepService {
  const { blobs, catalog } = writes.runtime;
  const { retainMs, orphanMs = Math.min(Math.max(retainMs, HOUR_MS), 24 * HOUR_MS), log } = settings;
  const named = (name: string, help: string) => ({ name, help, registers: [registry] });

  const deletions = new Counter({
    ...named('dogear_files_collected_total', 'Segment and key files that this process has deleted.'),
    labelNames: ['reason'],
  });
  const failures = new Counter({
    ...named('dogear_upkeep_failures_total', 'Rounds of collection or compaction that ended in an error.'),
    labelNames: ['task'],
  });
  for (const reason of ['superseded', 'orphaned']) deletions.inc({ reason }, 0);
  const reporter = (task: string) => {
    failures.inc({ task }, 0);
    return (err: unknown) => {
      failures.inc({ task });
      log.warn({ err }, `${task} failed and will be tried again`);
    };
  };

  const exports = new ExportStore(blobs);
  const collector = new Collector(blobs, catalog, {
    // A request hands its snapshot over to an export, so exports are looked at last.
    pinnedBefore: async (horizon) => [
      ...(await state.pinnedBefore(horizon)),
      ...(await pinnedByExports(exports, horizon)),
    ],
    orphanMs,
    observer: { deleted: (reason, files) => deletions.inc({ reason }, files) },
  });
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      ...named(name, help),
      collect() {
        this.set(read());
      },
    });
  gauge('dogear_oldest_snapshot', 'The oldest snapshot that a query can name.', () => catalog.horizon);
  gauge('dogear_pinned_snapshots', 'Older ones that cursors or exports keep.', () => collector.pinnedCount);

  const merges = new Counter({
    ...named('dogear_merges_total', 'Merges of segments. One is lost if another commit comes in its way.'),
    labelNames: ['outcome'],
  });
  for (const outcome of ['committed', 'lost']) merges.inc({ outcome }, 0);
  const mergedRows = new Counter(named('dogear_merged_rows_total', 'Rows that committed merges wrote.'));
  const onCompactionError = reporter('compaction');
  const compactor = new Compactor(writes, {
    finished({ committed, lost }) {
      merges.inc({ outcome: 'committed' }, committed.length);
      merges.inc({ outcome: 'lost' }, lost);
      for (const { added } of committed) mergedRows.inc(rowCount({ segments: added }));
    },
    failed: onCompactionError,
  });

  const pins = new RequestPins(catalog, state);
  const onCollectionError = reporter('collection');
  const stoppers = [repeat(() => pins.renew(), onCollectionError, { everyMs: pins.intervalMs, restFactor: 0 })];
  if (settings.collects)
    stoppers.push(
      repeat(() => collector.collect(), onCollectionError, { everyMs: settings.collectEveryMs, restFactor: 4 }),
    );
  if (settings.compacts) {
    // The write's reply goes first.
    catalog.commitListeners.add((changes, latest) => void setImmediate(() => compactor.follow(changes, latest)));
    stoppers.push(repeat(() => compactor.considerAll(), onCompactionError, { everyMs: settings.collectEveryMs }));
  }
  return {
    collector,
    compactor,
    async stop() {
      collector.stop();
      await Promise.all([compactor.stop(), ...stoppers.map((stop) => stop())]);
    },
  };
}
