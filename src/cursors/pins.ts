// What the state stores have in common in keeping pins. A pin is an entry for a cursor in an index by snapshot. Fetches
// never touch it: it counts for as long as its cursor exists.

export interface Pin {
  readonly snapshot: number;
  readonly isAlive: boolean;
}

/** How many pins are looked at in one go. */
export const PINS_AT_ONCE = 256;

/**
 * The snapshots that have a live pin, without looking at every pin of each. `review` gives the first few pins from a
 * snapshot on, and removes the dead among them. A snapshot counts as free only once it is seen to have no pin at all, since
 * a request may hand its snapshot to a cursor meanwhile.
 */
export async function findPinned(review: (from: number) => Promise<Pin[]>): Promise<number[]> {
  const pinned: number[] = [];
  for (let from = 0, pins; (pins = await review(from)).length > 0;) {
    const alive = new Set(pins.filter(({ isAlive }) => isAlive).map(({ snapshot }) => snapshot));
    for (const snapshot of new Set(pins.map((pin) => pin.snapshot))) {
      if (!alive.has(snapshot)) break;
      pinned.push(snapshot);
      from = snapshot + 1;
    }
  }
  return pinned;
}

/** Sweeps slice after slice for as long as a quarter of one is dead, so that the work follows what there is to free. */
export async function sweepWhileWorthwhile(sweep: () => Promise<Pick<Pin, 'isAlive'>[]>): Promise<number> {
  for (let removed = 0; ;) {
    const slice = await sweep();
    const dead = slice.filter(({ isAlive }) => !isAlive).length;
    removed += dead;
    if (dead * 4 <= slice.length) return removed;
  }
}
