import { DogearError } from '../types/errors.js';

/** Lets a few run at once, and the others in the order in which they came. */
export class Turns {
  private running = 0;
  private readonly queue = new Set<() => void>();

  constructor(private readonly atOnce: number) {}

  get isContended(): boolean {
    return this.queue.size > 0;
  }

  /** Throws `too_busy` if its turn does not come within `waitMs`. */
  async take<T>(waitMs: number, work: () => Promise<T>): Promise<T> {
    if (this.running < this.atOnce) this.running++;
    else await this.queueUp(waitMs);
    try {
      return await work();
    } finally {
      const next = this.queue.values().next().value;
      if (next) next();
      else this.running--;
    }
  }

  private queueUp(waitMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = () => {
        clearTimeout(timeout);
        this.queue.delete(start);
        resolve();
      };
      const timeout = setTimeout(() => {
        this.queue.delete(start);
        reject(new DogearError('too_busy', 'too many feeds are reading large changes; try again'));
      }, waitMs);
      this.queue.add(start);
    });
  }
}
