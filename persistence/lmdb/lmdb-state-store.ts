import { type Database, open, type RootDatabase } from 'lmdb';
import { findPinned, PINS_AT_ONCE, sweepWhileWorthwhile } from '../../src/cursors/pins.js';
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
  readonly snapshot?: number;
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
  /** Only its keys matter. */
  private readonly pins: Database<string, [snapshot: number, cursorId: string]>;
  private sweepPosition?: string;

  constructor(folder: string) {
    // Batching by event turn makes a promise that nobody can catch, so a full disk would end the process.
    this.root = open({ path: folder, noSubdir: false, eventTurnBatching: false });
    this.leases = this.root.openDB({ name: 'leases-1', encoding: 'json' });
    this.texts = this.root.openDB({ name: 'texts-1', encoding: 'string' });
    this.pins = this.root.openDB({ name: 'pins-1', encoding: 'string' });
  }

  /** Runs `action` on the cursor's lease, unless it is gone. */
  private withLease<T>(cursorId: string, action: (lease: Lease) => T): Promise<T | undefined> {
    return this.transaction(() => {
      const lease = this.leases.get(cursorId);
      return lease && lease.expiresAt > Date.now() ? action(lease) : undefined;
    });
  }

  private transaction<T>(action: () => T): Promise<T> {
    // The cause of a failed commit comes in a promise of its own, which must be caught too.
    const withCause = (error: Error & { commitError?: Promise<never> }) =>
      Promise.race([error.commitError ?? Promise.reject(error), Promise.reject(error)]);
    return reaching('state store', this.root.transaction(action).catch(withCause));
  }

  private renew(cursorId: string, lease: Lease, checkpoint?: StoredCheckpoint): void {
    let { saved, rows } = lease;
    const earlier = rows.find(([, row]) => row === checkpoint?.row);
    if (checkpoint && checkpoint.step >= (earlier?.[2] ?? 0)) {
      const slot = earlier?.[0] ?? (checkpoint.row === 0 ? FIRST_ROW_SLOT : checkpointSlot(++saved));
      rows = [...rows.filter(([other]) => other !== slot), [slot, checkpoint.row, checkpoint.step]];
      this.texts.putSync([cursorId, slot], checkpoint.text);
    }
    this.leases.putSync(cursorId, { ...lease, expiresAt: Date.now() + lease.ttlMs, saved, rows });
  }

  create(
    cursorId: string,
    definition: string,
    ttlMs: number,
    checkpoint?: StoredCheckpoint,
    snapshot?: number,
  ): Promise<void> {
    return this.transaction(() => {
      this.texts.putSync([cursorId, DEFINITION], definition);
      if (snapshot !== undefined) this.pins.putSync([snapshot, cursorId], '');
      this.renew(cursorId, { expiresAt: 0, ttlMs, snapshot, saved: 0, rows: [] }, checkpoint);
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
    const snapshot = this.leases.get(cursorId)?.snapshot;
    if (snapshot !== undefined) this.pins.removeSync([snapshot, cursorId]);
    this.leases.removeSync(cursorId);
    const keys = [...this.texts.getKeys({ start: [cursorId, DEFINITION], end: [cursorId, Infinity] })];
    for (const key of keys) this.texts.removeSync(key);
  }

  pinnedBefore(horizon: number): Promise<number[]> {
    return findPinned((from) =>
      this.transaction(() => {
        const keys =
          from < horizon ? [...this.pins.getKeys({ start: [from], end: [horizon], limit: PINS_AT_ONCE })] : [];
        return keys.map(([snapshot, cursorId]) => ({ snapshot, isAlive: this.survives(cursorId) }));
      }),
    );
  }

  removeExpired(): Promise<number> {
    return sweepWhileWorthwhile(() =>
      this.transaction(() => {
        const ids = [...this.leases.getKeys({ start: this.sweepPosition, limit: PINS_AT_ONCE })];
        this.sweepPosition = ids.at(PINS_AT_ONCE - 1);
        return ids.map((cursorId) => ({ isAlive: this.survives(cursorId) }));
      }),
    );
  }

  /** Erases the cursor if it has expired. */
  private survives(cursorId: string): boolean {
    const isAlive = (this.leases.get(cursorId)?.expiresAt ?? 0) > Date.now();
    if (!isAlive) this.erase(cursorId);
    return isAlive;
  }

  close(): Promise<void> {
    return this.root.close();
  }
}
