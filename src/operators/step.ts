import { setImmediate } from 'node:timers/promises';
import type { Eventually } from '../storage/cache.js';
import type { Batch } from '../vector/batch.js';

/** The state has advanced, but there are no rows yet. */
export const WORKING = { kind: 'working' } as const;

export const DONE = { kind: 'done' } as const;

/** The state is unchanged: ask again once a read or task has finished. `until` rejects if that fails. */
export class Blocked {
  readonly kind = 'blocked';

  constructor(readonly until: Promise<unknown>) {
    // A request may end at its deadline without waiting.
    until.catch(() => undefined);
  }
}

export type Pause = typeof WORKING | Blocked;

/** What one bounded unit of work gives. A batch is never empty. */
export type Step = Batch | Pause | typeof DONE;

/** Holds the one derived value that an operator is using, so that the cache cannot drop it between load and use. */
export class Slot<T extends object> {
  private held: { readonly key: number; readonly value: T } | undefined;

  get(key: number, load: () => Eventually<T>): T | Blocked {
    if (this.held?.key === key) return this.held.value;
    this.held = undefined;
    const value = load();
    if (value instanceof Promise) return new Blocked(value.then((loaded) => (this.held = { key, value: loaded })));
    this.held = { key, value };
    return value;
  }
}

const TURN_MS = 4;

/** Lets a loop of steps share its thread with other requests. */
export class Turn {
  private start = performance.now();

  get isOver(): boolean {
    return performance.now() - this.start > TURN_MS;
  }

  async pass(): Promise<void> {
    await setImmediate();
    this.start = performance.now();
  }
}
