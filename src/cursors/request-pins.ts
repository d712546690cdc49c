import type { Catalog } from '../storage/catalog.js';
import type { StateStore } from './state-store.js';
import { newCursorId } from './token.js';

/** So long after its process has died, a pin ends. */
const PIN_MS = 30_000;

/** Pins the snapshots of this process's long requests, each as a cursor with no definition. */
export class RequestPins {
  private readonly ids = new Map<number, string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly state: StateStore,
  ) {}

  /** How often `renew` must be called for a request to be pinned within the grace period. */
  get intervalMs(): number {
    return Math.max(10, this.catalog.retention.graceMs / 5);
  }

  /** Calls must not overlap. */
  async renew(): Promise<void> {
    const { catalog, state, ids } = this;
    const start = performance.now();
    const held = (snapshot: number) => [...catalog.holds].filter((hold) => hold.snapshot === snapshot);
    for (const { snapshot, since } of catalog.holds) {
      if (start - since >= this.intervalMs && !ids.has(snapshot)) ids.set(snapshot, newCursorId());
    }
    const renewals = [...ids].map(async ([snapshot, id]) => {
      if (held(snapshot).length === 0) {
        ids.delete(snapshot);
        return state.remove(id);
      }
      await state.create(id, '', PIN_MS, undefined, snapshot);
      for (const hold of held(snapshot)) if (performance.now() < hold.safeUntil) hold.safeUntil = start + PIN_MS;
    });
    // With the state store out of reach, nothing is collected either.
    await Promise.allSettled(renewals);
  }
}
