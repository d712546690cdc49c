import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BlobStore } from '../../storage/blob-store.js';
import { encodeRecord, readRecord } from '../../storage/records.js';
import { hasCode } from '../../types/errors.js';

const KEY = 'precedence.json';

/** A process that is writing looks for a claim this often. */
const POLL_MS = 100;
const RENEW_MS = 500;
/** A claim that is seen unchanged for this long has lost its process. No clocks are compared. */
const ABANDONED_MS = 3000;

/** The names of some tables, or all of them. */
type Tables = readonly string[] | 'all';

interface Claim {
  readonly tables: Tables;
  /** New at each renewal. */
  readonly beat: string;
}

function overlap(a: Tables, b: Tables): boolean {
  return a === 'all' || b === 'all' || a.some((name) => b.includes(name));
}

/**
 * Lets one write that keeps losing to others, in any process, ask them to wait. It is only advice: commits are
 * validated all the same, so a claim that is lost, late or made twice costs nothing but time.
 */
export class Precedence {
  private seen: { readonly claim: Claim; readonly since: number } | undefined;
  private lookedAt = -Infinity;
  private looking = Promise.resolve();

  constructor(private readonly blobs: BlobStore) {}

  /** Brings what is known of claims up to date. It never fails. */
  look(): Promise<void> {
    if (performance.now() - this.lookedAt < POLL_MS) return this.looking;
    this.lookedAt = performance.now();
    return (this.looking = this.read().catch(() => (this.seen = undefined)));
  }

  /** Waits while any of the tables is claimed. False if none was. */
  async giveWay(tables: Tables): Promise<boolean> {
    for (let waited = false; ; waited = true) {
      await this.look();
      if (!this.seen || !overlap(this.seen.claim.tables, tables)) return waited;
      await sleep(POLL_MS * Math.random());
    }
  }

  /** Gives the function that ends the claim, or undefined if another write has one. */
  async claim(tables: Tables): Promise<(() => Promise<void>) | undefined> {
    const record = () => encodeRecord({ tables, beat: randomUUID() } satisfies Claim);
    this.lookedAt = -Infinity;
    if (!(await this.blobs.putIfAbsent(KEY, record()))) return undefined;
    let renewed = Promise.resolve();
    const renew = () => this.blobs.put(KEY, record(), 'scratch').catch(() => undefined);
    const timer = setInterval(() => void (renewed = renewed.then(renew)), RENEW_MS).unref();
    // The others need time to notice.
    await sleep(POLL_MS * 1.5);
    return async () => {
      clearInterval(timer);
      await renewed;
      await this.blobs.delete(KEY).catch(() => undefined);
      this.lookedAt = -Infinity;
    };
  }

  private async read(): Promise<void> {
    const claim = await readRecord<Claim>(this.blobs, KEY).catch((error: unknown): Claim => {
      // A loss of power can leave one behind that is damaged. It lapses like any other.
      if (hasCode(error, 'data_damaged')) return { tables: [], beat: '' };
      throw error;
    });
    if (claim?.beat !== this.seen?.claim.beat) this.seen = claim && { claim, since: performance.now() };
    if (!this.seen || performance.now() - this.seen.since < ABANDONED_MS) return;
    this.seen = undefined;
    await this.blobs.delete(KEY);
  }
}
