import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { DogearError, hasCode } from '../types/errors.js';
import type { BlobStore } from './blob-store.js';
import { type Eventually, whenReady } from './cache.js';
import type { Change } from './changes.js';
import { type Collection, type Commit, EMPTIED, readSlot, type Receipt, slotKey } from './log/commit.js';
import { CommitIndex } from './log/commit-index.js';
import { CondemnedFiles } from './log/condemned-files.js';
import { GRACE_MS, type Hold } from './log/holds.js';
import {
  listSummaries,
  type LogState,
  newestSummary,
  START_OF_LOG,
  summarize,
  SUMMARY_INTERVAL,
} from './log/summaries.js';
import { claimRecord, damaged, encodeRecord, readRecord } from './records.js';
import { applyChanges, EMPTY_SNAPSHOT, type Snapshot } from './snapshot.js';

export interface Retention {
  /** How long superseded snapshots, their commits and idempotency keys are kept. */
  readonly retainMs: number;
  readonly graceMs: number;
}

/** A commit is only worth keeping in memory if it is small. */
const CACHED_SEGMENTS = 2048;

function segmentsIn({ changes }: Commit): number {
  return changes.reduce((count, change) => count + (change.kind === 'rows' ? (change.added?.length ?? 0) : 0), 0);
}

function collectedMeanwhile(snapshot: number, cause?: unknown): DogearError {
  const message = `snapshot ${snapshot} was collected while the request was held up`;
  return new DogearError('store_unavailable', message, { hint: 'Send it again.' }, { cause });
}

/** The tables, as a log of numbered commits in the blob store. Any number of processes may read and write it. */
export class Catalog {
  /** The requests of this process that are using a snapshot. */
  readonly holds = new Set<Hold>();
  readonly index: CommitIndex;
  /** Called after each commit that this process makes. */
  readonly commitListeners = new Set<(changes: readonly Change[], latest: Snapshot) => void>();
  private head: LogState = START_OF_LOG;
  private readonly condemned: CondemnedFiles;
  /** The snapshots just before the head. They do not crowd out the `wanted` ones, which cursors are reading. */
  private readonly recent = new LRUCache<number, Snapshot>({ max: 32 });
  private readonly wanted = new LRUCache<number, Eventually<Snapshot>>({ max: 32 });
  private readonly commits = new LRUCache<number, Commit>({
    maxSize: CACHED_SEGMENTS,
    sizeCalculation: (commit) => 8 + segmentsIn(commit),
  });

  private constructor(
    private readonly blobs: BlobStore,
    /** Random, and the same for all who open this data store. */
    readonly storeId: string,
    readonly retention: Retention,
  ) {
    this.index = new CommitIndex(blobs, this);
    this.condemned = new CondemnedFiles(blobs);
  }

  static async open(blobs: BlobStore, retention: Partial<Retention> = {}): Promise<Catalog> {
    const readIdentity = () => readRecord<{ id: string }>(blobs, 'store.json');
    if (!(await readIdentity())) await blobs.putIfAbsent('store.json', encodeRecord({ id: randomUUID() }));
    const identity = await readIdentity();
    if (!identity) throw damaged('store.json');
    const { retainMs = Infinity, graceMs = GRACE_MS } = retention;
    const catalog = new Catalog(blobs, identity.id, { retainMs, graceMs });
    await catalog.skipToSummary();
    await catalog.checkEndOfLog();
    catalog.condemned.startAfter(catalog.collection);
    return catalog;
  }

  /** As of the last `latest`. */
  get collection(): Collection {
    return this.head.collection;
  }

  get horizon(): number {
    return this.head.collection.horizon;
  }

  /** Includes every write that any process acknowledged before the call. */
  async latest(): Promise<Snapshot> {
    for (let read = 1; ; read++) {
      const number = this.head.snapshot.number + 1;
      const commit = await readSlot(this.blobs, number);
      if (!commit) return this.head.snapshot;
      if (commit !== EMPTIED) this.advance(number, commit);
      // A process that has slept catches up from a summary. One that the collector is replacing may be missed once.
      if (commit === EMPTIED || read === SUMMARY_INTERVAL) await this.skipToSummary();
      if (this.head.snapshot.number < number) await this.skipToSummary();
      if (this.head.snapshot.number < number) throw damaged(`the summary that stands for ${slotKey(number)}`);
    }
  }

