import { type Database, open, type RootDatabase } from 'lmdb';
import {
  checkpointSlot,
  FIRST_ROW_SLOT,
  type StateStore,
  type StoredCheckpoint,
  type StoredCursor,
} from '../../src/cursors/state-store.js';
import { reaching } from '../unavailable.js';

/** The small part of a cursor that each request rewrites. */
interface Lease {
  readonly expiresAt: number;
  readonly ttlMs: number;
  /** How many checkpoints it has had, and the row and step of the one in each slot. */
  readonly saved: number;
  readonly rows: readonly (readonly [slot: number, row: number, step: number])[];
}

/** Keys: a cursor's id with a checkpoint's slot, or with this for its definition. */
const DEFINITION = FIRST_ROW_SLOT - 1;

/**
 * Cursors in a file that the processes of one host share. Every operation runs in a write transaction, which always sees
 * the other processes' latest commits.
 */
export class LmdbStateStore implements StateStore {
  private readonly root: RootDatabase;
  private readonly leases: Database<Lease, string>;
  private readonly texts: Database<string, [string, number]>;

  constructor(folder: string) {
    this.root = open({ path: folder, noSubdir: false });
    this.leases = this.root.openDB({ name: 'leases-1', encoding: 'json' });
    this.texts = this.root.openDB({ name: 'texts-1', encoding: 'string' });
  }

  /** Runs `action` on the cursor's lease, unless it is gone. */
  private withLease<T>(cursorId: string, action: (lease: Lease) => T): Promise<T | undefined> {
    return this.transaction(() => {
      const lease = this.leases.get(cursorId);
      return lease && lease.expiresAt > Date.now() ? action(lease) : undefined;
    });
  }

  private transaction<T>(action: () => T): Promise<T> {
    return reaching('state store', this.root.transaction(action));
  }

  private renew(cursorId: string, lease: Lease, checkpoint?: StoredCheckpoint): void {
    let { saved, rows } = lease;
    const earlier = rows.find(([, row]) => row === checkpoint?.row);
    if (checkpoint && checkpoint.step >= (earlier?.[2] ?? 0)) {
      const slot = earlier?.[0] ?? (checkpoint.row === 0 ? FIRST_ROW_SLOT : checkpointSlot(++saved));
      rows = [...rows.filter(([other]) => other !== slot), [slot, checkpoint.row, checkpoint.step]];
      this.texts.putSync([cursorId, slot], checkpoint.text);
    }
    this.leases.putSync(cursorId, { expiresAt: Date.now() + lease.ttlMs, ttlMs: lease.ttlMs, saved, rows });
  }

  create(cursorId: string, definition: string, ttlMs: number, checkpoint?: StoredCheckpoint): Promise<void> {
    return this.transaction(() => {
      this.texts.putSync([cursorId, DEFINITION], definition);
      this.renew(cursorId, { expiresAt: 0, ttlMs, saved: 0, rows: [] }, checkpoint);
    });
  }

  read(cursorId: string, row: number, withDefinition: boolean): Promise<StoredCursor | undefined> {
    return this.withLease(cursorId, (lease) => {
      this.renew(cursorId, lease);
      const furthest = lease.rows
        .filter(([, at]) => at <= row)
        .sort(([, a], [, b]) => a - b)
        .at(-1);
      return {
        definition: withDefinition ? this.texts.get([cursorId, DEFINITION]) : undefined,
        checkpoint: furthest && this.texts.get([cursorId, furthest[0]]),
      };
    });
  }

  async save(cursorId: string, checkpoint: StoredCheckpoint): Promise<boolean> {
    const saved = await this.withLease(cursorId, (lease) => {
      this.renew(cursorId, lease, checkpoint);
      return true;
    });
    return saved ?? false;
  }

  async discardCheckpoints(cursorId: string): Promise<void> {
    await this.withLease(cursorId, (lease) => this.leases.putSync(cursorId, { ...lease, rows: [] }));
  }

  async exists(cursorId: string): Promise<boolean> {
    return (await this.withLease(cursorId, () => true)) ?? false;
  }

  remove(cursorId: string): Promise<void> {
    return this.transaction(() => this.erase(cursorId));
  }

  private erase(cursorId: string): void {
    this.leases.removeSync(cursorId);
    const keys = [...this.texts.getKeys({ start: [cursorId, DEFINITION], end: [cursorId, Infinity] })];
    for (const key of keys) this.texts.removeSync(key);
  }

  /** Frees the room of expired cursors, which Redis does by itself. Returns how many cursors are left. */
  removeExpired(): Promise<number> {
    return this.transaction(() => {
      const now = Date.now();
      for (const { key } of [...this.leases.getRange().filter(({ value }) => value.expiresAt <= now)]) this.erase(key);
      return this.leases.getCount();
    });
  }

  close(): Promise<void> {
    return this.root.close();
  }
}
