import { type Lane, laneId, type StepHandler, type StepQueue } from '../../src/exports/step-queue.js';

/** The queue of a process without Redis. After a restart, the sweeper fills it again. */
export class LocalQueue implements StepQueue {
  private readonly waiting: Lane[] = [];
  /** The lanes that are waiting or running, and whether each was added since its step began. */
  private readonly known = new Map<string, boolean>();
  private readonly running = new Set<Promise<void>>();
  private worker: { readonly handler: StepHandler; readonly concurrency: number } | undefined;

  constructor(private readonly onError: (error: unknown) => void) {}

  /** A process that is no worker leaves its exports to the sweeper of one that is. */
  add(lanes: readonly Lane[]): Promise<void> {
    for (const lane of this.worker ? lanes : []) {
      if (!this.known.has(laneId(lane))) this.waiting.push(lane);
      this.known.set(laneId(lane), true);
    }
    this.startSteps();
    return Promise.resolve();
  }

  work(handler: StepHandler, concurrency: number): Promise<void> {
    this.worker = { handler, concurrency };
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.worker = undefined;
    await Promise.all(this.running);
  }

  private startSteps(): void {
    for (let lane; this.worker && this.running.size < this.worker.concurrency && (lane = this.waiting.shift());) {
      const step: Promise<void> = this.runStep(this.worker.handler, lane).then(() => {
        this.running.delete(step);
        this.startSteps();
      });
      this.running.add(step);
    }
  }

  private async runStep(handler: StepHandler, lane: Lane): Promise<void> {
    const id = laneId(lane);
    this.known.set(id, false);
    if ((await handler(lane).catch(this.onError)) || this.known.get(id)) this.waiting.push(lane);
    else this.known.delete(id);
  }
}
