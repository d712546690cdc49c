import { type BlobStore, inGroups } from '../../storage/blob-store.js';
import type { Catalog } from '../../storage/catalog.js';
import type { Collection } from '../../storage/log/commit.js';
import { nextHorizon } from './horizon.js';
import { findOrphans, namedSince } from './orphans.js';
import { Trimmer, type TrimObserver } from './trimmer.js';

export interface CollectorOptions {
  /** The snapshots before a horizon that cursors, exports or requests have pinned. It throws unless it knows them all. */
  readonly pinnedBefore: (horizon: number) => Promise<number[]>;
  /** A file that no commit names is left alone for so long, since its write may still be running. */
  readonly orphanMs: number;
  readonly observer: TrimObserver;
}

/** How often it tries for a slot of the log, before it leaves the matter to a later round. */
const ATTEMPTS = 20;

/**
 * Deletes what no retained or pinned snapshot needs. It commits a horizon, waits out the grace period, reads the pins, and
 * only then deletes. Any number of processes may do so at once, and stop or pause at any point.
 */
export class Collector {
  private readonly trimmer: Trimmer;
  /** The newest horizon whose grace period has passed, and one for which it is running. */
  private ripe = 0;
  private ripening?: { readonly horizon: number; readonly since: number };
  /** What the last trimming kept: the pinned snapshots, then its horizon. */
  private kept: readonly number[] = [];
  private nextInspection = 0;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly blobs: BlobStore,
    private readonly catalog: Catalog,
    private readonly options: CollectorOptions,
  ) {
    this.trimmer = new Trimmer(blobs, catalog, options.observer);
  }

  /** How many snapshots before the horizon were pinned in the last round. */
  get pinnedCount(): number {
    return Math.max(0, this.kept.length - 1);
  }

  /** One round. What has just expired goes in the first round after the grace period. */
  collect(): Promise<void> {
    const round = this.turn.then(() => this.round());
    this.turn = round.catch(() => undefined);
    return round;
  }

  /** Cuts a long round short. */
  stop(): void {
    this.trimmer.isStopped = true;
  }

  private async round(): Promise<void> {
    const { catalog } = this;
    await catalog.latest();
    const inspects = performance.now() >= this.nextInspection;
    await this.trim(inspects);
    const before = catalog.collection;
    const horizon = await nextHorizon(catalog);
    if (horizon !== undefined && (await this.decide(before, () => ({ ...before, horizon, condemned: [] }))))
      await this.trim(false);
    if (inspects) await this.removeOrphans();
  }

  /** An inspection also mends the bases, even if there is nothing new to delete. */
  private async trim(inspects: boolean): Promise<void> {
    const { catalog } = this;
    if (catalog.horizon > this.ripe) this.ripening ??= { horizon: catalog.horizon, since: performance.now() };
    if (this.ripening && performance.now() - this.ripening.since >= catalog.retention.graceMs)
      [this.ripe, this.ripening] = [this.ripening.horizon, undefined];
    const horizon = this.ripe;
    if (horizon === 0 || (!inspects && this.kept[0] === horizon)) return;
    // A hold hands over to a pin, so it is looked at first.
    const held = [...catalog.holds].map(({ snapshot }) => snapshot).filter((snapshot) => snapshot < horizon);
    const needed = [...new Set([...held, ...(await this.options.pinnedBefore(horizon)), horizon])].sort(
      (a, b) => a - b,
    );
    if (!inspects && needed.join() === this.kept.join()) return;
    await this.trimmer.trim(needed);
    this.kept = needed;
  }

  private async removeOrphans(): Promise<void> {
    const { blobs, catalog } = this;
    let checked = (await catalog.latest()).number;
    const before = catalog.collection;
    // Only once the log is trimmed up to the horizon do the bases stand for every pin.
    if (before.horizon !== this.ripe) return;
    let orphans = await findOrphans(blobs, catalog, before.horizon, checked, this.options.orphanMs);
    this.nextInspection = orphans.length > 0 ? 0 : performance.now() + this.options.orphanMs / 4;
    if (orphans.length === 0) return;
    const isCondemned = await this.decide(before, async (latest) => {
      const named = await namedSince(catalog, checked, latest);
      [orphans, checked] = [orphans.filter((file) => !named.has(file)), latest];
      return { ...before, condemned: orphans, condemnedAt: latest + 1 };
    });
    if (!isCondemned) return;
    await inGroups(orphans, (file) => blobs.delete(file));
    this.options.observer.deleted('orphaned', orphans.length);
  }

  /** Commits the record that follows `before`. False if another collector has decided first. */
  private async decide(
    before: Collection,
    next: (latest: number) => Collection | Promise<Collection>,
  ): Promise<boolean> {
    const { blobs, catalog } = this;
    // With the state store out of reach, this throws.
    await this.options.pinnedBefore(0);
    await inGroups(before.condemned, (file) => blobs.delete(file));
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const latest = await catalog.latest();
      const { horizon, condemnedAt } = catalog.collection;
      if (horizon !== before.horizon || condemnedAt !== before.condemnedAt) return false;
      if (await catalog.commitCollection(latest, await next(latest.number))) return true;
    }
    return false;
  }
}
