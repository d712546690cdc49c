import { type BlobStore, GROUP_SIZE, inGroups } from '../../storage/blob-store.js';
import type { Catalog } from '../../storage/catalog.js';
import { EMPTIED, filesAddedBy, numbered, readSlot, slotKey } from '../../storage/log/commit.js';
import { listSummaries, readSummary, SUMMARY_FOLDERS, writeSummary } from '../../storage/log/summaries.js';
import { ignoreDamage } from '../../storage/records.js';
import type { Snapshot } from '../../storage/snapshot.js';
import { filesOf } from '../../storage/table.js';
import { hasCode } from '../../types/errors.js';
import { lastPassing } from './horizon.js';

export interface TrimObserver {
  deleted(reason: 'superseded' | 'orphaned', files: number): void;
}

const FIRST_BYTE = { offset: 0, length: 1 };

export function filesIn({ tables }: Snapshot): string[] {
  return [...tables.values()].flatMap(({ segments }) => segments.flatMap(filesOf));
}

/**
 * Replaces the log up to a horizon with bases. Whatever names a file goes after that file, so the next round finishes one
 * that was cut short. What is unneeded stays so, which makes a trimmer harmless however long it was paused.
 */
export class Trimmer {
  isStopped = false;

  constructor(
    private readonly blobs: BlobStore,
    private readonly catalog: Catalog,
    private readonly observer: TrimObserver,
  ) {}

  /** `needed` ascends: the pinned snapshots, then the horizon. */
  async trim(needed: readonly number[]): Promise<void> {
    const { blobs } = this;
    const horizon = needed[needed.length - 1];
    const bases = await listSummaries(blobs, 'bases');
    const newest = bases.at(-1) ?? 0;
    if (newest > horizon) return;
    const kept = new Set<string>();
    for (const number of needed) {
      const snapshot = await this.secure(number, newest);
      if (snapshot) for (const file of filesIn(snapshot)) kept.add(file);
    }
    if (!(await this.emptySlots(horizon, kept))) return;
    const isUnneeded = (number: number) => number < horizon && !needed.includes(number);
    for (const number of bases.filter(isUnneeded)) {
      const base = await readSummary(blobs, 'bases', number);
      if (base) await this.deleteFiles(filesIn(base.snapshot), kept);
      await blobs.delete(numbered('bases', number));
    }
    const summaries = (await listSummaries(blobs, 'summaries')).filter(isUnneeded);
    await inGroups(summaries, (number) => blobs.delete(numbered('summaries', number)));
    await this.catalog.index.removeExpired();
  }

  /**
   * Sees to it that both copies of a snapshot's base can be read. Bases are written in ascending order, so a pin that has
   * none while a later snapshot has one came too late, and its owner is told so.
   */
  private async secure(number: number, newestBase: number): Promise<Snapshot | undefined> {
    const { blobs, catalog } = this;
    let snapshot;
    try {
      snapshot = await catalog.at(number);
    } catch (error) {
      const cameLate = number < newestBase && !(await blobs.get(numbered('bases', number), FIRST_BYTE));
      if (cameLate && hasCode(error, 'data_damaged')) return undefined;
      throw error;
    }
    for (const folder of SUMMARY_FOLDERS) {
      if (!(await readSummary(blobs, folder, number)))
        await writeSummary(blobs, folder, { snapshot, collection: catalog.collection });
    }
    return snapshot;
  }

  /** False if it was stopped. */
  private async emptySlots(horizon: number, kept: ReadonlySet<string>): Promise<boolean> {
    const { blobs } = this;
    const emptied = await lastPassing(0, horizon, async (at) => !(await blobs.get(slotKey(at), FIRST_BYTE))?.length);
    // The group in which an earlier round stopped may have gaps.
    for (let start = Math.max(1, emptied + 1 - GROUP_SIZE); start <= horizon; start += GROUP_SIZE) {
      if (this.isStopped) return false;
      const numbers = Array.from({ length: Math.min(GROUP_SIZE, horizon + 1 - start) }, (_, at) => start + at);
      await inGroups(numbers, async (number) => {
        const commit = await readSlot(blobs, number).catch(ignoreDamage);
        if (commit === EMPTIED) return;
        if (commit) await this.deleteFiles(filesAddedBy(commit.changes), kept);
        await blobs.put(slotKey(number), new Uint8Array(0), 'scratch');
      });
    }
    return true;
  }

  private async deleteFiles(files: readonly string[], kept: ReadonlySet<string>): Promise<void> {
    const dead = files.filter((file) => !kept.has(file));
    await inGroups(dead, (file) => this.blobs.delete(file));
    this.observer.deleted('superseded', dead.length);
  }
}
