import { setTimeout } from 'node:timers/promises';
import { DelayedError, Queue, Worker } from 'bullmq';
import { type Lane, laneId, type StepHandler, type StepQueue } from '../../src/exports/step-queue.js';
import { connectRedis, type RedisConnection } from '../redis/connection.js';
import { reaching } from '../unavailable.js';

const NAME = 'exports';

/** A dead worker's lane moves on after the lock and at most two checks for stalls. Stalls never fail a job. */
const RECOVERY = { lockDuration: 5000, stalledInterval: 2000, maxStalledCount: 2 ** 31 - 1 };

const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };

/** A worker waits for Redis to come back, and its blocking reads have no timeout. */
const WORKER_CONNECTION = {
  maxRetriesPerRequest: null,
  enableOfflineQueue: true,
  commandTimeout: undefined,
  autoResendUnfulfilledCommands: true,
};

/** A lane has one job at a time. If it is added while that runs, BullMQ starts another when that ends. */
function jobFor(lane: Lane) {
  return { name: 'step', data: lane, opts: { deduplication: { id: laneId(lane), keepLastIfActive: true } } };
}

/** Lanes as BullMQ jobs, shared by all the processes of a service. */
export class BullQueue implements StepQueue {
  private readonly queue: Queue<Lane>;
  private worker: { readonly worker: Worker<Lane>; readonly redis: RedisConnection } | undefined;
  private readonly running = new Set<Promise<boolean>>();

  private constructor(
    private readonly url: string,
    private readonly redis: RedisConnection,
    private readonly prefix: string,
    private readonly onError: (error: unknown) => void,
  ) {
    const streams = { events: { maxLen: 100 } };
    this.queue = new Queue<Lane>(NAME, { connection: redis, prefix, streams, defaultJobOptions: JOB_OPTIONS });
    this.queue.on('error', ({ message }) => onError(new Error(message)));
  }

  /** The braces in the prefix put all the queue's keys on one node of a cluster. */
  static async connect(url: string, storeId: string, onError: (error: unknown) => void): Promise<BullQueue> {
    const queue = new BullQueue(url, await connectRedis(url, () => undefined), `dogear-queue:{${storeId}}`, onError);
    await queue.queue.waitUntilReady();
    return queue;
  }

  async add(lanes: readonly Lane[]): Promise<void> {
    const jobs = lanes.map(jobFor);
    if (jobs.length > 0) await reaching('state store', this.queue.addBulk(jobs));
  }

  async work(handler: StepHandler, concurrency: number): Promise<void> {
    const redis = await connectRedis(this.url, () => undefined, WORKER_CONNECTION);
    const worker = new Worker<Lane>(
      NAME,
      async (job, token) => {
        const step = handler(job.data).catch((error: unknown) => (this.onError(error), false));
        this.running.add(step);
        if (!(await step.finally(() => this.running.delete(step)))) return;
        // A job that is due at once goes to the back of the queue, which is how exports take turns.
        await job.moveToDelayed(Date.now(), token);
        throw new DelayedError();
      },
      { connection: redis, prefix: this.prefix, concurrency, ...RECOVERY },
    );
    worker.on('error', ({ message }) => this.onError(new Error(message)));
    this.worker = { worker, redis };
  }

  /** Handing jobs back takes a moment if Redis is there. If it is not, their locks expire instead. */
  async close(): Promise<void> {
    const closing = this.worker?.worker.close().catch(() => undefined);
    await Promise.all(this.running);
    await Promise.race([closing, setTimeout(1000, undefined, { ref: false })]);
    await this.worker?.worker.disconnect().catch(() => undefined);
    this.worker?.redis.disconnect();
    this.redis.disconnect();
  }
}
