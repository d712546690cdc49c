export interface StoredCheckpoint {
  readonly row: number;
  /** Orders the checkpoints of one row. */
  readonly step: number;
  readonly text: string;
}

export interface StoredCursor {
  /** Left out if it was not asked for. */
  readonly definition?: string;
  /** The furthest checkpoint at or before the row, if there is one. */
  readonly checkpoint?: string;
}

/**
 * Where open cursors live. All that belongs to a cursor expires together, when it has been idle for its time to live.
 * A store that cannot be reached throws `store_unavailable`.
 */
export interface StateStore {
  /** The cursor pins `snapshot` for as long as it exists. */
  create(
    cursorId: string,
    definition: string,
    ttlMs: number,
    checkpoint?: StoredCheckpoint,
    snapshot?: number,
  ): Promise<void>;
  /** Renews the cursor. Undefined if it is gone. */
  read(cursorId: string, row: number, withDefinition: boolean): Promise<StoredCursor | undefined>;
  /**
   * Renews the cursor and adds a checkpoint, in place of one for the same row unless that has a later step, or else of
   * the one in `checkpointSlot`. Row 0 has a slot of its own. A cursor that is gone stays gone, and the answer is false.
   */
  save(cursorId: string, checkpoint: StoredCheckpoint): Promise<boolean>;
  discardCheckpoints(cursorId: string): Promise<void>;
  /** Does not renew the cursor. */
  exists(cursorId: string): Promise<boolean>;
  remove(cursorId: string): Promise<void>;
  /** The snapshots before the horizon that are pinned, ascending. */
  pinnedBefore(horizon: number): Promise<number[]>;
  /** Frees most of what expired cursors have left. Returns how many it found. */
  removeExpired(): Promise<number>;
  close(): Promise<void>;
}

export const FIRST_ROW_SLOT = -1;

/**
 * The slot for a cursor's nth checkpoint, counted from 1. Checkpoints whose number has k trailing zero bits share four
 * slots, so the last eight are always kept, and older ones thin out: about 4 × log2(n) in all.
 */
export function checkpointSlot(number: number): number {
  let level = 0;
  let odd = number;
  for (; odd % 2 === 0; odd /= 2) level++;
  return level * 4 + (((odd - 1) / 2) % 4);
}
