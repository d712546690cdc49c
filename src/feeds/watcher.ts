import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Catalog } from '../storage/catalog.js';
import { FilterIndex } from './filter-index.js';
import type { RowFilter } from './row-filter.js';
import type { TableChange } from './table-change.js';
import type { TableLog } from './table-log.js';

/** Other requests get a turn after so many readers have been woken. */
const WOKEN_AT_ONCE = 32;

export interface Waiting {
  readonly tableId: string;
  readonly filter: RowFilter;
  /** The reader has all of this snapshot. */
  readonly after: number;
  readonly waitMs: number;
  readonly signal: AbortSignal;
}

export interface Waking {
  /** Nothing up to this snapshot concerns the reader. */
  readonly through: number;
  readonly hasNews: boolean;
}

interface Waiter extends Waiting {
  wake(hasNews: boolean): void;
}

/** The readers that wait on one table. All have been shown the commits up to `through`. */
interface Watch {
  readonly waiters: FilterIndex<Waiter>;
  through: number;
  isAdvancing: boolean;
}

/** Follows the log for all the waiting readers of a process, and wakes only those whom a commit may concern. */
export class Watcher {
  /** The latest snapshot that it has seen. */
  latest = 0;
  private readonly watches = new Map<string, Watch>();
  private timer: NodeJS.Timeout | undefined;
  private isStale = false;
  private looking: Promise<unknown> = Promise.resolve();
  private nextLook: Promise<void> | undefined;

  /** It looks at the log every `pollMs` while anyone waits, so a commit that is not announced is only seen later. */
  constructor(
    private readonly catalog: Catalog,
    private readonly log: TableLog,
    private readonly pollMs: number,
  ) {}

  /** Afterwards `latest` includes every write acknowledged before the call. Calls that overlap share one look. */
  refresh(): Promise<void> {
    return (this.nextLook ??= this.looking.then(() => {
      this.nextLook = undefined;
      const look = this.look();
      this.looking = look.catch(() => undefined);
      return look;
    }));
  }

  /** Some process has made this commit. */
  notice(number: number): void {
    if (number <= this.latest) return;
    this.isStale = true;
    if (this.watches.size > 0) this.poll();
  }

  wait(waiting: Waiting): Promise<Waking> {
    const { tableId, after, signal } = waiting;
    const watch = this.watches.get(tableId) ?? { waiters: new FilterIndex(), through: after, isAdvancing: false };
    if (watch.through > after) return Promise.resolve({ through: after, hasNews: true });
    return new Promise((resolve) => {
      const wake = (hasNews: boolean) => {
        if (!watch.waiters.all.has(waiter)) return;
        clearTimeout(timeout);
        signal.removeEventListener('abort', giveUp);
        watch.waiters.delete(waiter);
        if (watch.waiters.all.size === 0) this.watches.delete(tableId);
        resolve({ through: Math.max(after, watch.through), hasNews });
      };
      const giveUp = () => wake(false);
      const waiter: Waiter = { ...waiting, wake };
      const timeout = setTimeout(giveUp, waiting.waitMs);
      signal.addEventListener('abort', giveUp);
      watch.waiters.add(waiter);
      this.watches.set(tableId, watch);
      this.timer ??= setInterval(() => this.tick(), this.pollMs);
      if (this.isStale) this.poll();
      void this.advance(tableId, watch);
    });
  }

  private async look(): Promise<void> {
    this.isStale = false;
    this.latest = (await this.catalog.latest()).number;
    for (const [tableId, watch] of this.watches) void this.advance(tableId, watch);
  }

  /** If the store is away, readers learn that from their next request. */
  private poll(): void {
    if (!this.nextLook) this.refresh().catch(() => undefined);
  }

  private tick(): void {
    if (this.watches.size > 0) this.poll();
    else this.timer = void clearInterval(this.timer);
  }

  private async advance(tableId: string, watch: Watch): Promise<void> {
    if (watch.isAdvancing) return;
    watch.isAdvancing = true;
    try {
      while (watch.through < this.latest && watch.waiters.all.size > 0)
        for await (const change of this.log.between(tableId, watch.through, this.latest))
          await this.show(watch, change);
    } catch {
      // Each reader meets the failure for itself.
      for (const waiter of watch.waiters.all) waiter.wake(true);
    } finally {
      watch.isAdvancing = false;
    }
  }

  private async show(watch: Watch, change: TableChange): Promise<void> {
    const { waiters } = watch;
    if (change.rows > 0 || change.ending !== undefined) {
      const items = change.rows > 0 ? await this.log.sharedItems(change) : null;
      const concerned = () =>
        (items ? waiters.concernedBy(items) : [...waiters.all]).filter(({ after }) => after < change.number);
      // Others may start to wait between the turns.
      for (let found; (found = concerned()).length > 0;) {
        for (const [at, waiter] of found.entries()) {
          waiter.wake(true);
          if ((at + 1) % WOKEN_AT_ONCE === 0) await nextTurn();
        }
      }
    }
    watch.through = change.number;
  }
}
