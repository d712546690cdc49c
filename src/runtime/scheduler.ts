import type { TaskResult } from '../operators/context.js';
import { resultOf, type TaskMessage, type TaskReply } from './task.js';

export interface WorkerThreads {
  readonly count: number;
  send(message: TaskMessage): Promise<TaskReply>;
}

/**
 * Gives each worker thread one task at a time. A reader waits for a chunk, so chunks go first. Other tasks go in order
 * of arrival, which is fair because each query keeps only a few in flight.
 */
export class Scheduler {
  private running = 0;
  private readonly chunks: (() => void)[] = [];
  private readonly others: (() => void)[] = [];

  constructor(
    private readonly threads: WorkerThreads,
    /** Whether light tasks stay on the calling thread. */
    readonly keepsLightTasks = true,
  ) {}

  get window(): number {
    return this.threads.count * 2;
  }

  /** A task that writes a spill is dropped if by its turn it is no longer wanted. */
  async run(message: TaskMessage, isWanted: () => boolean): Promise<TaskResult> {
    const isChunk = message.task.request.kind === 'chunk';
    if (this.running < this.threads.count) this.running++;
    else await new Promise<void>((start) => (isChunk ? this.chunks : this.others).push(start));
    try {
      if (!isChunk && !isWanted()) throw new Error('the task is no longer wanted');
      return resultOf(await this.threads.send(message));
    } finally {
      const next = this.chunks.shift() ?? this.others.shift();
      if (next) next();
      else this.running--;
    }
  }
}
