import { hasCode } from '../types/errors.js';
import type { ExportStore } from './export-store.js';
import { lanesOf, type StepQueue } from './step-queue.js';

/** Looking for what deleted exports left means listing every part, so it is done only on every so many sweeps. */
const ORPHANS_EVERY = 120;

/** Keeps the queue in step with the blob store, and removes exports that have expired. Any process may run it. */
export class Sweeper {
  /**
   * When each export that has ended did so, which saves reading it again. An idempotency key can bring an id back, so
   * the key includes the time of the definition. That time is coarse, so each search for orphans starts afresh.
   */
  private endings = new Map<string, number>();
  private sweeps = 0;

  constructor(
    private readonly store: ExportStore,
    private readonly queue: StepQueue,
    private readonly retainMs: number,
  ) {}

  /** One export's failure does not keep the others waiting. The first is thrown at the end. */
  async sweep(withOrphans = ++this.sweeps % ORPHANS_EVERY === 0): Promise<void> {
    const endings = new Map<string, number>();
    const errors: unknown[] = [];
    for (const { id, modified } of await this.store.list()) {
      const key = `${id} ${modified}`;
      const known = withOrphans ? undefined : this.endings.get(key);
      const isKept = known !== undefined && !this.hasExpired(known);
      try {
        const ended = isKept ? known : await this.visit(id);
        if (ended !== undefined) endings.set(key, ended);
      } catch (error) {
        // An export with a damaged definition counts as having ended when that was last written.
        const isDamaged = hasCode(error, 'data_damaged');
        if (isDamaged) endings.set(key, modified);
        if (isDamaged && this.hasExpired(modified)) await this.store.removeDamaged(id);
        else errors.push(error);
      }
    }
    this.endings = endings;
    if (withOrphans) await this.store.removeOrphans();
    if (errors.length > 0) throw errors[0];
  }

  private hasExpired(ended: number): boolean {
    return ended + this.retainMs <= Date.now();
  }

  private async visit(id: string): Promise<number | undefined> {
    const log = await this.store.open(id);
    if (log?.isActive) await this.queue.add(lanesOf(id, log.lanes));
    if (log?.ending && this.hasExpired(log.ending.time)) await this.store.remove(log.definition);
    return log?.ending?.time;
  }
}
