import type { SpillResult } from './context.js';
import { Blocked } from './step.js';

interface Entry {
  readonly running: Promise<unknown>;
  result?: SpillResult;
}

/** The tasks that a breaker has in flight, by the name of their spill. A suspension simply forgets them. */
export class TaskBoard {
  private readonly entries = new Map<string, Entry>();

  /** Starts the task unless that was done before. A failure shows only when its `Blocked` is waited for. */
  poll(spill: string, start: () => Promise<SpillResult>): SpillResult | Blocked {
    let entry = this.entries.get(spill);
    if (!entry) {
      const started: Entry = { running: start().then((result) => (started.result = result)) };
      this.entries.set(spill, (entry = started));
    }
    return entry.result ?? new Blocked(entry.running);
  }

  remove(spill: string): void {
    this.entries.delete(spill);
  }
}