  /** A snapshot that is retained or pinned. */
  at(number: number): Eventually<Snapshot> {
    if (number === this.head.snapshot.number) return this.head.snapshot;
    const known = this.wanted.get(number);
    if (known) return known;
    const snapshot = this.recent.get(number) ?? this.replay(number);
    this.wanted.set(number, snapshot);
    if (snapshot instanceof Promise) {
      snapshot.then(
        (ready) => this.wanted.set(number, ready),
        () => this.wanted.delete(number),
      );
    }
    return snapshot;
  }

  /** The snapshot that a request names, if it is retained, or the latest if it names none. */
  async atOrLatest(number: number | undefined): Promise<Snapshot> {
    const latest = await this.latest();
    if (number === undefined) return latest;
    if (number >= this.horizon) return this.at(number);
    throw new DogearError('bad_request', `snapshot ${number} is no longer retained; the oldest is ${this.horizon}`, {
      hint: 'The server sets how long snapshots are kept with --retain.',
    });
  }

  /** Like `atOrLatest`, and keeps the snapshot's files from the collector until `use` has ended. */
  async hold<T>(number: number | undefined, use: (snapshot: Snapshot, hold: Hold) => Promise<T>): Promise<T> {
    const since = performance.now();
    const snapshot = await this.atOrLatest(number);
    const hold = { snapshot: snapshot.number, since, safeUntil: since + this.retention.graceMs };
    this.holds.add(hold);
    try {
      return await use(snapshot, hold);
    } catch (error) {
      if (hasCode(error, 'data_damaged') && !(await this.isSafe(hold))) throw collectedMeanwhile(hold.snapshot, error);
      throw error;
    } finally {
      this.holds.delete(hold);
    }
  }

  /** To follow the storing of a pin for the held snapshot. If the pin came too late, this calls `undo` and throws. */
  async confirmPin(hold: Hold, undo: () => Promise<void>): Promise<void> {
    if (await this.isSafe(hold)) return;
    await undo();
    throw collectedMeanwhile(hold.snapshot);
  }

  /** Whether the snapshot is older than the horizon, so that only a pin can have kept its files. */
  async hasExpired(number: number): Promise<boolean> {
    await this.latest();
    return number < this.horizon;
  }

  /** A commit up to the latest. Undefined if it is no longer kept, which those after the horizon all are. */
  commitAt(number: number): Eventually<Commit | undefined> {
    return this.commits.get(number) ?? this.readCommit(number);
  }

  changesOf(number: number): Eventually<readonly Change[] | undefined> {
    return whenReady(this.commitAt(number), (commit) => commit?.changes);
  }

  /** As of the last `latest`. */
  async findReceipt(key: string): Promise<(Receipt & { readonly snapshot: number }) | undefined> {
    for (const snapshot of await this.index.find(key, this.head.snapshot.number)) {
      const commit = await this.commitAt(snapshot);
      const receipt = commit?.receipts?.find((other) => other.key === key);
      if (commit && receipt && commit.time > Date.now() - this.retention.retainMs) return { ...receipt, snapshot };
    }
    return undefined;
  }

  /** Makes the commit that follows `base`. False if another writer made it first. */
  async commit(base: Snapshot, changes: readonly Change[], receipts: readonly Receipt[] = []): Promise<boolean> {
    await this.condemned.check(changes, this.collection);
    const isMade = await this.append(base, { changes, receipts: receipts.length > 0 ? receipts : undefined });
    if (isMade) for (const listener of this.commitListeners) listener(changes, this.head.snapshot);
    return isMade;
  }

  /** The same for a decision of the collector. */
  commitCollection(base: Snapshot, collection: Collection): Promise<boolean> {
    return this.append(base, { changes: [], collection });
  }

