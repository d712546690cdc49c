import type { Answer, WorkerThreads } from './threads.js';

/** In order: a reader is waiting for a chunk, pages come before exports, and exports get what is left. */
const PRIORITIES = ['chunk', 'query', 'export'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** So that exports still move while queries keep every thread busy, every so many turns go to the lowest priority. */
const LOWEST_EVERY = 8;

export interface Wishes {
  /** Work that is no longer wanted by its turn is dropped. */
  readonly isWanted?: () => boolean;
  /**
   * Work with the same number goes to the same thread, whose cache has its data. It waits for that thread only while the
   * thread works for the same owner, and otherwise takes any.
   */
  readonly affinity?: { readonly owner: object; readonly number: number };
}

interface Waiting extends Pick<Wishes, 'affinity'> {
  readonly start: (thread: number) => void;
}

/**
 * Gives each worker thread one piece of work at a time. Within a priority it goes about in order of arrival, which is
 * fair because each query keeps only a few tasks in flight.
 */
export class Scheduler {
  /** What each busy thread is doing. */
  private readonly running = new Map<number, Waiting>();
  private turns = 0;
  private readonly waiting: Waiting[][] = PRIORITIES.map(() => []);

  constructor(
    private readonly threads: WorkerThreads,
    /** Whether light tasks stay on the calling thread. */
    readonly keepsLightTasks = true,
  ) {}

  get window(): number {
    return this.threads.count * 2;
  }

  async run<Value>(
    message: { readonly kind: string },
    priority: Priority,
    { isWanted, affinity }: Wishes = {},
  ): Promise<Answer<Value>> {
    const thread = await new Promise<number>((start) => {
      this.waiting[PRIORITIES.indexOf(priority)].push({ affinity, start });
      this.dispatch();
    });
    try {
      if (isWanted?.() === false) throw new Error('the task is no longer wanted');
      return await this.threads.send(thread, message);
    } finally {
      this.running.delete(thread);
      this.turns++;
      this.dispatch();
    }
  }

  /** The idle thread that the work should take, if any. */
  private threadFor({ affinity }: Waiting): number | undefined {
    const { count } = this.threads;
    const own = affinity ? affinity.number % count : 0;
    const rival = this.running.get(own);
    if (!rival) return own;
    if (affinity && rival.affinity?.owner === affinity.owner) return undefined;
    return Array.from({ length: count }, (_, thread) => thread).find((thread) => !this.running.has(thread));
  }

  private dispatch(): void {
    for (const queue of this.turns % LOWEST_EVERY === 0 ? this.waiting.toReversed() : this.waiting) {
      for (let at = 0; at < queue.length && this.running.size < this.threads.count; at++) {
        const thread = this.threadFor(queue[at]);
        if (thread === undefined) continue;
        const [work] = queue.splice(at--, 1);
        this.running.set(thread, work);
        work.start(thread);
      }
    }
  }
}
