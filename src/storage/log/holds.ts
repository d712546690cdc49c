/** A request's use of a snapshot. */
export interface Hold {
  readonly snapshot: number;
  /** By `performance.now()`, from before the request saw that the snapshot was retained. */
  readonly since: number;
  /** Until then no collector deletes its files: at first for the grace period, and then for as long as it is pinned. */
  safeUntil: number;
}

/** How long a collector waits between seeing a horizon and reading the pins. A shorter request needs no pin. */
export const GRACE_MS = 5000;
