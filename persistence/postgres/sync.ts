import { setTimeout as sleep } from 'node:timers/promises';
import type { Sync } from '../../src/storage/sync.js';
import { isSameRecord } from '../../src/storage/table.js';
import type { WriteEnvironment } from '../../src/tables/environment.js';
import { changeOrigin, Ledger, tablesOf } from '../../src/tables/sync/ledger.js';
import { dropStaged, release } from '../../src/tables/sync/staging.js';
import { readHeartbeat, removeHeartbeat, writeHeartbeat } from '../../src/tables/sync/status.js';
import { quoted } from '../../src/types/errors.js';
import type { Following } from './catalog.js';
import { identify } from './checks.js';
import { type Connection, Source } from './connection.js';
import { isPassing, Occupied, Refusal, Unforeseen } from './failures.js';
import { copyAfresh, resumeCopy } from './first-copy.js';
import { Follower } from './follow.js';
import type { Selection } from './selection.js';
import { DEFAULT_TUNING, detailsOf, type Session, type SyncObserver } from './session.js';
import { awaitLock, checkSlot, dropSlot, endSender, parseLsn, slotName, tryLock } from './slot.js';

export interface SyncRequest extends Partial<Selection> {
  readonly url: string;
  /** `abandon` is `stop` for a source that cannot be reached. */
  readonly mode: 'copy' | 'follow' | 'stop' | 'abandon';
  /** By default that of the database. */
  readonly name?: string;
  /** Starts again, even from another source. */
  readonly recopy?: boolean;
  readonly tuning?: Partial<typeof DEFAULT_TUNING>;
  readonly observer: SyncObserver;
  /** Ends the work at once, which loses nothing. */
  readonly signal?: AbortSignal;
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
/** For all but a follower that has begun or waits for another, which never gives up on a failure that may pass. */
const ATTEMPTS = 5;

function isEmpty({ tables, queries, clusterBy }: Selection): boolean {
  return tables.length + queries.length + clusterBy.length === 0;
}

/** Every attempt starts from what the store and the source say, so a failure is handled as a crash would be. */
class Runner {
  private readonly source: Source;
  private readonly name: string;
  private readonly slot: string;
  private readonly selection: Selection;
  private recopies: boolean;
  private failures = 0;
  /** Where the log last named something that the catalog lacked, and how often. */
  private surprise: { readonly position?: string; readonly times: number } = { times: 0 };
  /** Of the attempt at hand, once it has the lock. */
  private session: Session | undefined;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly request: SyncRequest,
  ) {
    const { url, signal, name, recopy = false, tables = [], queries = [], clusterBy = [] } = request;
    this.source = new Source(url, signal);
    this.name = name ?? this.source.database;
    this.slot = slotName(environment.runtime.catalog.storeId, this.name);
    this.selection = { tables, queries, clusterBy };
    this.recopies = recopy;
  }

