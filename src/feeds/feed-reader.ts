import type { Cursors, Part } from '../cursors/cursors.js';
import type { StateStore } from '../cursors/state-store.js';
import { Turn } from '../operators/step.js';
import { planQuery } from '../optimizer/optimize.js';
import type { Plan } from '../plan/physical.js';
import { Deadline } from '../runtime/deadline.js';
import type { Catalog } from '../storage/catalog.js';
import { DogearError, hasCode } from '../types/errors.js';
import { type Batch, sliceBatch } from '../vector/batch.js';
import { type Feed, feedEnded, feedGone, fellBehind } from './feed.js';
import { changedRows, changeQuery, isSmall } from './item-plans.js';
import { cursorIdOf, encodeFeedToken, type FeedPosition, type FeedToken } from './position.js';
import { RowFilter } from './row-filter.js';
import type { TableChange } from './table-change.js';
import { SMALL_BUDGETS, type TableLog } from './table-log.js';
import type { Turns } from './turns.js';
import type { Watcher } from './watcher.js';

/** What the readers of one process share. */
export interface FeedResources {
  readonly catalog: Catalog;
  readonly state: StateStore;
  readonly cursors: Cursors;
  readonly log: TableLog;
  readonly watcher: Watcher;
  /** For the first rows and large commits. */
  readonly turns: Turns;
}

/** Where a page's items go. */
export interface ItemConsumer {
  /** `items` has the table's columns and then the diff. Returns how many of the leading ones it took. */
  write(items: Batch, first: FeedPosition): number;
  readonly isFull: boolean;
}

export interface FeedRequest {
  readonly consumer: ItemConsumer;
  readonly limit: number;
  readonly waitMs: number;
}

export interface FeedPage {
  readonly items: number;
  readonly next: string;
  /** The latest that the reader knows of. */
  readonly snapshot: number;
  readonly isUpToDate: boolean;
  readonly expiresAt: number;
}

/** However little is left of the wait, what is there already gets this long to be read. */
const LEAST_READING_MS = 200;
/** A reader gives its turn up after so long if others wait for one, and waits at least as long for its own. */
const TURN_MS = 1000;
const LONGEST_RENEWAL_MS = 30_000;

interface Filling extends FeedRequest {
  readonly endsAt: number;
  items: number;
}

/** One request's way along a feed, for one page or many. */
export class FeedReader {
  private position: FeedPosition;
  private isBehind: boolean;
  private readonly feedId: string;
  private readonly filter: RowFilter;
  private renewedAt = Date.now();
  private isClosed = false;
  private readonly stopper = new AbortController();

  constructor(
    private readonly resources: FeedResources,
    readonly feed: Feed,
    { feedId, isBehind, ...position }: FeedToken,
  ) {
    [this.feedId, this.isBehind, this.position] = [feedId, isBehind, position];
    this.filter = new RowFilter(feed.matches);
  }

  get token(): string {
    return this.tokenAt(this.position, this.isBehind);
  }

  tokenAt({ commit, row }: FeedPosition, isBehind = true): string {
    return encodeFeedToken({ feedId: this.feedId, commit, row, isBehind });
  }

  get isStopped(): boolean {
    return this.stopper.signal.aborted;
  }

  /** Ends the present page, and any later one, as at its deadline. */
  stop(): void {
    this.stopper.abort(null);
  }

  checkOpen(): void {
    if (this.isClosed) throw feedGone();
  }

  /** Keeps the feed from expiring during `work`, and notices if it is closed meanwhile. */
  renewing<T>(work: Promise<T>): Promise<T> {
    const everyMs = Math.min(this.feed.ttlMs / 3, LONGEST_RENEWAL_MS);
    const timer = setInterval(() => void this.renew().catch(() => undefined), everyMs);
    this.stopper.signal.addEventListener('abort', () => clearInterval(timer));
    return work.finally(() => clearInterval(timer));
  }

  /** Waits only if it has no items and no other news. */
  async page(request: FeedRequest): Promise<FeedPage> {
    const { watcher } = this.resources;
    const { tableId, ttlMs } = this.feed;
    const { signal } = this.stopper;
    const page: Filling = { ...request, endsAt: performance.now() + request.waitMs, items: 0 };
    let snapshot;
    for (;;) {
      snapshot = watcher.latest;
      await this.read(page, snapshot).catch((error: unknown) => this.onFailure(page, error));
      const [after, waitMs] = [this.position.commit - 1, page.endsAt - performance.now()];
      if (page.items > 0 || waitMs <= 0 || this.isStopped) break;
      if (after < snapshot) continue;
      if (this.isBehind) break;
      const { through, hasNews } = await watcher.wait({ tableId, filter: this.filter, after, waitMs, signal });
      this.moveTo(through + 1);
      snapshot = through;
      if (!hasNews) break;
    }
    this.checkOpen();
    this.isBehind = this.position.commit <= snapshot;
    const { token: next } = this;
    return { items: page.items, next, snapshot, isUpToDate: !this.isBehind, expiresAt: this.renewedAt + ttlMs };
  }