  private async append(base: Snapshot, content: Omit<Commit, 'id' | 'time'>): Promise<boolean> {
    if (base.number < this.head.snapshot.number) return false;
    const number = base.number + 1;
    const commit: Commit = { id: randomUUID(), time: Date.now(), ...content };
    const winner = await claimRecord(this.blobs, slotKey(number), commit).catch(async (error: unknown) => {
      // Nothing tells whose commit an emptied slot held: it may have been this one, by a put whose answer was lost.
      throw hasCode(error, 'data_damaged') && (await this.hasExpired(base.number))
        ? collectedMeanwhile(base.number, error)
        : error;
    });
    this.advance(number, winner);
    if (winner.id === commit.id && number % SUMMARY_INTERVAL === 0) await this.summarize(number);
    return winner.id === commit.id;
  }

  private async isSafe({ snapshot, safeUntil }: Hold): Promise<boolean> {
    return performance.now() < safeUntil || !(await this.hasExpired(snapshot));
  }

  /** A lost commit would look like the end of the log, and the next write would fork it. A summary covers longer gaps. */
  private async checkEndOfLog(): Promise<void> {
    const { number } = await this.latest();
    const later = await Promise.all(
      Array.from({ length: SUMMARY_INTERVAL }, (_, at) =>
        this.blobs.get(slotKey(number + 1 + at), { offset: 0, length: 1 }),
      ),
    );
    const last = number + 1 + later.findLastIndex((bytes) => bytes !== undefined);
    // Other writers may have gone on meanwhile.
    const end = (await this.latest()).number;
    if (end < last) throw damaged(slotKey(end + 1));
  }

  private advance(number: number, commit: Commit): void {
    const { snapshot, collection } = this.head;
    if (number !== snapshot.number + 1) return;
    this.head = {
      snapshot: applyChanges(snapshot, commit.changes, number),
      collection: commit.collection ?? collection,
    };
    this.recent.set(snapshot.number, snapshot);
    this.commits.set(number, commit);
  }

  private async skipToSummary(): Promise<void> {
    const state = await newestSummary(this.blobs, this.head.snapshot.number);
    if (state && state.snapshot.number > this.head.snapshot.number) this.head = state;
  }

  /** The commit stands whatever happens here, and readers do without a summary that is missing. */
  private async summarize(number: number): Promise<void> {
    try {
      await summarize(this.blobs, { snapshot: await this.at(number), collection: this.collection });
      await this.index.complete(number);
    } catch (error) {
      if (!(error instanceof DogearError)) throw error;
    }
  }

  private async readCommit(number: number): Promise<Commit | undefined> {
    const commit = await readSlot(this.blobs, number);
    if (commit && commit !== EMPTIED) return commit;
    if (await this.hasExpired(number - 1)) return undefined;
    // A backup may have caught a base but not the commit of its horizon.
    if (commit && (await listSummaries(this.blobs, 'bases')).some((base) => base >= number)) return undefined;
    throw damaged(slotKey(number));
  }

  private async replay(number: number): Promise<Snapshot> {
    if (number > this.head.snapshot.number) {
      const latest = await this.latest();
      if (number > latest.number)
        throw new DogearError('bad_request', `snapshot ${number} does not exist; the latest is ${latest.number}`);
      const reached = number === latest.number ? latest : this.recent.get(number);
      if (reached) return reached;
    }
    const summary = async (after: number) => (await newestSummary(this.blobs, after, number))?.snapshot;
    let snapshot = (await summary(0)) ?? EMPTY_SNAPSHOT;
    while (snapshot.number < number) {
      const next = snapshot.number + 1;
      const changes = await this.changesOf(next);
      // The collector writes a base for each snapshot that is still needed before it empties any slot.
      const later = changes ? applyChanges(snapshot, changes, next) : await summary(snapshot.number);
      if (!later) throw damaged(`the summary of snapshot ${number}`);
      snapshot = later;
    }
    return snapshot;
  }
}
