import type { Answer, WorkerThreads } from './threads.js';

/** In order: a reader is waiting for a chunk, pages come before exports, and exports get what is left. */
const PRIORITIES = ['chunk', 'query', 'export'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** So that exports still move while queries keep every thread busy, every so many turns go to the lowest priority. */
const LOWEST_EVERY = 8;

/**
 * Gives each worker thread one piece of work at a time. Within a priority it goes in order of arrival, which is fair
 * because each query keeps only a few tasks in flight.
 */
export class Scheduler {
  private running = 0;
  private turns = 0;
  private readonly waiting: (() => void)[][] = PRIORITIES.map(() => []);

  constructor(
    private readonly threads: WorkerThreads,
    /** Whether light tasks stay on the calling thread. */
    readonly keepsLightTasks = true,
  ) {}

  get window(): number {
    return this.threads.count * 2;
  }

  /** Work that is no longer wanted by its turn is dropped. */
  async run<Value>(
    message: { readonly kind: string },
    priority: Priority,
    isWanted = () => true,
  ): Promise<Answer<Value>> {
    if (this.running < this.threads.count) this.running++;
    else await new Promise<void>((start) => this.waiting[PRIORITIES.indexOf(priority)].push(start));
    try {
      if (!isWanted()) throw new Error('the task is no longer wanted');
      return await this.threads.send(message);
    } finally {
      const queues = this.waiting.filter((queue) => queue.length > 0);
      const next = queues.at(++this.turns % LOWEST_EVERY === 0 ? -1 : 0)?.shift();
      if (next) next();
      else this.running--;
    }
  }
}