  private async renew(): Promise<void> {
    const { state } = this.resources;
    const now = Date.now();
    if (await state.read(this.feedId, 0, false)) this.renewedAt = now;
    else this.isClosed = true;
    if (this.isClosed) this.stop();
    if (this.position.row > 0) await state.read(cursorIdOf(this.feedId, this.position.commit), 0, false);
  }

  /** After some items, a failure belongs to the next page, which will meet it again. */
  private async onFailure(page: Filling, error: unknown): Promise<void> {
    if (page.items > 0 && error instanceof DogearError) return;
    const after = Math.max(this.position.commit - 1, this.feed.snapshot);
    throw hasCode(error, 'data_damaged') && (await this.resources.catalog.hasExpired(after))
      ? fellBehind(after)
      : error;
  }

  private moveTo(commit: number): void {
    if (commit > this.position.commit) this.position = { commit, row: 0 };
  }

  private timeLeft({ endsAt }: Filling): number {
    return Math.max(endsAt - performance.now(), LEAST_READING_MS);
  }

  /** Reads on until the page is full, its time is up, or it has all of `last`. */
  private async read(page: Filling, last: number): Promise<void> {
    const { firstRows, snapshot, tableId } = this.feed;
    const deadline = new Deadline(this.timeLeft(page), () => this.isStopped);
    if (firstRows && this.position.commit === snapshot) {
      if (!(await this.readPart(page, () => firstRows))) return;
      this.moveTo(snapshot + 1);
    }
    const turn = new Turn();
    for await (const change of this.resources.log.between(tableId, this.position.commit - 1, last)) {
      this.moveTo(change.number);
      if (change.ending !== undefined) throw feedEnded(change.ending);
      if (change.rows > 0 && !(await this.readChange(page, change))) return;
      this.moveTo(change.number + 1);
      deadline.noteProgress();
      if (turn.isOver) await turn.pass();
      if (deadline.hasPassed) return;
    }
  }

  /** These two say whether the page got all that was left. */
  private async readChange(page: Filling, change: TableChange): Promise<boolean> {
    const { matches, budgets } = this.feed;
    const shared = await this.resources.log.sharedItems(change);
    if (!shared) {
      const tables = changedRows(change);
      const plan = () => planQuery(changeQuery(change, tables, matches), isSmall(change) ? SMALL_BUDGETS : budgets, []);
      return this.readPart(page, plan, tables);
    }
    const items = this.filter.matching(shared);
    const { row } = this.position;
    if (row < items.length && hasRoom(page)) this.write(page, sliceBatch(items, row, row + page.limit - page.items));
    return this.position.row >= items.length;
  }

  private async readPart(page: Filling, plan: () => Plan, tables?: Part['tables']): Promise<boolean> {
    if (!hasRoom(page)) return false;
    const { cursors, turns } = this.resources;
    const { owner, ttlMs } = this.feed;
    const { commit, row } = this.position;
    const part: Part = {
      id: cursorIdOf(this.feedId, commit),
      define: () => ({ owner, ttlMs, statement: '', columns: [], snapshot: commit, plan: plan() }),
      tables,
      expired: () => fellBehind(commit),
    };
    const consumer = {
      write: (items: Batch) => this.write(page, items),
      get isFull() {
        return page.consumer.isFull;
      },
    };
    return turns.take(Math.max(this.timeLeft(page), TURN_MS), async () => {
      const yieldsAt = performance.now() + TURN_MS;
      const mustStop = () => this.isStopped || (turns.isContended && performance.now() > yieldsAt);
      const deadline = new Deadline(this.timeLeft(page), mustStop);
      const limit = page.limit - page.items;
      const request = { owner, limit, offset: row, count: false, deadline, createConsumer: () => consumer };
      return (await cursors.readPart(part, request)).next === null;
    });
  }

  private write(page: Filling, items: Batch): number {
    const { commit, row } = this.position;
    const taken = page.consumer.write(items, this.position);
    this.position = { commit, row: row + taken };
    page.items += taken;
    return taken;
  }
}

function hasRoom({ items, limit, consumer }: Filling): boolean {
  return items < limit && !consumer.isFull;
}
