import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { DogearError, hasCode } from '../types/errors.js';
import type { BlobStore } from './blob-store.js';
import type { Eventually } from './cache.js';
import { claimRecord, damaged, encodeRecord, readRecord } from './records.js';
import type { Change } from './changes.js';
import { applyChanges, EMPTY_SNAPSHOT, type Snapshot } from './snapshot.js';
import type { Table } from './table.js';
import type { View } from './view.js';

/** What a write answered, kept so that a retry with the same idempotency key gets that answer again. */
export interface Receipt {
  readonly key: string;
  /** A hash of the request. */
  readonly fingerprint: string;
  readonly time: number;
  readonly snapshot: number;
  readonly reply: unknown;
}

interface Commit {
  readonly id: string;
  readonly time: number;
  readonly changes: readonly Change[];
  readonly receipt?: Receipt;
}

/** The outcome of all commits up to its number. It only saves reading them. */
interface Summary {
  readonly tables: readonly Table[];
  readonly views?: readonly View[];
  readonly receipts: readonly Receipt[];
}

const SUMMARY_INTERVAL = 100;
const RECEIPT_LIFE_MS = 3 * 24 * 3600 * 1000;

function numbered(folder: 'log' | 'summaries', number: number): string {
  return `${folder}/${String(number).padStart(12, '0')}.json`;
}

/** The tables, as a log of numbered commits in the blob store. Any number of processes may read and write it. */
export class Catalog {
  private head = EMPTY_SNAPSHOT;
  private readonly receipts = new Map<string, Receipt>();
  private readonly earlier = new LRUCache<number, Snapshot>({ max: 32 });

  private constructor(
    private readonly blobs: BlobStore,
    /** Random, and the same for all who open this data store. */
    readonly storeId: string,
  ) {}

  static async open(blobs: BlobStore): Promise<Catalog> {
    const readIdentity = () => readRecord<{ id: string }>(blobs, 'store.json');
    if (!(await readIdentity())) await blobs.putIfAbsent('store.json', encodeRecord({ id: randomUUID() }));
    const identity = await readIdentity();
    if (!identity) throw damaged('store.json');
    const catalog = new Catalog(blobs, identity.id);
    const summaries = await blobs.list('summaries');
    const newest = summaries.reduce(
      (number, { key }) => Math.max(number, Number(/\/(\d+)\.json$/.exec(key)?.[1] ?? 0)),
      0,
    );
    const { snapshot, receipts } = await catalog.summaryUpTo(newest);
    catalog.head = snapshot;
    for (const receipt of receipts) catalog.receipts.set(receipt.key, receipt);
    await catalog.checkEndOfLog();
    return catalog;
  }

  /** Includes every write that any process acknowledged before the call. */
  async latest(): Promise<Snapshot> {
    for (;;) {
      const number = this.head.number + 1;
      const commit = await readRecord<Commit>(this.blobs, numbered('log', number));
      if (!commit) return this.head;
      this.advance(number, commit);
    }
  }

  at(number: number): Eventually<Snapshot> {
    return number === this.head.number ? this.head : (this.earlier.get(number) ?? this.replay(number));
  }

  /** The snapshot that a request names, or the latest if it names none. */
  atOrLatest(number: number | undefined): Eventually<Snapshot> {
    return number === undefined ? this.latest() : this.at(number);
  }

  /** As of the last `latest`. */
  receipt(key: string): Receipt | undefined {
    const receipt = this.receipts.get(key);
    return receipt && receipt.time > Date.now() - RECEIPT_LIFE_MS ? receipt : undefined;
  }

  /** Makes the commit that follows `base`. False if another writer made it first. */
  async commit(
    base: Snapshot,
    changes: readonly Change[],
    receipt?: Omit<Receipt, 'time' | 'snapshot'>,
  ): Promise<boolean> {
    const number = base.number + 1;
    const time = Date.now();
    const commit: Commit = {
      id: randomUUID(),
      time,
      changes,
      receipt: receipt && { ...receipt, time, snapshot: number },
    };
    const winner = await claimRecord(this.blobs, numbered('log', number), commit);
    this.advance(number, winner);
    if (winner.id === commit.id && number % SUMMARY_INTERVAL === 0) await this.summarize(number);
    return winner.id === commit.id;
  }

  /** A lost commit would look like the end of the log, and the next write would fork it. A summary covers longer gaps. */
  private async checkEndOfLog(): Promise<void> {
    const { number } = await this.latest();
    const later = await Promise.all(
      Array.from({ length: SUMMARY_INTERVAL }, (_, at) =>
        this.blobs.get(numbered('log', number + 1 + at), { offset: 0, length: 1 }),
      ),
    );
    const last = number + 1 + later.findLastIndex((bytes) => bytes !== undefined);
    // Other writers may have gone on meanwhile.
    const end = (await this.latest()).number;
    if (end < last) throw damaged(numbered('log', end + 1));
  }

  private advance(number: number, { changes, receipt }: Commit): void {
    if (number !== this.head.number + 1) return;
    this.earlier.set(this.head.number, this.head);
    this.head = applyChanges(this.head, changes, number);
    if (receipt) this.receipts.set(receipt.key, receipt);
  }

  private async summarize(number: number): Promise<void> {
    for (const key of this.receipts.keys()) if (!this.receipt(key)) this.receipts.delete(key);
    // The commit stands whatever happens here, and readers do without a summary that is missing.
    try {
      const { tables, views } = await this.at(number);
      const summary: Summary = {
        tables: [...tables.values()],
        views: [...views.values()],
        receipts: [...this.receipts.values()],
      };
      await this.blobs.put(numbered('summaries', number), encodeRecord(summary));
      // Each summary replaces the last whose ordinal has as many trailing zero bits, so older ones thin out.
      const ordinal = number / SUMMARY_INTERVAL;
      const replaced = ordinal - 2 * (ordinal & -ordinal);
      if (replaced > 0) await this.blobs.delete(numbered('summaries', replaced * SUMMARY_INTERVAL));
    } catch (error) {
      if (!(error instanceof DogearError)) throw error;
    }
  }

  private async summaryUpTo(limit: number): Promise<{ snapshot: Snapshot; receipts: readonly Receipt[] }> {
    for (let number = limit - (limit % SUMMARY_INTERVAL); number > 0; number -= SUMMARY_INTERVAL) {
      const summary = await readRecord<Summary>(this.blobs, numbered('summaries', number)).catch((error: unknown) => {
        if (!hasCode(error, 'data_damaged')) throw error;
      });
      if (!summary) continue;
      const tables = new Map(summary.tables.map((table) => [table.name, table]));
      const views = new Map(summary.views?.map((view) => [view.name, view]));
      return { snapshot: { number, tables, views }, receipts: summary.receipts };
    }
    return { snapshot: EMPTY_SNAPSHOT, receipts: [] };
  }

  private async replay(number: number): Promise<Snapshot> {
    if (number > this.head.number) {
      const latest = await this.latest();
      if (number <= latest.number) return this.at(number);
      throw new DogearError('bad_request', `snapshot ${number} does not exist; the latest is ${latest.number}`);
    }
    let { snapshot } = await this.summaryUpTo(number);
    while (snapshot.number < number) {
      const key = numbered('log', snapshot.number + 1);
      const commit = await readRecord<Commit>(this.blobs, key);
      if (!commit) throw damaged(key);
      snapshot = applyChanges(snapshot, commit.changes, snapshot.number + 1);
    }
    this.earlier.set(number, snapshot);
    return snapshot;
  }
}