  async run(): Promise<void> {
    const { mode, observer, signal } = this.request;
    for (let said = ''; ;) {
      try {
        return await this.attempt();
      } catch (error) {
        const isFollowing =
          mode === 'follow' &&
          (error instanceof Occupied || (await this.stored().then((sync) => sync?.position !== undefined, isPassing)));
        const goesOn = isPassing(error) ? isFollowing || this.failures + 1 < ATTEMPTS : this.mayBeEarly(error);
        if (!goesOn || signal?.aborted) await this.tidyUp(error as Error).catch(() => undefined);
        if (signal?.aborted) return;
        if (!goesOn) throw error instanceof Occupied ? new Refusal(error.message, 'End it first.') : error;
        const { message } = error as Error;
        if (isPassing(error) && (this.failures === 0 || message !== said))
          observer.say(`Trying again: ${(said = message)}.`);
      } finally {
        this.source.closeAll();
      }
      const pause = Math.min(FIRST_PAUSE_MS * 2 ** this.failures++, LONGEST_PAUSE_MS);
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  private mayBeEarly(error: unknown): boolean {
    if (!(error instanceof Unforeseen)) return false;
    const position = this.session?.ledger.sync.position;
    this.surprise = { position, times: position === this.surprise.position ? this.surprise.times + 1 : 1 };
    return this.surprise.times < ATTEMPTS;
  }

  private async stored(): Promise<Sync | undefined> {
    return (await this.environment.runtime.catalog.latest()).syncs?.get(this.name);
  }

  private async attempt(): Promise<void> {
    const { environment, source, name, slot } = this;
    const { mode, observer, tuning } = this.request;
    this.session = undefined;
    if (mode === 'abandon') return this.stop(undefined);
    const control = await source.connect();
    const server = await identify(control);
    if (!(await tryLock(control, slot))) throw new Occupied(`another process is at work on the copy ${quoted(name)}`);
    const sync = await this.stored();
    if (sync && sync.source !== server.identity && !this.recopies) {
      throw new Refusal(
        `the copy ${quoted(name)} was made from another database or server`,
        'Give this one its own --name, or add --recopy to let it take the place of the other.',
      );
    }
    const following = mode === 'follow' ? { slot, version: server.version } : undefined;
    const ledger = new Ledger(environment, name, sync);
    const session = { source, control, server, ledger, following, observer, tuning: { ...DEFAULT_TUNING, ...tuning } };
    const isFollowed = sync?.position !== undefined;
    if (mode === 'stop') return this.stop(control);
    if (isFollowed && !following) {
      const remedy = 'Add --follow, end that with --stop first, or give this copy its own --name.';
      throw new Refusal(`the copy ${quoted(name)} follows its source`, remedy);
    }
    const selection = isFollowed && isEmpty(this.selection) ? detailsOf(session).selection : this.selection;
    if (isFollowed && !this.recopies && !isSameRecord(selection, detailsOf(session).selection))
      throw new Refusal(
        '--tables or --cluster-by differ from those of the first copy',
        'Leave them out, or add --recopy.',
      );
    if (isFollowed && sync.source !== server.identity)
      observer.say(`Note: if the earlier source still exists, drop the slot and the publication ${slot} there.`);
    this.session = session;
    if (!isFollowed || this.recopies) await copyAfresh(session, selection, () => (this.recopies = false));
    if (following) await this.follow(session, following);
  }

  private async follow(session: Session, following: Following): Promise<void> {
    const { control, ledger, observer } = session;
    await checkSlot(control, this.slot, parseLsn(ledger.sync.position ?? ''));
    if (detailsOf(session).unfinished) await resumeCopy(session, this.slot);
    observer.say(`Following ${this.source.database} through the slot ${this.slot}.`);
    await new Follower(session, following).run(() => (this.failures = 0));
  }

  /** Without a connection, the source is left as it is. */
  private async stop(control: Connection | undefined): Promise<void> {
    const { environment, name, slot } = this;
    const sync = await this.stored();
    const hadSlot = control !== undefined && (await dropSlot(control, slot));
    if (sync?.position !== undefined) {
      const { run, syncedAt } = sync;
      await new Ledger(environment, name, sync).commit((draft) => {
        dropStaged(draft, name);
        for (const table of tablesOf(draft.snapshot, name))
          if (table.origin.run === run) changeOrigin(draft, table, { syncedAt });
        release(draft, name);
        return { position: undefined, details: { selection: this.selection } };
      });
      await removeHeartbeat(environment.runtime.blobs, run);
    } else if (!hadSlot) {
      throw new Refusal(`the copy ${quoted(name)} does not follow its source`, 'Check --data and --name.');
    }
    const fate = control ? 'are gone' : 'were left: if the source still exists, drop them there';
    this.request.observer.say(`The slot and the publication ${slot} ${fate}. The tables stay, as ordinary ones.`);
  }

  /** On a connection of its own, since the attempt's may have been lost or interrupted. */
  private async dropUnusedSlot(): Promise<void> {
    this.source.closeAll();
    const source = new Source(this.request.url);
    try {
      const connection = await source.connect();
      await awaitLock(connection, this.slot);
      if ((await this.stored())?.position !== undefined) return;
      await endSender(connection, this.slot);
      await dropSlot(connection, this.slot);
    } finally {
      source.closeAll();
    }
  }

  /** What cannot be resumed is removed. A follower leaves its reason where servers show it. */
  private async tidyUp({ message }: Error): Promise<void> {
    const { session, slot, request } = this;
    const { blobs } = this.environment.runtime;
    const sync = await this.stored();
    if (!session) return;
    if (sync?.position !== undefined) {
      request.observer.say(`While the slot ${slot} exists, the source keeps its log. --stop removes it.`);
      if (!request.signal?.aborted)
        await writeHeartbeat(blobs, sync.run, {
          syncedAt: 0,
          ...(await readHeartbeat(blobs, sync.run)),
          error: message,
        });
    } else if (session.following) {
      await this.dropUnusedSlot().catch(() =>
        request.observer.say(`If the slot ${slot} was made, the source keeps its log. --stop removes it.`),
      );
    } else if (sync && detailsOf(session).unfinished) {
      await session.ledger.commit((draft) => {
        dropStaged(draft, this.name);
        return { details: { selection: this.selection } };
      });
    }
  }
}

/** Copies a PostgreSQL database, follows it until the signal, or ends the following. */
export async function syncPostgres(environment: WriteEnvironment, request: SyncRequest): Promise<void> {
  await new Runner(environment, request).run();
}
