import type { Answer, WorkerThreads } from './threads.js';

/** In order: a reader is waiting for a chunk, pages come before exports, and exports get what is left. */
const PRIORITIES = ['chunk', 'query', 'export'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** So that exports still move while queries keep every thread busy, every so many turns go to the lowest priority. */
const LOWEST_EVERY = 8;

interface Waiting {
  readonly thread: number | undefined;
  readonly start: (thread: number) => void;
}

export interface Wishes {
  /** Work that is no longer wanted by its turn is dropped. */
  readonly isWanted?: () => boolean;
  /** Work with the same number goes to the same thread, whose cache has its data, unless another would be idle. */
  readonly affinity?: number;
}

/**
 * Gives each worker thread one piece of work at a time. Within a priority it goes about in order of arrival, which is
 * fair because each query keeps only a few tasks in flight.
 */
export class Scheduler {
  private readonly idle: number[];
  private turns = 0;
  private readonly waiting: Waiting[][] = PRIORITIES.map(() => []);

  constructor(
    private readonly threads: WorkerThreads,
    /** Whether light tasks stay on the calling thread. */
    readonly keepsLightTasks = true,
  ) {
    this.idle = Array.from({ length: threads.count }, (_, thread) => thread);
  }

  get window(): number {
    return this.threads.count * 2;
  }

  async run<Value>(
    message: { readonly kind: string },
    priority: Priority,
    { isWanted, affinity }: Wishes = {},
  ): Promise<Answer<Value>> {
    const thread = await this.acquire(priority, affinity === undefined ? undefined : affinity % this.threads.count);
    try {
      if (isWanted?.() === false) throw new Error('the task is no longer wanted');
      return await this.threads.send(thread, message);
    } finally {
      this.release(thread);
    }
  }

  private acquire(priority: Priority, thread: number | undefined): number | Promise<number> {
    if (this.idle.length > 0) return this.idle.splice(Math.max(0, this.idle.indexOf(thread ?? -1)), 1)[0];
    return new Promise((start) => this.waiting[PRIORITIES.indexOf(priority)].push({ thread, start }));
  }

  private release(thread: number): void {
    const queue = this.waiting.filter(({ length }) => length > 0).at(++this.turns % LOWEST_EVERY === 0 ? -1 : 0);
    if (!queue) return void this.idle.push(thread);
    const own = queue.slice(0, this.threads.count).findIndex((work) => (work.thread ?? thread) === thread);
    queue.splice(Math.max(0, own), 1)[0].start(thread);
  }
}
