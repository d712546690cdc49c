import type { BlobStore } from '../../storage/blob-store.js';
import type { Change } from '../../storage/changes.js';
import type { Snapshot } from '../../storage/snapshot.js';
import type { Table } from '../../storage/table.js';
import { STAGING_FOLDER, type WriteEnvironment } from '../environment.js';
import { Compaction, type Outcome } from './compaction.js';

export interface CompactionObserver {
  finished(outcome: Outcome): void;
  failed(error: unknown): void;
}

/** A claim that has not been renewed for this long is that of a process that has died. */
const CLAIM_MS = 15_000;

/** After a failure, such as a full disk, a table is left alone for twice as long each time, up to the most. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 600_000;

/** Runs `work` unless another process says that it is at it. Two that both run only waste effort. */
async function withClaim<T>(blobs: BlobStore, { id }: Table, work: () => Promise<T>): Promise<T | undefined> {
  const key = `${STAGING_FOLDER}/compacting-${id}`;
  const now = () => Buffer.from(String(Date.now()));
  const claim = await blobs.get(key);
  if (claim && Date.now() - Number(Buffer.from(claim).toString()) < CLAIM_MS) return undefined;
  if (claim) await blobs.delete(key);
  if (!(await blobs.putIfAbsent(key, now()))) return undefined;
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(
    () => void (renewal = blobs.put(key, now(), 'scratch').catch(() => undefined)),
    CLAIM_MS / 3,
  );
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await renewal;
    await blobs.delete(key);
  }
}

type LaneName = 'light' | 'heavy';

/** Works through tables one step at a time, each in its turn, for as long as their steps find something to do. */
class Lane {
  private readonly waiting = new Set<string>();
  private readonly pauses = new Map<string, { readonly ms: number; readonly until: number }>();
  running: Promise<void> | undefined;

  constructor(
    private readonly step: (name: string) => Promise<boolean>,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(name: string): void {
    if ((this.pauses.get(name)?.until ?? 0) > performance.now()) return;
    this.waiting.add(name);
    this.running ??= this.run();
  }

  private async run(): Promise<void> {
    for (const name of this.waiting) {
      this.waiting.delete(name);
      try {
        if (await this.step(name)) this.waiting.add(name);
        this.pauses.delete(name);
      } catch (error) {
        const ms = Math.min((this.pauses.get(name)?.ms ?? FIRST_PAUSE_MS / 2) * 2, LONGEST_PAUSE_MS);
        this.pauses.set(name, { ms, until: performance.now() + ms });
        this.waiting.delete(name);
        this.onError(error);
      }
    }
    this.running = undefined;
  }
}

/** Compacts tables in the background. Tiny segments have a lane of their own, so that they never wait for a long merge. */
export class Compactor {
  private readonly compaction: Compaction;
  private readonly lanes: Readonly<Record<LaneName, Lane>>;
  private readonly settled = new WeakSet<Table>();
  private isStopped = false;

  constructor(
    private readonly environment: WriteEnvironment,
    private readonly observer: CompactionObserver,
  ) {
    this.compaction = new Compaction({ ...environment, mustStop: () => this.isStopped });
    const onError = (error: unknown) => void (this.isStopped || observer.failed(error));
    this.lanes = {
      light: new Lane((name) => this.step(name, 'light'), onError),
      heavy: new Lane((name) => this.heavyStep(name), onError),
    };
  }

  /** Starts the merges that the new segments of a commit call for. */
  follow(changes: readonly Change[], { tables }: Snapshot): void {
    const { policy } = this.compaction;
    for (const [name, table] of tables) {
      const added = changes.flatMap((change) => (change.kind === 'rows' && change.name === name && change.added) || []);
      if (added.some((segment) => policy.isTiny(segment))) this.consider(table, 'light');
      if (added.some((segment) => !policy.isTiny(segment))) this.consider(table, 'heavy');
    }
  }

  /** Starts every merge that is due, whichever process wrote the table. */
  async considerAll(): Promise<void> {
    for (const table of (await this.environment.runtime.catalog.latest()).tables.values()) {
      if (this.settled.has(table)) continue;
      const due = [this.consider(table, 'light'), this.consider(table, 'heavy')];
      if (!due.includes(true)) this.settled.add(table);
    }
  }

  /** Waits for the merges that have been started, and for those that they lead to. */
  async settle(): Promise<void> {
    const { light, heavy } = this.lanes;
    for (let running; (running = light.running ?? heavy.running);) await running;
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.settle();
  }

  private consider(table: Table, lane: LaneName): boolean {
    // A merge would only get in the way of publishing a copy.
    const isDue =
      !this.isStopped && table.origin?.stagedFor === undefined && this.compaction.policy[lane](table).length > 0;
    if (isDue) this.lanes[lane].add(table.name);
    return isDue;
  }

  private async heavyStep(name: string): Promise<boolean> {
    const { blobs, catalog } = this.environment.runtime;
    const table = (await catalog.latest()).tables.get(name);
    if (!table || this.compaction.policy.heavy(table).length === 0) return false;
    return (await withClaim(blobs, table, () => this.step(name, 'heavy'))) ?? false;
  }

  private async step(name: string, lane: LaneName): Promise<boolean> {
    const { compaction } = this;
    const outcome = await compaction.step(name, (table) => (this.isStopped ? [] : compaction.policy[lane](table)));
    if (outcome) this.observer.finished(outcome);
    return outcome !== undefined && outcome.committed.length > 0;
  }
}
